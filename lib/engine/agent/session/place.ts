// A conversation's paths and all that it has seen are those of one place, so it goes on only there.
import { RequestError } from '../../../protocol/errors.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Workspace } from '../../workspace/workspace.js';
import { lastEntry } from '../conversation.js';
import type { Notify } from '../feed.js';

const nameOf = (id: string | undefined) => (id ? `in ${id}` : 'on this machine');

/** Throws if the settings now lead elsewhere. One in which no call has run may move, and says so. */
export function checkPlace(log: SessionLog, { far }: Workspace, notify: Notify): void {
  const was = lastEntry(log.entries, 'place')?.place;
  const has = (wanted: string) => log.entries.some(({ type }) => type === wanted);
  if (was === far?.id) return;
  if (has('tool_start')) {
    throw new RequestError(
      'cwd_unavailable',
      `Session ${log.header.id} works ${nameOf(was)}, but the settings now put commands ${nameOf(far?.id)}. To go on with it, set terminal.backend and its settings back.`,
    );
  }
  // A new one has been nowhere yet.
  if (!was && !has('assistant')) return;
  notePlace(log, far?.id);
  notify('info', `This conversation began ${nameOf(was)}, and goes on ${nameOf(far?.id)}.`);
}

export function notePlace(log: SessionLog, place: string | undefined): void {
  if (lastEntry(log.entries, 'place')?.place !== place) log.append({ type: 'place', place });
}
