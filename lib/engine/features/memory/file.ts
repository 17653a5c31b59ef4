// MEMORY.md and USER.md, which Hermes Agent and the user write too.
import { statSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { editableText, encodeEdited, NO_TEXT } from '../../../base/editable-text.js';
import { decodeFile } from '../../../base/decode.js';
import { type LockedFile, withLockedFiles } from '../../../base/locked-file.js';
import { realPathOf } from '../../../base/real-path.js';
import type { Home } from '../../../config/home.js';
import { withLock } from '../../../base/lock.js';
import { withHermesLock } from './hermes-lock.js';
import { codeOf, messageOf } from '../../../base/errors.js';
import { type KeepFiles, keepNothing, replacing } from '../../agent/toolbox/keep-files.js';
import { withLf } from '../../project/document.js';
import type { MemoryOperation } from '../../store/staged-writes.js';
import { findThreat } from './threats.js';

export const SEPARATOR = '\n§\n';
const SEPARATOR_LINE = /^[ \t]*§[ \t]*$/m;
const FILE_NAMES = { memory: 'MEMORY.md', user: 'USER.md' };
const MAX_FILE_BYTES = 1_000_000;

export type MemoryTarget = keyof typeof FILE_NAMES;

export interface MemoryChange {
  before: string[];
  after: string[];
}

/** Nothing was written. With `entries`, seeing them helps to try again. */
export class MemoryRefusal extends Error {
  constructor(
    message: string,
    readonly entries?: string[],
  ) {
    super(message);
  }
}

export class MemoryFile {
  readonly path: string;

  constructor(
    private readonly home: Home,
    target: MemoryTarget,
    /** In characters, separators included. */
    readonly cap: number,
  ) {
    this.path = join(home.memories, FILE_NAMES[target]);
  }

  async read(warn?: (text: string) => void): Promise<string[]> {
    const { text, warning } = decodeFile(await this.bytes(), this.path);
    if (warning) warn?.(warning);
    return entriesIn(text);
  }

  /** A missing file is empty. One that cannot be read throws, so that it is never written over. */
  private async bytes(): Promise<Buffer> {
    try {
      const status = statSync(this.path, { throwIfNoEntry: false });
      if (!status) return Buffer.alloc(0);
      if (!status.isFile() || status.size > MAX_FILE_BYTES) throw new Error('not a file of at most 1 MB');
      return await readFile(this.path);
    } catch (cause) {
      if (codeOf(cause) === 'ENOENT') return Buffer.alloc(0);
      throw new Error(`${this.path} cannot be read (${codeOf(cause) ?? messageOf(cause)}).`, { cause });
    }
  }

  /** What `apply` would make of the file, or its refusal. */
  async preview(operations: MemoryOperation[]): Promise<MemoryChange> {
    return asShown(this.change(await this.bytes(), operations));
  }

  /** Its entries keep any bytes that are not UTF-8. */
  private change(bytes: Buffer, operations: MemoryOperation[]): MemoryChange {
    const before = entriesIn(editableText(bytes).text);
    const after = operations.reduce((entries, operation) => applied(operation, entries, before), before);
    // A file that is over its cap can still be made smaller.
    if (sizeOf(after) > Math.max(this.cap, sizeOf(before))) {
      const advice = 'Shorten it, or merge or remove entries in the same call.';
      throw new MemoryRefusal(
        `That would take ${sizeOf(after)} of ${this.cap} characters. ${advice}`,
        wellFormed(before),
      );
    }
    return { before, after };
  }

  /** All of the operations or none, on the file as it is now. Only the outcome has to fit the cap. */
  async apply(operations: MemoryOperation[], keep: KeepFiles = keepNothing): Promise<MemoryChange> {
    for (const folder of [this.home.own, this.home.memories]) await mkdir(folder, { recursive: true, mode: 0o700 });
    let change = this.change(await this.bytes(), operations);
    const rewrite = async ([file]: LockedFile[]) => {
      change = this.change(file?.read() ?? Buffer.alloc(0), operations);
      const text = change.after.join(SEPARATOR);
      if (!file || text === change.before.join(SEPARATOR)) return;
      const bytes = encodeEdited(NO_TEXT, text);
      await keep([{ ...replacing(file, bytes), separator: SEPARATOR }], () => file.write(bytes, { keepsLinks: true }));
    };
    // The file has a lock of its own, and this is the one that version 0.1 takes.
    await withLock(join(this.home.own, 'memory.lock'), () =>
      withHermesLock(this.path, () => withLockedFiles([realPathOf(this.path)], rewrite)),
    );
    return asShown(change);
  }
}

function entriesIn(text: string): string[] {
  return withLf(text)
    .split(SEPARATOR_LINE)
    .flatMap((entry) => entry.trim() || []);
}

const wellFormed = (entries: string[]) => entries.map((entry) => entry.toWellFormed());
const asShown = ({ before, after }: MemoryChange) => ({ before: wellFormed(before), after: wellFormed(after) });

/** In code points, as Hermes counts. */
export function sizeOf(entries: string[]): number {
  return Array.from(entries.join(SEPARATOR)).length;
}

function applied(operation: MemoryOperation, entries: string[], stored: string[]): string[] {
  if (operation.action === 'add') {
    const content = checked(operation.content);
    return entries.includes(content) ? entries : [...entries, content];
  }
  const wanted = withLf(operation.old_text).trim();
  // An entry that is part of another could otherwise never be named.
  const matches = entries.includes(wanted)
    ? [wanted]
    : entries.filter((entry) => wanted && entry.toWellFormed().includes(wanted));
  const { size } = new Set(matches);
  if (size !== 1)
    throw new MemoryRefusal(`old_text "${wanted}" must be in one entry, but is in ${size}.`, wellFormed(stored));

  const position = entries.findIndex((entry) => entry === matches[0]);
  const others = entries.filter((entry) => entry !== matches[0]);
  if (operation.action === 'remove') return others;
  const content = checked(operation.content);
  return others.includes(content) ? others : others.toSpliced(position, 0, content);
}

function checked(written: string): string {
  const content = withLf(written).trim();
  if (!content) throw new MemoryRefusal('An entry cannot be empty.');
  if (SEPARATOR_LINE.test(content)) throw new MemoryRefusal('A line of only § parts entries; add each by itself.');
  const threat = findThreat(content);
  if (threat) throw new MemoryRefusal(`The entry was refused, because it ${threat}.`);
  return content;
}
