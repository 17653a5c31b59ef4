import { splitVerb } from '../../../protocol/commands/row.js';
import { badArguments } from '../../../protocol/errors.js';
import { columns } from '../../../base/columns.js';
import { consolidate } from './consolidate.js';
import type { Curator } from './curator.js';
import type { CommandCall, CommandHandler } from '../../commands/command.js';
import type { Proposer } from './proposals.js';
import type { Curation } from './curation.js';
import { startPass } from './commands.js';

const USAGE =
  'Use /curator status, run [--dry-run] [--consolidate], pause, resume, pin|unpin|archive|restore SKILL, ' +
  'list-archived, prune [--days N] [--dry-run], backup or rollback.';

export const curator: CommandHandler<Proposer & { curation: Curation }> = async (call, own) => {
  const keeper = await own.curation.curator();
  const [verb, rest] = splitVerb(call.arg);
  if (verb === '' || verb === 'status') return status(keeper);
  if (verb === 'list-archived') {
    const rows = keeper.ledger.archived.map(({ name, archived }) => [name, day(archived.at), archived.folder]);
    return columns(rows) || 'No skill is archived.';
  }
  return change(call, own, keeper, verb, rest).finally(() => own.skills.skills.rescan());
};

async function change(
  { session }: CommandCall,
  proposer: Proposer,
  keeper: Curator,
  verb: string,
  rest: string,
): Promise<string> {
  const isDry = /(^|\s)--dry-run\b/.test(rest);
  const option = rest.replace('--dry-run', '').trim();
  if (['pin', 'unpin', 'archive', 'restore'].includes(verb) && !rest)
    throw badArguments(`Name a skill, as in /curator ${verb} my-skill.`);
  if (['pause', 'resume', 'backup', 'rollback'].includes(verb) && rest) throw badArguments(USAGE);
  switch (verb) {
    case 'run': {
      if (option && option !== '--consolidate') throw badArguments(USAGE);
      const report = await keeper.run({ isDry });
      if (!option) return report;
      const merge = (signal: AbortSignal) => consolidate(proposer, keeper, isDry, signal);
      return `${report}\n${startPass(session, 'Consolidation', merge)}`;
    }
    case 'prune': {
      const days = /^--days[ =]+([1-9]\d{0,4})$/.exec(option)?.[1];
      if (option && !days) throw badArguments('Give a whole number of days above 0, as in /curator prune --days 60.');
      return keeper.prune({ isDry, days: days ? Number(days) : undefined });
    }
    case 'pause':
    case 'resume':
      await keeper.ledger.update((content) => (content.paused = verb === 'pause'));
      return verb === 'pause'
        ? 'The curator is paused; /curator run still works.'
        : 'The curator runs by itself again.';
    case 'pin':
    case 'unpin':
      await keeper.ledger.change(keeper.named(rest).folder, (made) => (made.pinned = verb === 'pin'));
      return `${rest} is ${verb === 'pin' ? 'pinned, and is never archived' : 'no longer pinned'}.`;
    case 'archive':
      return keeper.archive(rest);
    case 'restore':
      return keeper.restore(rest);
    case 'backup':
      return keeper.backUp();
    case 'rollback':
      return keeper.rollBack();
    default:
      throw badArguments(USAGE);
  }
}

async function status(keeper: Curator): Promise<string> {
  const { paused, last_run_at } = keeper.ledger.read();
  const rows = (await keeper.survey()).map(({ made, idleDays, exemption, isStale }) => [
    made.name,
    exemption ?? (isStale ? 'stale' : 'active'),
    `uses: ${made.uses}`,
    `idle days: ${idleDays}`,
  ]);
  return [
    `The curator is ${paused ? 'paused' : 'on'}. Last run: ${last_run_at === null ? 'never' : day(last_run_at)}. Archived: ${keeper.ledger.archived.length}.`,
    columns(rows) || 'It has no skill to look after; it touches only those that this agent made.',
    USAGE,
  ].join('\n');
}

const day = (time: number) => new Date(time).toDateString();
