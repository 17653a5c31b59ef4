// Output that is too long for the model is cut between lines, and kept in a file that it can read.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withWholeEnd, withWholeStart } from '../../base/clip.js';
import { characterStart, HEAD_SHARE } from './output.js';

/** Of one command: all of it, or else its two ends. The filter for secrets takes many times this much memory. */
export const SAVED_BYTES = { whole: 1_000_000, ends: 200_000 };
export const MOST_SAVED = 50;
const NEWLINE = 10;

export class SavedOutputs {
  /** Missing until one is saved. */
  folder: string | undefined;
  private count = 0;

  constructor(private readonly parent: () => string) {}

  /** `text` must have passed the filter for secrets, since any sandboxed command can read it. Returns the path. */
  save(text: string): string {
    const folder = this.ensureFolder();
    const path = join(folder, `${++this.count}.txt`);
    writeFileSync(path, text, { mode: 0o600 });
    rmSync(join(folder, `${this.count - MOST_SAVED}.txt`), { force: true });
    return path;
  }

  ensureFolder(): string {
    this.folder ??= join(this.parent(), 'output');
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return this.folder;
  }
}

/** Its first and last lines within `maxBytes`. A line that would take most of an end's room is itself cut. */
export function cutBetweenLines(text: string, maxBytes: number, whereKept = ''): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const bytes = Buffer.from(text);
  const headRoom = Math.floor(maxBytes * HEAD_SHARE);
  const tailRoom = maxBytes - headRoom;
  const headLine = bytes.lastIndexOf(NEWLINE, headRoom);
  const tailLine = bytes.indexOf(NEWLINE, bytes.length - tailRoom - 1) + 1;
  const first =
    headLine >= headRoom / 2
      ? bytes.toString('utf8', 0, headLine)
      : withWholeEnd(bytes.toString('utf8', 0, characterStart(bytes, headRoom, -1)));
  const last =
    tailLine > 0 && bytes.length - tailLine >= tailRoom / 2
      ? bytes.toString('utf8', tailLine)
      : withWholeStart(bytes.toString('utf8', characterStart(bytes, bytes.length - tailRoom, 1)));
  const [from, to] = [first.length + 1, text.length - last.length - 1].map((offset) => lineAt(text, offset));
  return `${first}\n[… lines ${from} to ${to} omitted${whereKept} …]\n${last}`;
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}
