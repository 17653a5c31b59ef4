// Changes that the model must hear of go at the end of the conversation, so that the cached prefix stays as it is.
import { clipEnd } from '../../../base/clip.js';
import { shortPath } from '../../../base/paths.js';
import type { ProcessInfo } from '../../../protocol/shapes.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { activeEntries, lastEntry } from '../conversation.js';

const PLAN_BEGAN =
  '[Plan mode is on: investigate, and propose a plan. Only reading works, and writing Markdown under .hermes/plans/.]';
const PLAN_BEGAN_WITH_SANDBOX =
  '[Plan mode is on: investigate, and propose a plan. You can run tests and scripts, but the project is read-only, except for Markdown under .hermes/plans/.]';
const MOST_FILES_NAMED = 40;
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

export function notePlanMode(log: SessionLog, isPlanning: boolean, hasSandbox: boolean): void {
  const told = activeEntries(log.branch).findLast(
    (entry) => entry.type === 'note' && [PLAN_BEGAN, PLAN_BEGAN_WITH_SANDBOX, PLAN_ENDED].includes(entry.text),
  );
  const wasPlanning = told?.type === 'note' && told.text !== PLAN_ENDED;
  const began = hasSandbox ? PLAN_BEGAN_WITH_SANDBOX : PLAN_BEGAN;
  if (isPlanning !== wasPlanning) log.append({ type: 'note', text: isPlanning ? began : PLAN_ENDED });
}

/** The facts that a summary must not be trusted with. */
export function stateOfWork({ branch }: SessionLog, workspace: { folder: string }, processes: ProcessInfo[]): string[] {
  const written = branch
    .flatMap((entry) => (entry.type === 'tool_result' ? (entry.seen_files ?? []) : []))
    .filter(({ is_written }) => is_written)
    .map(({ path }) => shortPath(path, workspace.folder));
  const files = [...new Set(written.reverse())];
  const unnamed = files.splice(MOST_FILES_NAMED).length;
  const folder = lastEntry(branch, 'cwd')?.path;
  const facts = {
    'Working folder': folder && folder !== workspace.folder ? [folder] : [],
    'Running processes': processes
      .filter(({ state }) => state === 'running')
      .map(({ id, command }) => `${id} (${clipEnd(command, 200)})`),
    'Files that you have edited, latest first': unnamed > 0 ? [...files, `${unnamed} more`] : files,
    'Skills that you loaded, which skill_view shows again': [
      ...new Set(branch.flatMap((entry) => (entry.type === 'skill_loaded' ? entry.name : []))),
    ],
  };
  const lines = Object.entries(facts).flatMap(([name, all]) => (all.length > 0 ? `${name}: ${all.join(', ')}` : []));
  return lines.length > 0 ? [`[${lines.join('\n')}]`] : [];
}
