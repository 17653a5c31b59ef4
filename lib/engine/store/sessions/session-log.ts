import {
  closeSync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { makePrivateFolder } from '../../../base/folders.js';
import { acquireLock } from '../../../base/lock.js';
import { RequestError } from '../../../protocol/errors.js';
import { codeOf, messageOf } from '../../../base/errors.js';
import { parseSession, refuseNewerFormat } from './parse.js';
import {
  currentBranch,
  type Entry,
  type EntryOf,
  FORMAT_VERSION,
  type Header,
  type NewEntry,
  newId,
} from './records.js';
import { readTitle, tellingTitle, toTitle, writeTitle } from './titles.js';

// They are about the queue, the spending, the files and the standing work of the original, not about the conversation.
const NOT_COPIED = new Set<Entry['type']>([
  'input',
  'returned',
  'requeued',
  'usage',
  'topup',
  'checkpoint',
  'standing',
]);
// The latest of each holds for the whole session, even if the turn before it was taken back.
const CHOICES: Entry['type'][] = ['permissions', 'toolsets', 'skills', 'model', 'tuning', 'place'];
const RETRY_MS = 2000;

export const sessionFile = (folder: string, id: string) => `${folder}/${id}.jsonl`;

/** The one writer of a session's append-only file, which comes into being with the first input. */
export class SessionLog {
  /** The conversation as it stands: the ancestors of the last entry. */
  branch: Entry[];
  /** Records that could not be read. */
  damaged = 0;
  private descriptor: number | undefined;
  private releaseLock: (() => void) | undefined;
  private isStored = false;
  private endsMidLine = false;
  /** Entries that the disk has not taken yet; every later write tries them first. */
  private unwritten: Entry[] = [];
  private retry: NodeJS.Timeout | undefined;

  private constructor(
    private readonly folder: string,
    readonly header: Header,
    /** Every entry of every branch, in the order written. */
    readonly entries: Entry[],
  ) {
    this.branch = currentBranch(entries);
  }

  static create(
    folder: string,
    details: { cwd: string; source: string; title: string },
    id = newSessionId(),
  ): SessionLog {
    return new SessionLog(folder, newHeader(id, details), []);
  }

  /** For a conversation that is not kept: with no input admitted, nothing is ever written. */
  static inMemory(header: Header): SessionLog {
    return new SessionLog('', header, []);
  }

  /** Throws `LockHeld` while another process has it open. `fallbackCwd` serves if the header is what was damaged. */
  static open(folder: string, id: string, fallbackCwd: string): SessionLog {
    const path = sessionFile(folder, id);
    const releaseLock = acquireLock(`${path}.lock`);
    try {
      const bytes = readFileSync(path);
      const { header, version, entries, damaged } = parseSession(bytes);
      refuseNewerFormat(path, version);
      const known = header ? { ...header, id } : newHeader(id, { cwd: fallbackCwd, source: 'unknown', title: '' });
      const log = new SessionLog(folder, { ...known, title: readTitle(folder, id) ?? known.title }, entries);
      log.damaged = damaged;
      log.releaseLock = releaseLock;
      log.isStored = true;
      log.endsMidLine = bytes.length > 0 && bytes.at(-1) !== 0x0a;
      return log;
    } catch (error) {
      releaseLock();
      throw error;
    }
  }

  get activeAt(): number {
    return this.entries.at(-1)?.at ?? this.header.created_at;
  }

  hasNotice(text: string): boolean {
    return this.branch.some((entry) => entry.type === 'notice' && entry.text === text);
  }

  /** On disk when it returns. If it throws, the session is as it was. */
  admit(input: Omit<Extract<NewEntry, { type: 'input' }>, 'type'>): EntryOf<'input'> {
    const said = input.display ?? input.text;
    if (!this.isStored) this.header.title ||= tellingTitle(said) || toTitle(said);
    const entry = this.link({ type: 'input', ...input });
    this.write([...this.unwritten, entry], true);
    this.remember(entry);
    this.improveTitle(said);
    return entry;
  }

  /** Stores a session that has had no input, under this title unless it has one. */
  keepAs(title: string): void {
    if (this.isStored) return;
    this.header.title ||= toTitle(title);
    this.keepTrying(true, true);
  }

  /** Brings the file into being without waiting for an input. */
  store(): void {
    this.write(this.unwritten, true);
  }

  async rename(title: string): Promise<void> {
    if (this.isStored) await writeTitle(this.folder, this.header.id, title);
    this.header.title = title;
  }

  /** Stores the conversation as it stands as a session of its own, and returns that one's id. */
  copyTo(title: string, move?: { cwd: string; note: string }): string {
    const copy = SessionLog.create(this.folder, { ...this.header, title, cwd: move?.cwd ?? this.header.cwd });
    const choices = CHOICES.flatMap((wanted) => this.entries.findLast(({ type }) => type === wanted) ?? []);
    const kept = [...new Set([...this.branch.filter(({ type }) => !NOT_COPIED.has(type)), ...choices])];
    copy.unwritten = kept.map((entry, index) => ({ ...entry, parent: kept[index - 1]?.id ?? null }));
    if (move) {
      copy.branch = [...copy.unwritten];
      copy.append({ type: 'cwd', path: move.cwd });
      copy.append({ type: 'note', text: move.note });
    }
    try {
      copy.store();
    } finally {
      copy.close();
    }
    return copy.header.id;
  }

  /** Never throws: what the disk refuses stays in memory, and `flush` reports it. */
  append<Fields extends NewEntry>(fields: Fields, id?: string): Fields & Entry {
    const entry = this.link(fields, id);
    this.remember(entry);
    this.unwritten.push(entry);
    this.keepTrying();
    return entry;
  }

  /** The next entry becomes a sibling of this one, which leaves the conversation but not the file. */
  branchBefore(id: string): void {
    const position = this.branch.findLastIndex((entry) => entry.id === id);
    if (position !== -1) this.branch = this.branch.slice(0, position);
  }

  /** With `durably`, what was written also survives a power cut. */
  flush(durably = false): void {
    if (this.isStored && (durably || this.unwritten.length > 0)) this.write(this.unwritten, durably);
  }

  close(): void {
    if (this.unwritten.length > 0) this.keepTrying(true);
    clearTimeout(this.retry);
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    // A straggler must not take the lock again.
    this.isStored = false;
    this.releaseLock?.();
    this.releaseLock = undefined;
  }

  /** A session that began with a bare greeting is titled by the first message that says more. */
  private improveTitle(said: string): void {
    const { header } = this;
    const better = !tellingTitle(header.title) && tellingTitle(said);
    const first = better && this.entries.find((entry) => entry.type === 'input');
    if (!first || toTitle(first.display ?? first.text) !== header.title) return;
    header.title = better;
    // The greeting is title enough if the disk refuses.
    writeTitle(this.folder, header.id, better).catch(() => {});
  }

  private keepTrying(durably = false, creates = false): void {
    clearTimeout(this.retry);
    try {
      if (creates) this.store();
      else this.flush(durably);
    } catch {
      this.retry = setTimeout(() => this.keepTrying(true, creates), RETRY_MS).unref();
    }
  }

  private link<Fields extends NewEntry>(fields: Fields, id = newId()): Fields & Entry {
    return { id, parent: this.branch.at(-1)?.id ?? null, at: Date.now(), ...fields } as Fields & Entry;
  }

  private remember(entry: Entry): void {
    this.entries.push(entry);
    this.branch.push(entry);
  }

  /** Attachments are stored with the input alone. A copy of a conversation has no inputs, and so keeps them. */
  private asStored(entry: Entry): Entry {
    if (entry.type !== 'user' || !entry.attachments) return entry;
    return this.entries.some(({ id }) => id === entry.admission_id) ? { ...entry, attachments: undefined } : entry;
  }

  private write(entries: Entry[], durably: boolean): void {
    const path = sessionFile(this.folder, this.header.id);
    const lines = [...(this.isStored ? [] : [this.header]), ...entries.map((entry) => this.asStored(entry))].map(
      (record) => `${JSON.stringify(record)}\n`,
    );
    let sizeBefore: number | undefined;
    try {
      if (!this.isStored) makePrivateFolder(this.folder);
      this.releaseLock ??= acquireLock(`${path}.lock`);
      this.descriptor ??= openSync(path, 'a', 0o600);
      sizeBefore = fstatSync(this.descriptor).size;
      writeFileSync(this.descriptor, (this.endsMidLine ? '\n' : '') + lines.join(''));
      if (durably) fdatasyncSync(this.descriptor);
      if (!this.isStored) syncFolder(this.folder);
    } catch (error) {
      if (sizeBefore !== undefined) this.cutBackTo(sizeBefore);
      const cause = codeOf(error) ?? messageOf(error);
      const fix = 'free some space, or make the folder writable';
      throw new RequestError('storage_unavailable', `Cannot save the session in ${this.folder} (${cause}); ${fix}.`);
    }
    this.isStored = true;
    this.endsMidLine = false;
    this.unwritten = [];
  }

  /** Half a record would be reported as damage. */
  private cutBackTo(size: number): void {
    try {
      if (this.descriptor !== undefined) ftruncateSync(this.descriptor, size);
    } catch {
      this.endsMidLine = true;
    }
  }
}

/** The same after a rename. Inode numbers are used again, so a disk that keeps no time of birth gives none. */
export function folderIdOf(path: string): string | undefined {
  try {
    const { ino, birthtimeNs } = statSync(path, { bigint: true });
    return birthtimeNs > 0n ? `${ino}@${birthtimeNs}` : undefined;
  } catch {
    return undefined;
  }
}

function newHeader(id: string, { cwd, source, title }: Pick<Header, 'cwd' | 'source' | 'title'>): Header {
  return {
    type: 'session',
    version: FORMAT_VERSION,
    id,
    cwd,
    folder_id: folderIdOf(cwd),
    source,
    title: toTitle(title),
    created_at: Date.now(),
  };
}

/** As in Hermes: local date and time, then six hex digits. */
function newSessionId(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  const stamp = local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '_');
  return `${stamp}_${Math.floor((1 + Math.random()) * 16 ** 6)
    .toString(16)
    .slice(1)}`;
}

/** A new file's name is durable only once its folder is. */
function syncFolder(folder: string): void {
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } catch {
    // Some network file systems cannot sync a folder.
  } finally {
    closeSync(descriptor);
  }
}
