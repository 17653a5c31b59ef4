import { splitVerb } from '../../../protocol/commands/row.js';
import { badArguments } from '../../../protocol/errors.js';
import { countOf } from '../../../base/amounts.js';
import { estimateEntries, type Keep, type Plan, planCompaction } from '../../agent/context/compaction/plan.js';
import { CapReached } from '../../agent/model/meter.js';
import type { CommandHandler } from '../command.js';

const USUAL_EXCHANGES = 2;

export const compress: CommandHandler = async ({ arg, session, signal }) => {
  const { isPreview, keep, topic } = parse(arg);
  const { compactor, log, model } = session;
  const plan = planCompaction(log.branch, keep ?? compactor.usualKeep);
  if (!plan) return 'There is nothing old enough to summarise yet.';
  if (isPreview) return preview(plan);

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

function parse(arg: string): { isPreview: boolean; keep?: Keep; topic?: string } {
  const words = arg.split(/\s+/);
  const isPreview = words.includes('--preview');
  const rest = words.filter((word) => word !== '--preview').join(' ');
  const option = words.find((word) => word.startsWith('--') && word !== '--preview');
  if (option) throw badArguments(`There is no option ${option}; try /compress --preview.`);
  const [verb, count] = splitVerb(rest);
  if (verb !== 'here') return { isPreview, topic: rest || undefined };
  if (!/^\d*$/.test(count)) throw badArguments('Say how many exchanges to keep, as in /compress here 3.');
  return { isPreview, keep: { exchanges: count ? Number(count) : USUAL_EXCHANGES } };
}

function preview({ older, kept, pinned }: Plan): string {
  const size = (entries: Plan['kept']) =>
    `${countOf(entries.length, 'message')} (about ${countOf(estimateEntries(entries), 'token')})`;
  const going = older.filter((entry) => entry !== pinned);
  return `This would summarise ${size(going)} and keep ${size(pinned ? [pinned, ...kept] : kept)}. Nothing was changed.`;
}
