// Splits Markdown into pieces of bounded size, a line at a time and without looking back further than one line.
// That is all the work that text gets until it comes into view.

/** Where a line's own text lies in the source, without the marks of its quotes and lists. */
export type Range = readonly [start: number, end: number];

export interface Piece {
  kind: 'text' | 'verbatim' | 'heading' | 'rule' | 'code' | 'table';
  lines: readonly Range[];
  /** What stands before the first row, and before the others: bullets, indents and the bars of quotes. */
  lead: string;
  hang: string;
  /** What an empty row above it holds. Undefined for no such row. */
  gap?: string;
  level?: number;
  language?: string;
  /** The first piece of the block, when this is a later one. */
  head?: Piece;
  /** The block goes on in the next piece: on a new line, or in the middle of this one. */
  goesOn?: 'next-line' | 'same-line';
}

interface Container {
  hang: string;
  /** For a list item: the indents of its mark and of its text. */
  item?: { markAt: number; textAt: number };
}

/** Never changed, so that a line still being written can be tried and forgotten. */
export interface Scan {
  containers: readonly Container[];
  open?: Piece;
  fence?: { mark: string; indent: number };
  /** The last line, which a row of dashes would make the head of a table. */
  previous?: string;
  wantsGap?: boolean;
  hasBegun?: boolean;
}

export const START: Scan = { containers: [] };
export const MAX_CHARACTERS = 4000;
const MAX_LINES = { text: 40, verbatim: 40, heading: 1, rule: 1, code: 120, table: 40 };
// Code is highlighted piece by piece, so from here on it is cut where a comment or string is unlikely to be open.
const ENOUGH_CODE_LINES = 30;
const MAX_DEPTH = 8;
const BULLETS = '•◦▪';

// Most lines can be told by their first character to open no block.
const MAY_OPEN = /^[ \t]*[-*+_>#`~=\d]/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^([ \t]*)([-*+]|\d{1,9}[.)])( {1,4}(?! )|[ \t])(\[[ xX]\] )?/;
const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,}) *([^\s{]*)/;
const HEADING = /^ {0,3}(#{1,6})[ \t]+/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const UNDERLINE = /^={3,} *$/;
const DASHES = /^:?-+:?$/;

export function cellsOfLine(line: string): string[] {
  const cells = line.trim().split(/(?<!\\)\|/);
  if (cells[0] === '') cells.shift();
  if (cells.at(-1) === '') cells.pop();
  return cells.map((cell) => cell.trim().replaceAll('\\|', '|'));
}

function isTableRule(line: string, header: string): boolean {
  if (!line.includes('-') || !line.includes('|') || !header.includes('|')) return false;
  const cells = cellsOfLine(line);
  return cells.length > 0 && cells.every((cell) => DASHES.test(cell)) && cells.length === cellsOfLine(header).length;
}

function indentOf(line: string): number {
  let length = 0;
  while (line[length] === ' ') length++;
  return length;
}

function hangOf(containers: readonly Container[]): string {
  return containers.reduce((all, { hang }) => all + hang, '');
}

/** The containers that the line stays in, and the rest of it. */
function stayIn(containers: readonly Container[], line: string): { kept: readonly Container[]; rest: string } {
  let rest = line;
  for (let depth = 0; depth < containers.length; depth++) {
    const item = containers[depth]?.item;
    const indent = indentOf(rest);
    let taken: number | undefined;
    if (!item) taken = QUOTE.exec(rest)?.[0].length;
    else if (rest[0] === '\t') taken = 1;
    // Two spaces nest under any mark, as writers expect.
    else if (indent >= item.markAt + 2 || indent === rest.length) taken = Math.min(indent, item.textAt);
    if (taken === undefined) return { kept: containers.slice(0, depth), rest };
    rest = rest.slice(taken);
  }
  return { kept: containers, rest };
}

/** The containers that the line opens too. */
function enter(kept: readonly Container[], line: string) {
  let containers = kept;
  let rest = line;
  let lead = hangOf(kept);
  while (containers.length < MAX_DEPTH && MAY_OPEN.test(rest) && !RULE.test(rest)) {
    const found = QUOTE.exec(rest) ?? ITEM.exec(rest);
    if (!found) break;
    const { 0: taken, 1: indent = '', 2: mark, 3: space = '', 4: task } = found;
    let shown = '┃ ';
    if (mark) {
      const depth = containers.filter(({ item }) => item).length;
      const box = task ? `[${task[1] === ' ' ? ' ' : '✓'}] ` : '';
      shown = mark.length > 1 ? `${mark} ${box}` : box || `${BULLETS[depth % BULLETS.length]} `;
      const item = { markAt: indent.length, textAt: indent.length + mark.length + space.length };
      containers = [...containers, { hang: ' '.repeat(shown.length), item }];
    } else {
      containers = [...containers, { hang: shown }];
    }
    lead += shown;
    rest = rest.slice(taken.length);
  }
  return { containers, rest, lead };
}

function extended(open: Piece, range: Range, done: Piece[], isGoodPlaceToCut = false): Piece {
  const { kind, lines, hang, level, language, goesOn } = open;
  const size = range[1] - (lines[0] ?? range)[0];
  const isFull = lines.length >= MAX_LINES[kind] || size > MAX_CHARACTERS || isGoodPlaceToCut;
  if (!goesOn && !isFull) return { ...open, lines: [...lines, range] };
  const closed: Piece = { ...open, goesOn: goesOn ?? 'next-line' };
  done.push(closed);
  return { kind, lines: [range], lead: hang, hang, level, language, head: open.head ?? closed };
}

function inFence(scan: Scan, open: Piece, rest: string, end: number, done: Piece[]): Scan {
  const { mark = '', indent = 0 } = scan.fence ?? {};
  const bare = rest.trim();
  if (bare.startsWith(mark) && /^(?:`+|~+)$/.test(bare) && indentOf(rest) < indent + 4) {
    done.push(open);
    return { containers: scan.containers, hasBegun: true };
  }
  const code = rest.slice(Math.min(indent, indentOf(rest)));
  const startsAfresh = open.lines.length >= ENOUGH_CODE_LINES && scan.previous === '' && /^\S/.test(code);
  return { ...scan, open: extended(open, [end - code.length, end], done, startsAfresh), previous: bare };
}

/** Takes in the line that ends at `end` of the source. Pieces that it completes go to `done`. */
export function scanLine(scan: Scan, line: string, end: number, done: Piece[]): Scan {
  const { open, previous = '' } = scan;
  const rangeOf = (text: string): Range => [end - text.length, end];
  // A rule shows no text, so what follows it starts afresh.
  if (open?.goesOn && open.kind !== 'rule')
    return { ...scan, open: extended(open, rangeOf(line), done), previous: undefined };

  const stayed = stayIn(scan.containers, line);
  const staysInAll = stayed.kept.length === scan.containers.length;
  if (open && scan.fence && staysInAll) return inFence(scan, open, stayed.rest, end, done);

  const { containers, rest, lead } = enter(stayed.kept, stayed.rest);
  const opensContainer = containers.length > stayed.kept.length;
  if (rest.trim() === '' && !(opensContainer && containers.at(-1)?.item)) {
    if (open) done.push(open);
    return { containers: stayed.kept, hasBegun: scan.hasBegun, wantsGap: scan.hasBegun };
  }

  const hang = hangOf(containers);
  function begin(piece: Pick<Piece, 'kind' | 'lines' | 'level' | 'language'>, fence?: Scan['fence']): Scan {
    if (open) done.push(open);
    const gap = scan.wantsGap ? hangOf(stayed.kept) : undefined;
    return { containers, open: { lead, hang, gap, ...piece }, fence, previous: rest, hasBegun: true };
  }

  if (MAY_OPEN.test(rest)) {
    const [, indent = '', mark, language] = FENCE.exec(rest) ?? [];
    if (mark) return begin({ kind: 'code', lines: [], language }, { mark, indent: indent.length });
    const [opening, hashes] = HEADING.exec(rest) ?? [];
    if (opening) return begin({ kind: 'heading', lines: [rangeOf(rest.slice(opening.length))], level: hashes?.length });
    if (RULE.test(rest)) return begin({ kind: 'rule', lines: [] });
  }

  const above = staysInAll && !opensContainer ? open : undefined;
  if (above?.kind === 'text' && UNDERLINE.test(rest)) return { ...scan, open: { ...above, kind: 'heading', level: 1 } };
  if (above?.kind === 'text' && isTableRule(rest, previous)) {
    const before = above.lines.slice(0, -1);
    if (before.length > 0) done.push({ ...above, lines: before });
    const place = before.length > 0 ? { lead: hang, hang } : { lead: above.lead, hang, gap: above.gap };
    return { ...scan, open: { ...place, kind: 'table', lines: [...above.lines.slice(-1), rangeOf(rest)] } };
  }
  const isIndented = /^(?: {4}|\t)/.test(rest);
  const joins = above && { text: true, table: rest.includes('|'), verbatim: isIndented }[above.kind as string];
  if (joins) return { ...scan, open: extended(above, rangeOf(rest), done), previous: rest };
  return begin({ kind: isIndented ? 'verbatim' : 'text', lines: [rangeOf(rest)] });
}
