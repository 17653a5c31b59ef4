import stringWidth from 'fast-string-width';

const TAB_WIDTH = 4;
// Longer than any real grapheme. The segmenter's cost grows with the string that it is given.
const WINDOW = 32;

let segmenter: Intl.Segmenter | undefined;

/** One cell in every terminal, and never part of what precedes it. The screen's own symbols are all among these. */
export function isPlain(code: number): boolean {
  if (code < 0x300) return code >= 0x20 && (code < 0x7f || (code >= 0xa0 && code !== 0xad));
  return (
    (code >= 0x370 && code <= 0x482) || // Greek and Cyrillic
    (code >= 0x2010 && code <= 0x2027) || // punctuation
    (code >= 0x2190 && code <= 0x22ff) || // arrows and mathematics
    (code >= 0x2500 && code <= 0x25fc) || // boxes and shapes
    (code >= 0x2800 && code <= 0x28ff) || // Braille
    code === 0x203a ||
    code === 0x2713 ||
    code === 0x2717
  );
}

function isIdeograph(code: number): boolean {
  return code >= 0x4e00 && code <= 0x9fff;
}

function startsGrapheme(text: string, index: number): boolean {
  if (index >= text.length) return true;
  const code = text.charCodeAt(index);
  return code < 0x300 || isPlain(code) || isIdeograph(code);
}

function segmentAt(text: string, index: number): Intl.SegmentData | undefined {
  segmenter ??= new Intl.Segmenter();
  return segmenter.segment(text).containing(index);
}

/** Where the grapheme that starts at `index` ends. */
export function nextBoundary(text: string, index: number): number {
  if (startsGrapheme(text, index + 1)) return Math.min(text.length, index + 1);
  return index + (segmentAt(text.slice(index, index + WINDOW), 0)?.segment.length ?? 1);
}

/** Where the grapheme that ends at `index` starts. */
export function previousBoundary(text: string, index: number): number {
  if (index <= 1 || startsGrapheme(text, index - 1)) return Math.max(0, index - 1);
  const start = Math.max(0, index - WINDOW * 8);
  return start + (segmentAt(text.slice(start, index), index - start - 1)?.index ?? 0);
}

/** Cells taken by the grapheme `text[start..end]`. Nothing takes none, so nothing can hide. */
export function cellsOf(text: string, start: number, end: number): number {
  if (end - start === 1) {
    const code = text.charCodeAt(start);
    if (isPlain(code)) return 1;
    if (isIdeograph(code)) return 2;
    if (code === 0x09) return TAB_WIDTH;
  }
  return stringWidth(text.slice(start, end)) > 1 ? 2 : 1;
}

export function widthOf(text: string): number {
  return fit(text, Infinity).width;
}

/** The longest start of `text` that takes at most `limit` cells. */
export function fit(text: string, limit: number): { length: number; width: number } {
  let length = 0;
  let width = 0;
  while (length < text.length) {
    const end = nextBoundary(text, length);
    const cells = cellsOf(text, length, end);
    if (width + cells > limit) break;
    width += cells;
    length = end;
  }
  return { length, width };
}
