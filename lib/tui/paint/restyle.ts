import type { Style } from './theme.js';
import type { Row, Span } from './row.js';

/** What the row says, without its indents and lines. */
export function wordsOf(row: Row): string {
  return row.reduce((all, [text, style]) => (style === 'guide' ? all : all + text), '');
}

/** Gives the style to a range of `wordsOf(row)`. */
export function restyle(row: Row, start: number, end: number, style: Style): Row {
  let offset = 0;
  return row.flatMap((span): Span[] => {
    const [text, own] = span;
    if (own === 'guide') return [span];
    const [from, to] = [Math.max(0, start - offset), Math.min(text.length, end - offset)];
    offset += text.length;
    if (from >= to) return [span];
    const parts: Span[] = [
      [text.slice(0, from), own],
      [text.slice(from, to), style],
      [text.slice(to), own],
    ];
    return parts.filter(([part]) => part !== '');
  });
}
