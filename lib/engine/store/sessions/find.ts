import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { busy } from '../../../base/busy-schema.js';
import { RequestError } from '../../../protocol/errors.js';
import { codeOf } from '../../../base/errors.js';
import { Header, NO_FOLDER } from './records.js';
import { folderIdOf, sessionFile } from './session-log.js';
import { readTitle, tellingTitle, TITLE_SUFFIX } from './titles.js';

const MAX_HEADER_BYTES = 8192;
const headerSchema = busy(Header);
const headerBuffer = Buffer.allocUnsafe(MAX_HEADER_BYTES);

export interface LatestQuery {
  latestIn: string | undefined;
  /** Whether a folder is in a worktree of that one's repository. */
  isWorktree?: (cwd: string) => boolean;
  /** Those count only where the folder has no session of its own. */
  prefersOwn?: boolean;
}

export type SessionQuery = LatestQuery | { idOrTitle: string };

export interface StoredSession {
  id: string;
  activeAt: number;
  /** Undefined if it is damaged. */
  header: Header | undefined;
  title: string;
}

/** Newest first. Only as many files are opened as the caller goes through. */
export function* storedSessions(folder: string): Generator<StoredSession> {
  const names = new Set(namesIn(folder));
  const recent = [...names]
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => ({
      id: name.slice(0, -'.jsonl'.length),
      activeAt: statSync(`${folder}/${name}`, { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }))
    .sort((a, b) => b.activeAt - a.activeAt || (a.id < b.id ? 1 : -1));
  for (const { id, activeAt } of recent) {
    const header = readHeader(folder, id);
    yield {
      id,
      activeAt,
      header,
      title: (names.has(id + TITLE_SUFFIX) && readTitle(folder, id)) || (header?.title ?? ''),
    };
  }
}

/** What a cron job or a card did by itself is nobody's conversation. */
export function isRun(header: Pick<Header, 'source'> | undefined): boolean {
  return header?.source === 'cron' || header?.source === 'kanban';
}

/** Whether the session's workspace is gone because it now has this name. */
export function wasRenamedTo(header: Header | undefined, cwd: string): boolean {
  return header?.folder_id !== undefined && header.folder_id === folderIdOf(cwd) && !existsSync(header.cwd);
}

/** Of several sessions with one title, the one written last. */
export function findSession(folder: string, query: SessionQuery): string {
  if ('idOrTitle' in query) {
    if (namesIn(folder).includes(`${query.idOrTitle}.jsonl`)) return query.idOrTitle;
    const titled = findTitled(folder, query.idOrTitle, tellingTitle(query.idOrTitle));
    if (titled) return titled;
    throw new RequestError('not_found', `No session has the id or title "${query.idOrTitle}"; -c resumes the latest.`);
  }

  let hasAny = false;
  let fallback: string | undefined;
  for (const { id, header } of storedSessions(folder)) {
    if (isRun(header)) continue;
    // A session whose header is damaged may well be this folder's, and must stay within reach.
    if (query.latestIn === undefined || !header || header.cwd === query.latestIn) return id;
    if (wasRenamedTo(header, query.latestIn)) return id;
    hasAny = true;
    if (header.cwd === NO_FOLDER || !query.isWorktree?.(header.cwd)) continue;
    // A task in the background is always the latest, but not what the user was last doing.
    if (!query.prefersOwn && header.source !== 'task') return id;
    fallback ??= id;
  }
  if (fallback) return fallback;
  const advice = hasAny
    ? `No session was started in ${query.latestIn}; "-r latest" resumes the latest from any folder.`
    : 'There is no session to resume yet; run hermes-tui without -c or -r to start one.';
  throw new RequestError('not_found', advice);
}

export function findTitled(folder: string, ...spellings: string[]): string | undefined {
  const wanted = spellings.filter(Boolean).map((one) => one.trim().toLowerCase());
  for (const { id, title } of storedSessions(folder)) if (wanted.includes(title.toLowerCase())) return id;
  return undefined;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw new RequestError(
      'storage_unavailable',
      `Cannot list the sessions in ${folder} (${codeOf(error)}); check that it is a folder that you can read.`,
    );
  }
}

export function readHeader(folder: string, id: string): Header | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(sessionFile(folder, id), 'r');
    const start = headerBuffer.subarray(0, readSync(descriptor, headerBuffer));
    return headerSchema().safeParse(JSON.parse(start.toString('utf8', 0, start.indexOf(0x0a)).trim())).data;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
