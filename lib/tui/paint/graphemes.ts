import stringWidth from 'fast-string-width';

const TAB_WIDTH = 4;
// Longer than any real grapheme. The segmenter's cost grows with the string that it is given.
const WINDOW = 32;
const MAX_REMEMBERED = 20_000;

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

/** Two cells, and never part of what precedes it. Such text is spared the segmenter, which is slow to start. */
function isWide(code: number): boolean {
  return (
    (code >= 0x4e00 && code <= 0x9fff) || // ideographs
    (code >= 0x3041 && code <= 0x3096) || // hiragana
    (code >= 0x30a1 && code <= 0x30ff) || // katakana
    (code >= 0x3000 && code <= 0x3029) || // their punctuation
    (code >= 0xff01 && code <= 0xff60) // full-width forms
  );
}

function segmentAt(text: string, index: number): Intl.SegmentData | undefined {
  segmenter ??= new Intl.Segmenter();
  return segmenter.segment(text).containing(index);
}

/** The segmenter and the table of widths take microseconds a call, and any script has few enough answers to keep. */
function remembering<Key, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value !== undefined) return value;
    if (known.size >= MAX_REMEMBERED) known.clear();
    known.set(key, (value = work(key)));
    return value;
  };
}

const firstLength = remembering((text: string) => segmentAt(text, 0)?.segment.length ?? 1);
const cellsOfGrapheme = remembering((grapheme: string) => (stringWidth(grapheme) > 1 ? 2 : 1));
/** Marks, joiners and the letters that make up a Korean syllable all join a copy of themselves. */
const standsAlone = remembering((code: number) => {
  return (code < 0xd800 || code > 0xdfff) && segmentAt(String.fromCharCode(code, code), 0)?.segment.length === 1;
});

function startsGrapheme(text: string, index: number): boolean {
  if (index >= text.length) return true;
  const code = text.charCodeAt(index);
  if (code < 0x300 || isPlain(code) || isWide(code)) return true;
  return standsAlone(code) && standsAlone(text.charCodeAt(index - 1));
}

/** Where the grapheme that starts at `index` ends. */
export function nextBoundary(text: string, index: number): number {
  let end = index + 1;
  while (end < index + WINDOW && !startsGrapheme(text, end)) end++;
  return end === index + 1 ? Math.min(text.length, end) : index + firstLength(text.slice(index, end));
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
    if (isWide(code)) return 2;
    if (code === 0x09) return TAB_WIDTH;
  }
  return cellsOfGrapheme(text.slice(start, end));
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
