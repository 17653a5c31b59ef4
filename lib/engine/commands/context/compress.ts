import { countOf } from '../../../base/amounts.js';
import { estimateEntries, type Plan, planCompaction } from '../../agent/context/compaction/plan.js';
import { CapReached } from '../../agent/model/meter.js';
import type { CommandHandler } from '../command.js';

const USUAL_EXCHANGES = 2;

export const compress: CommandHandler<'compress'> = async ({ args, session, signal }) => {
  const topic = args.verb === '' ? args.topic : undefined;
  const { compactor, log, model } = session;
  const keep = args.verb === 'here' ? { exchanges: args.kept ?? USUAL_EXCHANGES } : compactor.usualKeep;
  const plan = planCompaction(log.branch, keep);
  if (!plan) return 'There is nothing old enough to summarise yet.';
  if (args.preview) return preview(plan);

  const system = (await session.systemPrompt.sections()).map(({ text }) => text).join('\n\n');
  compactor.expect({ system, ...session.tools.definitions(model.contextWindow) });
  try {
    return (await compactor.compact(plan, { topic, signal })).report;
  } catch (error) {
    if (error instanceof CapReached) return error.message;
    if (signal.aborted) return 'Interrupted; the conversation is unchanged.';
    throw error;
  }
};

function preview({ older, kept, pinned }: Plan): string {
  const size = (entries: Plan['kept']) =>
    `${countOf(entries.length, 'message')} (about ${countOf(estimateEntries(entries), 'token')})`;
  const going = older.filter((entry) => entry !== pinned);
  return `This would summarise ${size(going)} and keep ${size(pinned ? [pinned, ...kept] : kept)}. Nothing was changed.`;
}
