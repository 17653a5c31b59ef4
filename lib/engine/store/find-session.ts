import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { RequestError } from '../../protocol/errors.js';
import { codeOf } from '../../text/errors.js';
import { type Header, parseSession } from './records.js';
import { sessionFile } from './session-log.js';

const MAX_HEADER_BYTES = 8192;

export type SessionQuery = { latestIn: string | undefined } | { idOrTitle: string };

/** Of several sessions with one title, the one written last. */
export function findSession(folder: string, query: SessionQuery): string {
  const ids = storedIds(folder);
  if ('idOrTitle' in query) {
    if (ids.includes(query.idOrTitle)) return query.idOrTitle;
    const title = query.idOrTitle.trim().toLowerCase();
    const titled = newestFirst(folder, ids).find((id) => readHeader(folder, id)?.title.toLowerCase() === title);
    if (titled) return titled;
    throw new RequestError('not_found', `No session has the id or title "${query.idOrTitle}"; -c resumes the latest.`);
  }

  const recent = newestFirst(folder, ids);
  // A session whose header is damaged may well be this folder's, and must stay within reach.
  const isHere = (id: string) => [undefined, query.latestIn].includes(readHeader(folder, id)?.cwd);
  const latest = query.latestIn === undefined ? recent[0] : recent.find(isHere);
  if (latest) return latest;
  const advice =
    recent.length > 0
      ? `No session was started in ${query.latestIn}; "-r latest" resumes the latest from any folder.`
      : 'There is no session to resume yet; run hermes-tui without -c or -r to start one.';
  throw new RequestError('not_found', advice);
}

function storedIds(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => /^(.+)\.jsonl$/.exec(name)?.[1] ?? []);
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT') return [];
    throw new RequestError(
      'storage_unavailable',
      `Cannot list the sessions (${code}); check that ${folder} is a readable folder.`,
    );
  }
}

function newestFirst(folder: string, ids: string[]): string[] {
  const writtenAt = (id: string) => statSync(sessionFile(folder, id), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return ids
    .map((id) => ({ id, time: writtenAt(id) }))
    .sort((a, b) => b.time - a.time || (a.id < b.id ? 1 : -1))
    .map(({ id }) => id);
}

function readHeader(folder: string, id: string): Header | undefined {
  const buffer = Buffer.allocUnsafe(MAX_HEADER_BYTES);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(sessionFile(folder, id), 'r');
    const start = buffer.subarray(0, readSync(descriptor, buffer));
    return parseSession(start.subarray(0, start.indexOf(0x0a) + 1)).header;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
