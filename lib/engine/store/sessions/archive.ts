// Stored sessions, seen from outside: none of this opens one for writing.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { acquireLock, LockHeld } from '../../../base/lock.js';
import { RequestError } from '../../../protocol/errors.js';
import type { SessionSummary } from '../../../protocol/shapes.js';
import { findTitled, isRun, storedSessions } from './find.js';
import { parseSession, refuseNewerFormat } from './parse.js';
import { currentBranch, type Entry } from './records.js';
import { sessionFile } from './session-log.js';
import { MAX_TITLE_LENGTH, readTitle, TITLE_SUFFIX, toTitle } from './titles.js';

export function listSessions(folder: string, { limit = Infinity, runs = true } = {}): SessionSummary[] {
  const summaries: SessionSummary[] = [];
  for (const { id, title, header, activeAt } of storedSessions(folder)) {
    if (summaries.length >= limit) break;
    if (!runs && isRun(header)) continue;
    summaries.push({
      session_id: id,
      title,
      cwd: header?.cwd ?? '',
      source: header?.source ?? 'unknown',
      active_at: Math.round(activeAt),
    });
  }
  return summaries;
}

export function readSession(folder: string, id: string): { title: string; entries: Entry[]; branch: Entry[] } {
  const path = sessionFile(folder, id);
  const { header, version, entries } = parseSession(readFileSync(path));
  refuseNewerFormat(path, version);
  return { title: readTitle(folder, id) ?? header?.title ?? '', entries, branch: currentBranch(entries) };
}

/** The title as it will be kept. Throws if it is empty, too long or another session's. */
export function checkTitle(folder: string, id: string, wanted: string): string {
  const refuse = (problem: string) => new RequestError('invalid_params', problem, 'title');
  const title = toTitle(wanted);
  if (!title || wanted.trim().length > MAX_TITLE_LENGTH)
    throw refuse(`A title has 1 to ${MAX_TITLE_LENGTH} characters.`);
  const owner = findTitled(folder, title);
  if (owner && owner !== id) throw refuse(`Session ${owner} has that title already; choose another.`);
  return title;
}

export function deleteSession(folder: string, id: string): void {
  const path = sessionFile(folder, id);
  let release: () => void;
  try {
    release = acquireLock(`${path}.lock`);
  } catch (error) {
    throw explainOpenSession(error, id);
  }
  try {
    for (const file of [path, join(folder, id + TITLE_SUFFIX)]) rmSync(file, { force: true });
  } finally {
    release();
  }
}

export function explainOpenSession(error: unknown, id: string): unknown {
  return error instanceof LockHeld
    ? new RequestError('session_busy', `Session ${id} is open (process ${error.pid ?? 'unknown'}); leave it first.`)
    : error;
}
