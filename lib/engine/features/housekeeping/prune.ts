import * as z from 'zod';
import { countOf } from '../../../base/amounts.js';
import type { Config } from '../../../config/config.js';
import { DAY_MS } from '../../../base/duration.js';
import { deleteSession } from '../../store/sessions/archive.js';
import { storedSessions } from '../../store/sessions/find.js';
import { JsonFile } from '../../store/json-file.js';
import type { Notify } from '../../agent/feed.js';

export const SNOOZE_DAYS = 7;
const LONGEST_TRUSTED_GAP_DAYS = 30;

export interface Pruner {
  config: Config;
  notify: Notify;
  /** The session that is open here, which is no proof that the clock is right. */
  sessionId: string;
}

function scheduleOf(pruner: Pruner) {
  const format = { version: 1, schema: z.object({ next_at: z.number() }), empty: () => ({ next_at: 0 }) };
  return new JsonFile(pruner.config.home.pruning, format, (message) => pruner.notify('warning', message));
}

/** A session that the user has renamed is taken to be one they want to keep. */
export function prunable({ home, settings }: Config, now: number): string[] {
  const oldest = now - settings['sessions.retention_days'] * DAY_MS;
  return [...storedSessions(home.sessions)]
    .filter(({ activeAt, title, header }) => header && title === header.title && activeAt < oldest)
    .map(({ id }) => id);
}

export async function postpone(pruner: Pruner, until: number): Promise<void> {
  await scheduleOf(pruner).update((content) => (content.next_at = until));
}

/** A clock that has leapt ahead makes every session look old. */
function mayHaveLeapt({ config, sessionId }: Pruner, now: number): boolean {
  return [...storedSessions(config.home.sessions)].every(
    ({ id, activeAt }) => id === sessionId || now - activeAt > LONGEST_TRUSTED_GAP_DAYS * DAY_MS,
  );
}

/** Once a day at most: prunes if the user has said so, or offers to if they have not said and the disk is filling. */
export async function pruneIfDue(pruner: Pruner, now: number): Promise<void> {
  const { home, settings } = pruner.config;
  const isOn = settings['sessions.auto_prune'];
  const wait = scheduleOf(pruner).read().next_at - now;
  // A longer wait was set by a clock that has since gone back.
  if (wait > 0 && wait <= (SNOOZE_DAYS + 1) * DAY_MS) return;
  const old = prunable(pruner.config, now);
  // Looking reads the head of every session, which must not slow each start.
  if (old.length === 0) return isOn ? postpone(pruner, now + DAY_MS) : undefined;
  if (isOn && mayHaveLeapt(pruner, now)) {
    await postpone(pruner, now + SNOOZE_DAYS * DAY_MS);
    return pruner.notify(
      'warning',
      `By this machine's clock no session was used for over ${LONGEST_TRUSTED_GAP_DAYS} days. In case the clock is wrong, pruning waits ${SNOOZE_DAYS} days.`,
    );
  }
  await postpone(pruner, now + DAY_MS);
  const described = `${countOf(old.length, 'session')} unused for ${settings['sessions.retention_days']} days`;
  if (!isOn)
    return pruner.notify(
      'warning',
      `The disk is nearly full. /autoprune on deletes ${described}; off or later quiets this.`,
    );
  const deleted = old.filter((id) => {
    try {
      deleteSession(home.sessions, id);
      return true;
    } catch {
      // It is open somewhere.
      return false;
    }
  });
  if (deleted.length > 0) pruner.notify('info', `Deleted ${deleted.length} of ${described} (/autoprune).`);
}
