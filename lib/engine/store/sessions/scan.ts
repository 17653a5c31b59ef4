// Reads a session that another process may be writing, a piece at a time and without holding its text.
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { codeOf } from '../../../base/errors.js';
import { jsonIn } from '../../../base/json.js';
import { isEntry } from './parse.js';
import { currentBranch, type Entry, FORMAT_VERSION, Header, isRepeat, NO_FOLDER } from './records.js';
import { sessionFile } from './session-log.js';

const MAX_LINE_BYTES = 4_000_000;
const MAX_ENTRIES = 500_000;
// How the log begins each entry. It spares parsing the lines that hold no message.
const LINE_START = /^\{"id":"([^"\\]+)","parent":(?:null|"([^"\\]+)"),"at":\d+,"type":"(\w+)"/;
const LINE_START_BYTES = 200;
const SPOKEN = new Set(['user', 'assistant', 'tool_result']);

export const ROLES = ['user', 'assistant', 'tool'] as const;

export interface PastMessage {
  id: string;
  role: (typeof ROLES)[number];
  text: string;
}

export interface StoredSession {
  id: string;
  writtenAt: number;
  /** For one that is kept in another store than ours. */
  scan?: <Picked>(pick: Picker<Picked>, signal: AbortSignal, interest: Interest) => Promise<Scan<Picked>>;
}

/** Lets a store pass over what cannot be picked. */
export interface Interest {
  /** A session is of no interest unless a message matches. */
  pattern?: RegExp;
  withResults: boolean;
}

export type About = Pick<Header, 'title' | 'source'> & { cwd?: string };
type Picker<Picked> = (message: PastMessage, header: About | undefined) => Picked | undefined;
type Scan<Picked> = { header: About | undefined; picked: Picked[] };

/** The one written last comes first. */
export async function listSessions(folder: string, signal: AbortSignal): Promise<StoredSession[]> {
  const names = await readdir(folder).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  });
  const sessions: StoredSession[] = [];
  for (const id of names.flatMap((name) => /^(.+)\.jsonl$/.exec(name)?.[1] ?? [])) {
    signal.throwIfAborted();
    const status = await stat(sessionFile(folder, id)).catch(() => undefined);
    if (status?.isFile()) sessions.push({ id, writtenAt: status.mtimeMs });
  }
  return sessions.sort((a, b) => b.writtenAt - a.writtenAt || (a.id < b.id ? 1 : -1));
}

/** What `pick` makes of each message of the conversation as it stands, in order. Undone branches are left out. */
export async function scanSession<Picked>(
  path: string,
  pick: Picker<Picked>,
  signal: AbortSignal,
): Promise<Scan<Picked>> {
  let header: (About & Pick<Header, 'version'>) | undefined;
  const links = new Map<string, { id: string; parent: string | null; picked?: Picked }>();
  for await (const line of linesOf(path, signal)) {
    const [, id, parent = null, type = ''] = LINE_START.exec(line.toString('utf8', 0, LINE_START_BYTES)) ?? [];
    if (id && (!SPOKEN.has(type) || line.length >= MAX_LINE_BYTES)) {
      links.set(id, { id, parent });
    } else {
      const record = jsonIn(line.toString());
      if (links.size === 0) header ??= Header.safeParse(record).data;
      if (header?.cwd === NO_FOLDER) delete header.cwd;
      if (header && header.version > FORMAT_VERSION) throw new Error('A newer hermes-tui wrote that session.');
      const entry = isEntry(record) ? record : undefined;
      const message = entry && messageIn(entry);
      if (entry) links.set(entry.id, { id: entry.id, parent: entry.parent, picked: message && pick(message, header) });
    }
    if (links.size > MAX_ENTRIES) throw new Error('That session is too long to read.');
  }
  const branch = currentBranch([...links.values()]);
  return { header, picked: branch.flatMap(({ picked }) => (picked === undefined ? [] : [picked])) };
}

export function messageIn(entry: Entry): PastMessage | undefined {
  if (isRepeat(entry)) return undefined;
  const message = (role: PastMessage['role'], text: string) => (text ? { id: entry.id, role, text } : undefined);
  switch (entry.type) {
    case 'user':
      return message('user', entry.text);
    case 'assistant':
      return message(
        'assistant',
        entry.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n'),
      );
    case 'tool_result': {
      const { name, summary, by_user } = entry.item;
      // A search would otherwise find the results of earlier searches.
      return by_user || !entry.text || name === 'session_search'
        ? undefined
        : message('tool', `${name} ${summary}\n${entry.text}`);
    }
    default:
      return undefined;
  }
}

/** Of an overlong line, only its start. */
async function* linesOf(path: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  let size = 0;
  for await (const chunk of createReadStream(path, { signal, highWaterMark: 256 * 1024 }) as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(0x0a, start);
      const piece = chunk.subarray(start, end === -1 ? undefined : end);
      if (size < MAX_LINE_BYTES) pieces.push(piece);
      size += piece.length;
      if (end === -1) break;
      yield pieces.length === 1 ? piece : Buffer.concat(pieces);
      [pieces, size, start] = [[], 0, end + 1];
    }
  }
  if (size > 0) yield Buffer.concat(pieces);
}
