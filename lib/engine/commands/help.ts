// The three views of the command table: /help, /commands and the catalog.
import { offersAfter, usageOf } from '../../base/grammar/describe.js';
import { type Command, COMMANDS, helpFor, parseInvocation } from '../../protocol/commands.js';
import type { Result } from '../../protocol/methods.js';
import { countOf } from '../../base/amounts.js';
import { clipEnd } from '../../base/clip.js';
import { columns } from '../../base/columns.js';
import { oneLine } from '../../base/sanitize.js';
import type { Session } from '../agent/session/session.js';
import type { CommandHandler, SessionCommands } from './command.js';

const PAGE_SIZE = 20;
const MAX_SUMMARY_LENGTH = 160;
// In a hint these stand for the user's own words, so completion must not offer them.
const PLACEHOLDERS = ['text', 'id', 'title', 'name', 'topic', 'interval', 'level', 'path'];

interface Listed extends Pick<Command, 'aliases' | 'summary' | 'family'> {
  name: string;
  usage: string;
  /** The words that may come first. */
  verbs: string[];
  isSkill?: boolean;
}

/** Built-ins first, skills last, and each name once, as dispatch would resolve it. */
async function listCommands(source: SessionCommands): Promise<Listed[]> {
  const builtIn = COMMANDS.map((command) => {
    return { ...command, usage: usageOf(command), verbs: offersAfter(command, '').map(({ word }) => word) };
  });
  const added = new Map<string, Listed>();
  for (const command of await source.loadAdded()) {
    const summary = clipEnd(oneLine(command.summary), MAX_SUMMARY_LENGTH);
    if (!parseInvocation(command.name).command && !added.has(command.name))
      added.set(command.name, { ...command, summary, aliases: [], verbs: verbsIn(command.usage) });
  }
  return [...builtIn, ...[...added.values()].sort((a, b) => Number(a.isSkill ?? false) - Number(b.isSkill ?? false))];
}

export const help: CommandHandler<'help'> = async ({ args, commands: source }) => {
  const all = await listCommands(source);
  const filter = args.verb === 'skills' ? 'skills' : (args.filter?.toLowerCase() ?? '');
  const skills = all.filter(({ isSkill }) => isSkill);
  const matching = all.filter((command) =>
    filter ? describe(command).join(' ').toLowerCase().includes(filter) : !command.isSkill,
  );
  const sections = [...byFamily(filter === 'skills' ? skills : matching)].map(
    ([family, commands]) => `${family}\n${columns(commands.map(describe), '  ')}`,
  );
  const named = parseInvocation(filter).command;
  if (named && (named.verbs || named.flags)) sections.push(helpFor(named.name));
  if (!filter && skills.length > 0) sections.push(`${countOf(skills.length, 'skill')}; /help skills lists them.`);
  return (
    sections.join('\n\n') || (filter === 'skills' ? 'No skills are installed.' : `No command mentions "${filter}".`)
  );
};

export const commands: CommandHandler<'commands'> = async ({ args, commands: source }) => {
  const wanted = Number(args.page ?? 1);
  if (!Number.isInteger(wanted)) return helpFor('commands');
  const all = await listCommands(source);
  const pages = Math.ceil(all.length / PAGE_SIZE);
  const page = Math.min(Math.max(wanted, 1), pages);
  const heading = `${page === wanted ? '' : `There is no page ${wanted}. `}Page ${page} of ${pages}`;
  return `${heading}\n${columns(all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(describe), '  ')}`;
};

export async function catalogOf(session: Session, source: SessionCommands): Promise<Result<'commands.catalog'>> {
  await session.refreshConfig();
  const all = await listCommands(source);
  const pairsOf = (listed: Listed[]) => listed.map(({ name, summary }): [string, string] => [`/${name}`, summary]);
  const skills = all.filter(({ isSkill }) => isSkill);
  return {
    pairs: pairsOf(all),
    categories: [...byFamily(all.filter(({ isSkill }) => !isSkill))].map(([name, listed]) => ({
      name,
      pairs: pairsOf(listed),
    })),
    canon: Object.fromEntries(
      all.flatMap(({ name, aliases }) => [name, ...aliases].map((alias) => [`/${alias}`, `/${name}`])),
    ),
    sub: Object.fromEntries(all.filter(({ verbs }) => verbs.length > 0).map(({ name, verbs }) => [`/${name}`, verbs])),
    usage: Object.fromEntries(all.map(({ name, usage }) => [`/${name}`, usage])),
    skills: pairsOf(skills),
    skill_count: skills.length,
    warning: session.services.config.problem ?? '',
  };
}

/** An added command has only a hint. This gives the first word of each alternative in one such as `[list | enable|disable name]`. */
function verbsIn(usage: string): string[] {
  const alternatives = /^\[?((?:[^[\]]|\[[^\]]*\])*)/.exec(usage)?.[1]?.replace(/\[[^\]]*\]/g, '') ?? '';
  const verbs = alternatives.split(' | ').flatMap((form) => form.trim().split(' ', 1)[0]?.split('|') ?? []);
  return verbs.length > 1 ? verbs.filter((verb) => /^[a-z][a-z-]*$/.test(verb) && !PLACEHOLDERS.includes(verb)) : [];
}

function byFamily(listed: Listed[]): Map<string, Listed[]> {
  const families = new Map<string, Listed[]>();
  for (const command of listed) families.set(command.family, [...(families.get(command.family) ?? []), command]);
  return families;
}

function describe({ name, usage, aliases, summary }: Listed): string[] {
  const also = aliases.length > 0 ? ` (also /${aliases.join(', /')})` : '';
  return [`/${name}`, `${usage ? `${usage}: ` : ''}${summary}${also}`];
}
