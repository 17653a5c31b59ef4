// Text to be judged, with a style for each character. Styles go by offsets into the raw text, which is revealed last.
import { reveal } from '../../base/sanitize.js';
import { nextBoundary } from '../paint/graphemes.js';
import type { Row, Span } from '../paint/row.js';
import type { Style } from '../paint/theme.js';

/** What a search marks. `hit` is the offset of the current match in the whole text. */
export interface Found {
  /** With the `g` flag. */
  pattern: RegExp;
  hit?: number;
}

export class StyledText {
  private readonly styles: Style[];
  private readonly spelled: (string | undefined)[] = [];

  /** `offset` is where the text stands in the whole. */
  constructor(
    readonly text: string,
    private readonly offset: number,
    style: Style,
  ) {
    this.styles = Array<Style>(text.length).fill(style);
  }

  /** Takes the styles of a row that holds the same text. */
  colour(row: Row, styleOf: (style: Style) => Style = (style) => style): void {
    let start = 0;
    for (const [{ length }, style] of row) this.styles.fill(styleOf(style), start, (start += length));
  }

  mark(start: number, end: number, style: Style): void {
    this.styles.fill(style, Math.max(0, start), Math.max(0, end));
  }

  /** Each mark is as wide as what it stands for. */
  showWhiteSpace(start: number, end: number): void {
    for (let index = Math.max(0, start); index < Math.min(end, this.text.length); index++) {
      if (this.text[index] === ' ') this.spelled[index] = '·';
      if (this.text[index] === '\t') this.spelled[index] = '→   ';
    }
  }

  markMatches(found: Found | undefined): void {
    if (!found) return;
    for (const { index, 0: match } of this.text.matchAll(found.pattern)) {
      this.mark(index, index + match.length, this.offset + index === found.hit ? 'foundCurrent' : 'flagged');
    }
  }

  /** A style never changes within a grapheme, whose parts would each take a cell. */
  row(start = 0, end = this.text.length): Row {
    const { text, styles, spelled } = this;
    const spans: Span[] = [];
    for (let index = start; index < end;) {
      const style = styles[index] ?? 'plain';
      let part = '';
      for (let next; index < end && styles[index] === style; index = next) {
        next = nextBoundary(text, index);
        part += (spelled[index] ?? text.charAt(index)) + text.slice(index + 1, next);
      }
      spans.push([/[^ -~]/.test(part) ? reveal(part) : part, style]);
    }
    return spans;
  }
}
