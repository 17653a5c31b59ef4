// The three views of the command table: /help, /commands and the catalog.
import { offersAfter, shownForms, usageOf } from '../../base/grammar/describe.js';
import { type Command, COMMANDS, helpFor, parseInvocation } from '../../protocol/commands.js';
import { HABIT_FAMILY, HABITS, NOT_OFFERED } from '../../protocol/commands/habits.js';
import type { Result } from '../../protocol/methods.js';
import { countOf } from '../../base/amounts.js';
import { clipEnd } from '../../base/clip.js';
import { columns } from '../../base/columns.js';
import { nearestTo } from '../../base/nearest.js';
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
  /** What its forms and flags do, for a search. */
  details?: string[];
  isSkill?: boolean;
}

/** Built-ins first, skills last, and each name once, as dispatch would resolve it. */
async function listCommands(source: SessionCommands): Promise<Listed[]> {
  const builtIn = COMMANDS.map((command) => {
    const verbs = offersAfter(command, '').map(({ word }) => word);
    const details = shownForms(command).flatMap((form) =>
      [form, ...Object.values(form.flags)].map(({ summary }) => summary),
    );
    return { ...command, usage: usageOf(command), verbs, details };
  });
  const added = new Map<string, Listed>();
  for (const command of await source.loadAdded()) {
    const summary = clipEnd(oneLine(command.summary), MAX_SUMMARY_LENGTH);
    if (!parseInvocation(command.name).command && !added.has(command.name))
      added.set(command.name, { ...command, summary, aliases: [], verbs: verbsIn(command.usage) });
  }
  for (const [name, { leadsTo, summary }] of HABITS) {
    const { verbs = [] } = builtIn.find((command) => command.name === leadsTo) ?? {};
    if (!added.has(name)) added.set(name, { name, summary, family: HABIT_FAMILY, usage: '', aliases: [], verbs });
  }
  return [...builtIn, ...[...added.values()].sort((a, b) => Number(a.isSkill ?? false) - Number(b.isSkill ?? false))];
}

export const help: CommandHandler<'help'> = async ({ args, commands: source }) => {
  const all = await listCommands(source);
  const filter = args.verb === 'skills' ? 'skills' : (args.filter?.toLowerCase() ?? '');
  const skills = all.filter(({ isSkill }) => isSkill);
  const matching = all.filter((command) => (filter ? mentions(command, filter) : !command.isSkill));
  const sections = [...byFamily(filter === 'skills' ? skills : matching)].map(
    ([family, commands]) => `${family}\n${columns(commands.map(describe), '  ')}`,
  );
  const { name, command: named } = parseInvocation(filter);
  if (named && (named.verbs || named.flags)) sections.push(helpFor(named.name));
  const instead = all.some((command) => command.name === name) ? undefined : NOT_OFFERED.get(name);
  if (instead) sections.push(`There is no /${name}. ${instead}`);
  if (!filter && skills.length > 0) sections.push(`${countOf(skills.length, 'skill')}; /help skills lists them.`);
  return (
    sections.join('\n\n') ||
    (filter === 'skills' ? 'No skills are installed.' : `No command mentions "${filter}".${suggestion(name, all)}`)
  );
};

/** Whether it has each of the words, in any order. */
function mentions(command: Listed, words: string): boolean {
  const text = [...describe(command), ...(command.details ?? [])].join(' ').toLowerCase();
  return words.split(/\s+/).every((word) => text.includes(word));
}

export async function answerUnknown(name: string, source: SessionCommands): Promise<string> {
  return (
    NOT_OFFERED.get(name) ??
    `There is no command /${name}.${suggestion(name, await listCommands(source)) || ' /help lists them, and /help WORD searches.'}`
  );
}

function suggestion(typed: string, all: Listed[]): string {
  const near = nearestTo(
    typed,
    all.flatMap(({ name, aliases }) => [name, ...aliases]),
  );
  return near.length > 0 ? ` Did you mean /${near.join(' or /')}?` : '';
}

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
