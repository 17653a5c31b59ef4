import type { Session } from '../../agent/session/session.js';
import type { Args } from '../../../protocol/commands.js';
import { columns } from '../../../base/columns.js';
import { DAY_MS } from '../../../base/duration.js';
import { consolidate } from './consolidate.js';
import type { Curator } from './curator.js';
import type { CommandHandler } from '../../commands/command.js';
import type { Proposer } from './proposals.js';
import type { Curation } from './curation.js';
import { startPass } from './commands.js';

export const curator: CommandHandler<'curator', Proposer & { curation: Curation }> = async (call, own) => {
  const keeper = await own.curation.curator();
  const { session, args } = call;
  if (args.verb === 'status') return status(keeper);
  if (args.verb === 'list-archived') {
    const rows = keeper.ledger.archived.map(({ name, archived }) => [name, day(archived.at), archived.folder]);
    return columns(rows) || 'No skill is archived.';
  }
  return change(args, session, own, keeper).finally(() => own.skills.skills.rescan());
};

async function change(
  args: Exclude<Args<'curator'>, { verb: 'status' | 'list-archived' }>,
  session: Session,
  proposer: Proposer,
  keeper: Curator,
): Promise<string> {
  switch (args.verb) {
    case 'run': {
      const isDry = args.dryRun ?? false;
      const report = await keeper.run({ isDry });
      if (!args.consolidate) return report;
      const merge = (signal: AbortSignal) => consolidate(proposer, keeper, isDry, signal);
      return `${report}\n${startPass(session, 'Consolidation', merge)}`;
    }
    case 'prune':
      return keeper.prune({ isDry: args.dryRun, days: args.days && Math.ceil(args.days / DAY_MS) });
    case 'pause':
    case 'resume':
      await keeper.ledger.update((content) => (content.paused = args.verb === 'pause'));
      return args.verb === 'pause'
        ? 'The curator is paused; /curator run still works.'
        : 'The curator runs by itself again.';
    case 'pin':
    case 'unpin':
      await keeper.ledger.change(keeper.named(args.skill).folder, (made) => (made.pinned = args.verb === 'pin'));
      return `${args.skill} is ${args.verb === 'pin' ? 'pinned, and is never archived' : 'no longer pinned'}.`;
    case 'archive':
      return keeper.archive(args.skill);
    case 'restore':
      return keeper.restore(args.skill);
    case 'backup':
      return keeper.backUp();
    case 'rollback':
      return keeper.rollBack();
  }
}

async function status(keeper: Curator): Promise<string> {
  const { paused, last_run_at } = keeper.ledger.read();
  const rows = (await keeper.survey()).map(({ made, idleDays, exemption, isEdited, isStale }) => [
    made.name,
    exemption ?? (isEdited ? 'edited by you' : isStale ? 'stale' : 'active'),
    `uses: ${made.uses}`,
    `idle days: ${idleDays}`,
  ]);
  return [
    `The curator is ${paused ? 'paused' : 'on'}. Last run: ${last_run_at === null ? 'never' : day(last_run_at)}. Archived: ${keeper.ledger.archived.length}.`,
    columns(rows) || 'It has no skill to look after; it touches only those that this agent made.',
    'Use /help curator to see what you can do.',
  ].join('\n');
}

const day = (time: number) => new Date(time).toDateString();
