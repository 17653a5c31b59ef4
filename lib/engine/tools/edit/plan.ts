// Edits are worked out in memory first, so that they can be shown whole and applied whole.
import { lstat } from 'node:fs/promises';
import type { SeenFile } from '../../workspace/seen-files.js';
import { messageOf } from '../../../base/errors.js';
import { type EditableText, editableText, encodeEdited, hasKeptBytes, NO_TEXT } from '../../../base/editable-text.js';
import { decodeText } from '../../../base/decode.js';
import type { ToolContext } from '../../agent/toolbox/tool.js';
import { isBinary, openRegularFile } from '../files/open.js';
import { absolutePath, resolvePath } from '../files/paths.js';
import { endsLinesWithCr } from './line-endings.js';

const LARGEST_MB = 16;

export interface Snapshot {
  bytes: Buffer;
  mode: number;
}

export interface PlannedFile {
  /** Links resolved. */
  readonly path: string;
  /** Each way in which the model named it. */
  readonly names: string[];
  readonly before: (Snapshot & { text: string }) | undefined;
  /** Undefined: there is to be no file. */
  text: string | undefined;
  /** How it is written. `isUnread`: nothing says that the encoding is the right one. */
  format: { original: EditableText; mode?: number; endsLinesWithCr?: boolean; isUnread?: boolean };
}

export interface FileChange extends Readonly<PlannedFile> {
  readonly bytes: Buffer | undefined;
}

/** A failure whose message tells something of a file's content. */
export class FileProblem extends Error {
  constructor(
    readonly path: string,
    message: string,
  ) {
    super(message);
  }
}

export class EditPlan {
  /** For the model, after the edit. */
  readonly notes: string[] = [];
  readonly files: PlannedFile[] = [];
  hasMove = false;

  constructor(private readonly context: ToolContext) {}

  /** The file as planned so far. Assign to its `text` to change it. */
  async open(name: string): Promise<PlannedFile> {
    const path = await resolvePath(name, this.context);
    let file = this.files.find((known) => known.path === path);
    if (!file) {
      file = plannedFile(path, await takeSnapshot(path), this.context.seenFiles.get(path));
      this.files.push(file);
    }
    file.names.push(name);
    return file;
  }

  async remove(file: PlannedFile, name: string): Promise<void> {
    const entry = await lstat(absolutePath(name, this.context)).catch(() => undefined);
    if (entry?.isSymbolicLink()) throw new Error(`${name} is a symbolic link. Remove or move it in the terminal.`);
    file.text = undefined;
  }
}

export function toChanges(files: PlannedFile[]): FileChange[] {
  return files
    .map((file) => {
      const text = file.format.original.hasBom ? file.text?.replace(/^\uFEFF/, '') : file.text;
      return { ...file, text, bytes: text === undefined ? undefined : encode(text, file) };
    })
    .filter(({ before, text }) => text !== before?.text);
}

function encode(text: string, { path, format }: PlannedFile): Buffer {
  const { original, isUnread } = format;
  const beyondAscii = (some: string) => some.replace(/[\x00-\x7f\p{Cs}]+/gu, '');
  if (isUnread && hasKeptBytes(text) && beyondAscii(text) !== beyondAscii(original.text)) {
    throw new FileProblem(
      path,
      `Nothing was changed. ${path} may be in another encoding than this text. Read it first.`,
    );
  }
  try {
    return encodeEdited(original, format.endsLinesWithCr ? text.replace(/(?<!\r)\n/g, '\r') : text);
  } catch (error) {
    throw new FileProblem(path, `Nothing was changed in ${path}. ${messageOf(error)}`);
  }
}

export async function takeSnapshot(path: string): Promise<Snapshot | undefined> {
  const opened = await openRegularFile(path);
  if (!opened) return undefined;
  try {
    if (opened.stats.size > LARGEST_MB * 1024 * 1024) {
      throw new Error(`${path} is over ${LARGEST_MB} MB, too large for this tool. Change it in the terminal.`);
    }
    return { bytes: await opened.file.readFile(), mode: opened.stats.mode & 0o7777 };
  } finally {
    await opened.file.close();
  }
}

function plannedFile(path: string, snapshot: Snapshot | undefined, seen: SeenFile | undefined): PlannedFile {
  if (!snapshot) return { path, names: [], before: undefined, text: undefined, format: { original: NO_TEXT } };
  if (isBinary(decodeText(snapshot.bytes, seen?.encoding).text))
    throw new Error(`${path} is a binary file. Change or remove it in the terminal.`);
  const original = editableText(snapshot.bytes, seen?.encoding);
  const format = { original, mode: snapshot.mode, endsLinesWithCr: endsLinesWithCr(original.text), isUnread: !seen };
  const text = format.endsLinesWithCr ? original.text.replaceAll('\r', '\n') : original.text;
  return { path, names: [], before: { ...snapshot, text }, text, format };
}
