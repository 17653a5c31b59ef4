// What an approval is about, other than a diff: the command with its uncovered parts marked, the text to type, the paths.
import { shortPath } from '../../../base/paths.js';
import type { ApprovalRequest } from '../../../protocol/shapes.js';
import { previousBoundary } from '../../paint/graphemes.js';
import { PART_LENGTH } from '../../paint/parts.js';
import type { Row, Span } from '../../paint/row.js';
import type { Style } from '../../paint/theme.js';
import { wrapRow } from '../../paint/wrap.js';
import { StyledText, type Found } from '../../views/styled-text.js';
import { oncePer, PROMPT, type Subject } from './content.js';
import { brokenAtOperators, type Range } from './operators.js';

// Tells a wrapped row from a new line, which in a shell is a new command.
export const CONTINUED: Span = ['↪ ', 'muted'];
export const BLANK: Span = ['  ', 'plain'];
const TYPED: Span = ['› ', 'muted'];
const MOST_UNNUMBERED_LINES = 3;
const [UNCOVERED, GRAVE] = [1, 2];

/** A line, or a part of a very long one. `start` is its offset in the text that it is from. */
interface Piece {
  text: string;
  start: number;
  /** From 1, and 0 for a part that goes on. */
  line: number;
  style: Style;
  gutter: Span;
  endsInEnter?: boolean;
}

export function lineRows(gutter: Span, line: Row, width: number): Row[] {
  return wrapRow(line, width - 2).map((row, index) => [index === 0 ? gutter : CONTINUED, ...row]);
}

function piecesOf(whole: string, style: Style, first = BLANK, later = BLANK): Piece[] {
  const pieces: Piece[] = [];
  let [start, line] = [0, 0];
  for (const text of whole.split('\n')) {
    line++;
    for (let from = 0, to; from === 0 || from < text.length; from = to || 1) {
      const limit = from + PART_LENGTH;
      to = limit >= text.length ? text.length : previousBoundary(text, previousBoundary(text, limit));
      const gutter = from > 0 ? CONTINUED : line === 1 ? first : later;
      pieces.push({ text: text.slice(from, to), start: start + from, line: from > 0 ? 0 : line, style, gutter });
    }
    start += text.length + 1;
  }
  return pieces;
}

function typedPieces(keys: string): Piece[] {
  const pieces = piecesOf(keys.replace(/\n$/, ''), 'strong', TYPED, TYPED);
  return pieces.map((piece) => ({ ...piece, endsInEnter: keys[piece.start + piece.text.length] === '\n' }));
}

function piecesIn({ action, command, process = '', tool, cwd, spans }: ApprovalRequest): Piece[] {
  switch (action) {
    case 'command':
      return piecesOf(command, spans.length > 0 ? 'plain' : 'strong', PROMPT);
    case 'input':
      return [...piecesOf(process, 'plain', PROMPT), ...typedPieces(command)];
    case 'external':
    case 'inspect':
      return [...piecesOf(tool, 'strong'), ...(command ? piecesOf(command, 'plain') : [])];
    case 'fetch':
    case 'publish':
    case 'remember':
      return piecesOf(command, 'strong');
    case 'read':
    case 'write': {
      const paths = command.split('\n').map((path) => (path === cwd ? path : shortPath(path, cwd)));
      return piecesOf(paths.join('\n'), 'strong');
    }
  }
}

/** How much each character of a command weighs. */
function weightsOf({ command, spans, reasons, destructive }: ApprovalRequest): Uint8Array {
  const weights = new Uint8Array(command.length);
  for (const span of spans) weights.fill(destructive && !reasons ? GRAVE : UNCOVERED, ...span);
  for (const { grave, span } of reasons ?? []) if (grave && span) weights.fill(GRAVE, ...span);
  return weights;
}

const sourceOf = oncePer((request: ApprovalRequest) => {
  const pieces = piecesIn(request);
  if (request.action !== 'command') return { pieces, digits: 0 };
  const lines = pieces.findLast(({ line }) => line > 0)?.line ?? 0;
  return { pieces, weights: weightsOf(request), digits: lines > MOST_UNNUMBERED_LINES ? String(lines).length : 0 };
});

function markWeights(text: StyledText, weights: Uint8Array): void {
  for (let start = 0, end = 0; start < weights.length; start = end) {
    while (weights[end] === weights[start]) end++;
    if (weights[start]) text.mark(start, end, weights[start] === GRAVE ? 'flaggedDanger' : 'flagged');
  }
}

/** `found.hit` is the block of the current match. */
export function textSubject(request: ApprovalRequest, width: number, found?: Found): Subject {
  const { pieces, weights, digits } = sourceOf(request);
  const room = width - (digits && digits + 1);

  function at(block: number): Row[] {
    const piece = pieces[block];
    if (!piece) return [];
    const { text, start, line, gutter } = piece;
    const styled = new StyledText(text, start, piece.style);
    const own = weights?.subarray(start, start + text.length);
    if (own) markWeights(styled, own);
    for (const { index, 0: match } of found ? text.matchAll(found.pattern) : [])
      styled.mark(index, index + match.length, block === found?.hit ? 'foundCurrent' : 'found');

    const ranges: Range[] = own ? brokenAtOperators(text, room - 2) : [[0, text.length]];
    const sign: Span = own?.includes(GRAVE) ? ['! ', 'danger'] : own?.includes(UNCOVERED) ? ['• ', 'warning'] : BLANK;
    const enter: Row = piece.endsInEnter ? [['↵', 'accent']] : [];
    const rows = ranges.flatMap((range, n) =>
      lineRows(n > 0 ? CONTINUED : digits && line ? sign : gutter, [...styled.row(...range), ...enter], room),
    );
    if (!digits) return rows;
    return rows.map((row, n) => [[`${String((n === 0 && line) || '').padStart(digits)} `, 'guide'], ...row]);
  }

  const known = new Map<number, Row[]>();
  const remembered = (block: number) => known.get(block) ?? known.set(block, at(block)).get(block) ?? [];
  return {
    feed: { length: pieces.length, at: remembered },
    textAt: (block) => pieces[block]?.text ?? '',
    drawnAt: (block) => block,
  };
}
