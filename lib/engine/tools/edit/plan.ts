// Edits are worked out in memory first, so that they can be shown whole and applied whole.
import { describeUnseen, type Knowledge } from '../../workspace/seen-files.js';
import { masksIn } from '../../../base/secrets/masks.js';
import { messageOf } from '../../../base/errors.js';
import { type EditableText, editableText, encodeEdited, hasKeptBytes, NO_TEXT } from '../../../base/editable-text.js';
import { decodeText, type Encoding } from '../../../base/decode.js';
import type { ToolContext } from '../../agent/toolbox/tool.js';
import { isBinary, LARGEST_EDITED_MB } from '../files/open.js';
import { absolutePath, resolvePath } from '../files/paths.js';
import { endsLinesWithCr } from './line-endings.js';
import { withoutMarks } from './marks.js';

export interface Snapshot {
  bytes: Buffer;
  mode: number;
}

export interface PlannedFile {
  /** Links resolved. */
  readonly path: string;
  /** Each way in which the model named it. */
  readonly names: string[];
  readonly before: (Snapshot & { text: string; knowledge: Knowledge }) | undefined;
  /** Undefined: there is to be no file. */
  text: string | undefined;
  /** How much of `text` the model knows. */
  knowledge: Knowledge;
  /** `text` is the old one with parts changed, so others may change other parts meanwhile. */
  isPatched: boolean;
  /** The path that its content, owner and attributes come from. */
  movedFrom?: string;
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

  constructor(readonly context: ToolContext) {}

  /** The file as planned so far. Assign to its `text` to change parts of it. */
  async open(name: string): Promise<PlannedFile> {
    const path = await resolvePath(name, this.context);
    let file = this.files.find((known) => known.path === path);
    if (!file) {
      file = await this.load(path);
      this.files.push(file);
    }
    file.names.push(name);
    return file;
  }

  /** Turns the masks in the model's text back into the secrets that this file holds. */
  async unmask({ path, text }: PlannedFile, written: string): Promise<string> {
    return text && masksIn(written).length > 0 ? (await this.context.secrets()).restore(written, path, text) : written;
  }

  /** Replaces all of it, which takes having seen all of it. */
  rewrite(file: PlannedFile, text: string): void {
    if (text === file.text) return;
    const { knowledge = 'whole' } = file.before ?? {};
    if (knowledge !== 'whole') {
      // A mark in the text is the better explanation.
      this.withoutMarks(file, text);
      throw new FileProblem(file.path, describeUnseen(file.path, knowledge));
    }
    Object.assign(file, { text, knowledge, isPatched: false });
  }

  /** Having seen some of this version will do: nobody reads a long file to its end in order to delete it. */
  async delete(file: PlannedFile, name: string): Promise<void> {
    await this.remove(file, name);
    const { knowledge } = file;
    if (knowledge !== 'whole' && knowledge !== 'part')
      throw new FileProblem(file.path, describeUnseen(file.path, knowledge));
  }

  /** The content goes along as it is now, so it need not have been seen. */
  async move(file: PlannedFile, name: string, destination: PlannedFile): Promise<void> {
    const { text, format, knowledge, movedFrom = file.path } = file;
    Object.assign(destination, { text, format, knowledge, movedFrom, isPatched: false });
    this.hasMove = true;
    await this.remove(file, name);
  }

  /** What would change on disk. */
  changes(): FileChange[] {
    return toChanges(this.files.map((file) => ({ ...file, text: file.text && this.withoutMarks(file, file.text) })));
  }

  private withoutMarks({ path, format }: PlannedFile, after: string): string {
    try {
      return withoutMarks({ path, before: textOf(format), after, seenFiles: this.context.seenFiles });
    } catch (error) {
      throw new FileProblem(path, `Nothing was changed in ${path}. ${messageOf(error)}`);
    }
  }

  private async remove(file: PlannedFile, name: string): Promise<void> {
    const entry = await this.context.workspace.files.entryAt(await absolutePath(name, this.context));
    if (entry === 'link') throw new Error(`${name} is a symbolic link. Remove or move it in the terminal.`);
    Object.assign(file, { text: undefined, isPatched: false });
  }

  private async load(path: string): Promise<PlannedFile> {
    const snapshot = await takeSnapshot(path, this.context);
    if (!snapshot) {
      const format = { original: NO_TEXT };
      return { path, names: [], before: undefined, text: undefined, knowledge: 'whole', isPatched: false, format };
    }
    const { seenFiles } = this.context;
    const seen = seenFiles.latest(path);
    const named = seen?.encoding && (await (await import('../../../base/encodings.js')).encodingNamed(seen.encoding));
    const format = { ...formatOf(path, snapshot, named || undefined), isUnread: !seen };
    const text = textOf(format);
    const knowledge = seenFiles.knowledgeOf(path, snapshot.bytes);
    return { path, names: [], before: { ...snapshot, text, knowledge }, text, knowledge, isPatched: true, format };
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

async function takeSnapshot(path: string, { workspace, signal }: ToolContext): Promise<Snapshot | undefined> {
  const opened = await workspace.files.open(path, signal);
  if (!opened) return undefined;
  try {
    if (opened.size > LARGEST_EDITED_MB * 1024 * 1024) {
      throw new Error(`${path} is over ${LARGEST_EDITED_MB} MB, too large for this tool. Change it in the terminal.`);
    }
    return { bytes: await opened.readAll(), mode: opened.mode };
  } finally {
    await opened.close();
  }
}

export function formatOf(path: string, { bytes, mode }: Snapshot, named?: Encoding): PlannedFile['format'] {
  if (isBinary(decodeText(bytes, named).text))
    throw new Error(`${path} is a binary file. Change or remove it in the terminal.`);
  const original = editableText(bytes, named);
  return { original, mode, endsLinesWithCr: endsLinesWithCr(original.text) };
}

/** As it is edited. */
export function textOf({ original, endsLinesWithCr }: PlannedFile['format']): string {
  return endsLinesWithCr ? original.text.replaceAll('\r', '\n') : original.text;
}
