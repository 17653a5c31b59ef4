// Changes that the model must hear of go at the end of the conversation, so that the cached prefix stays as it is.
import type { SessionLog } from '../../store/sessions/session-log.js';
import { activeEntries } from '../conversation.js';

const PLAN_BEGAN =
  '[Plan mode is on: investigate, and propose a plan. Only reading works, and writing Markdown under .hermes/plans/.]';
const PLAN_ENDED = '[Plan mode is off: you may make changes again.]';

/** The system prompt keeps the day on which the session began. */
export function noteChangeOfDay(log: SessionLog): void {
  const previousTurn = log.branch.filter((entry) => entry.type === 'user').at(-2);
  noteDateSince(log, previousTurn?.at ?? log.header.created_at);
}

export function restateDate(log: SessionLog): void {
  noteDateSince(log, log.header.created_at);
}

function noteDateSince(log: SessionLog, known: number): void {
  const today = new Date().toDateString();
  if (new Date(known).toDateString() !== today) log.append({ type: 'note', text: `[The date is now ${today}.]` });
}

export function notePlanMode(log: SessionLog, isPlanning: boolean): void {
  const told = activeEntries(log.branch).findLast(
    (entry) => entry.type === 'note' && [PLAN_BEGAN, PLAN_ENDED].includes(entry.text),
  );
  const wasPlanning = told?.type === 'note' && told.text === PLAN_BEGAN;
  if (isPlanning !== wasPlanning) log.append({ type: 'note', text: isPlanning ? PLAN_BEGAN : PLAN_ENDED });
}
