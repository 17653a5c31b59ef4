// Edits are worked out in memory first, so that they can be shown whole and applied whole.
import { lstat } from 'node:fs/promises';
import { type Encoding, decodeText, encodeText } from '../../../base/decode.js';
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
  format: { encoding: Encoding; hasBom: boolean; mode?: number; endsLinesWithCr?: boolean };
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
      file = plannedFile(path, await takeSnapshot(path));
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
      const text = file.format.hasBom ? file.text?.replace(/^\uFEFF/, '') : file.text;
      return { ...file, text, bytes: text === undefined ? undefined : encode(text, file.format) };
    })
    .filter(({ before, text }) => text !== before?.text);
}

function encode(text: string, format: PlannedFile['format']): Buffer {
  return encodeText({ ...format, text: format.endsLinesWithCr ? text.replace(/(?<!\r)\n/g, '\r') : text });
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

function plannedFile(path: string, snapshot: Snapshot | undefined): PlannedFile {
  if (!snapshot) {
    return { path, names: [], before: undefined, text: undefined, format: { encoding: 'utf-8', hasBom: false } };
  }
  if (isBinary(snapshot.bytes)) throw new Error(`${path} is a binary file. Change or remove it in the terminal.`);
  const { text: stored, ...encoding } = decodeText(snapshot.bytes);
  const format = { ...encoding, mode: snapshot.mode, endsLinesWithCr: endsLinesWithCr(stored) };
  const text = format.endsLinesWithCr ? stored.replaceAll('\r', '\n') : stored;
  return { path, names: [], before: { ...snapshot, text }, text, format };
}
