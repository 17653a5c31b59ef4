// ripgrep shows the start of a long line, which says nothing of a match further on.
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { head, withWholeEnd, withWholeStart } from '../../../base/clip.js';

const COMPARED = 16;
const UTF8_BOM_BYTES = 3;

export interface LongLine {
  /** As far as ripgrep has shown it. */
  start: string;
  /** In bytes: of the line in its file, and of the match in its line. */
  offset: number;
  column: number;
}

/** Undefined if the start shows the match, or if the file is not what ripgrep counted in, as with UTF-16. */
export function aroundMatch(path: string, { start, offset, column }: LongLine): string | undefined {
  const lead = Math.floor(start.length / 4);
  if (column < Buffer.byteLength(start) - lead) return undefined;
  let file: number | undefined;
  try {
    const opened = (file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW));
    const read = (position: number, length: number) => {
      const buffer = Buffer.alloc(length);
      return buffer.toString('utf8', 0, readSync(opened, buffer, 0, length, position));
    };
    const opening = head(start, COMPARED);
    const line = [offset, offset + UTF8_BOM_BYTES].find((at) => read(at, 4 * COMPARED).startsWith(opening));
    if (line === undefined) return undefined;
    const before = withWholeStart(read(line + column - lead, lead).replace(/^\ufffd+/, ''));
    const [rest = '', ...later] = read(line + column, 2 * lead).split(/\r?\n/);
    const isEnd = later.length > 0 || Buffer.byteLength(rest) < 2 * lead;
    const after = isEnd ? rest : `${withWholeEnd(rest.replace(/\ufffd+$/, ''))} [... omitted end of long line]`;
    return `[… ${column - Buffer.byteLength(before)} bytes omitted …] ${before}${after}`;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
