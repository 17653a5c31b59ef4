// Turndown holds a whole DOM, and takes time by the square of an element's children, so a large page reaches it in pieces.
import { Parser } from 'htmlparser2';

const PIECE_LENGTH = 30_000;
// A page without any of the blocks below is cut between any two elements.
const LONGEST_PIECE = 4 * PIECE_LENGTH;
const BLOCK = /^(p|div|tr|li|dt|h\d|pre|table|ul|ol|dl|section|article|blockquote|br|hr)$/;

interface OpenElement {
  startTag: string;
  /** In an ordered list, the number of the next item. */
  next?: number;
}

/** Each piece opens again the elements that it lies in, so that it is still hidden, a table or the main part. */
export function inPieces(html: string, onPiece: (piece: string) => void): void {
  if (html.length <= LONGEST_PIECE) return onPiece(html);
  const open: OpenElement[] = [];
  let reopening = '';
  let from = 0;
  const parser: Parser = new Parser({
    onopentag(name, { start }, isImplied) {
      const at = parser.startIndex;
      // The second term keeps a deeply nested page from being mostly repeated tags.
      const enough = (BLOCK.test(name) ? PIECE_LENGTH : LONGEST_PIECE) + reopening.length;
      if (!isImplied && at - from > enough) {
        onPiece(reopening + html.slice(from, at));
        reopening = open.map(reopen).join('');
        from = at;
      }
      const parent = open.at(-1);
      if (name === 'li' && parent?.next !== undefined) parent.next++;
      const startTag = isImplied ? '' : html.slice(at, parser.endIndex + 1);
      open.push({ startTag, next: name === 'ol' ? Number(start ?? 1) : undefined });
    },
    onclosetag: () => void open.pop(),
  });
  parser.end(html);
  onPiece(reopening + html.slice(from));
}

// Of two attributes with one name, the first counts.
const reopen = ({ startTag, next }: OpenElement) =>
  next === undefined ? startTag : startTag.replace(/^<ol/i, `<ol start="${next}"`);
