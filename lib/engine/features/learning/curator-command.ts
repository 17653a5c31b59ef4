import { splitVerb } from '../../../protocol/commands/row.js';
import { badArguments } from '../../../protocol/errors.js';
import { columns } from '../../../base/columns.js';
import { backUp, rollBack } from './backups.js';
import { consolidate } from './consolidate.js';
import type { Curator } from './curator.js';
import { Learning } from './extension.js';
import { Skills } from '../skills/extension.js';
import type { CommandCall, CommandHandler } from '../../commands/command.js';

const USAGE =
  'Use /curator status, run [--dry-run] [--consolidate], pause, resume, pin|unpin|archive|restore SKILL, ' +
  'list-archived, prune [--days N] [--dry-run], backup or rollback.';

export const curator: CommandHandler = async (call) => {
  const keeper = await call.session.extension(Learning).curator();
  const [verb, rest] = splitVerb(call.arg);
  if (verb === '' || verb === 'status') return status(keeper);
  if (verb === 'list-archived') {
    const rows = keeper.archived.map(({ name, archived }) => [name, day(archived.at), archived.folder]);
    return columns(rows) || 'No skill is archived.';
  }
  return change(call, keeper, verb, rest).finally(() => call.session.extension(Skills).rescan());
};

async function change({ session }: CommandCall, keeper: Curator, verb: string, rest: string): Promise<string> {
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
      const merge = (signal: AbortSignal) => consolidate(session, keeper, isDry, signal);
      return `${report}\n${session.extension(Learning).inBackground('Consolidation', merge)}`;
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
      return keeper.alone(() => backUp(keeper));
    case 'rollback':
      return keeper.alone(() => rollBack(keeper));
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
    `The curator is ${paused ? 'paused' : 'on'}. Last run: ${last_run_at === null ? 'never' : day(last_run_at)}. Archived: ${keeper.archived.length}.`,
    columns(rows) || 'It has no skill to look after; it touches only those that this agent made.',
    USAGE,
  ].join('\n');
}

const day = (time: number) => new Date(time).toDateString();
