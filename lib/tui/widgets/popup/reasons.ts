// Why a request asks. The grave reasons stay in view, each with its file or its line of the command.
import { basename } from 'node:path';
import { countOf, grouped } from '../../../base/amounts.js';
import { clipEnd } from '../../../base/clip.js';
import { shortPath } from '../../../base/paths.js';
import { reveal } from '../../../base/sanitize.js';
import type { ApprovalRequest, Reason } from '../../../protocol/shapes.js';
import { clipRow, rowWidth, type Row, type Span } from '../../paint/row.js';
import { wrapRow } from '../../paint/wrap.js';
import type { Feed } from '../../views/feed.js';
import { oncePer } from './content.js';

const MOST_LINES_NAMED = 8;
const [SHORTEST_PART, LONGEST_PART] = [16, 40];
const SHARE_OF_MILD = 2 / 3;

/** One reason, with the parts of the command that it holds for. */
interface Told {
  text: string;
  isGrave: boolean;
  lines: number[];
  part?: string | undefined;
}

/** An older engine gives only the description. */
function reasonsIn({ reasons, description, destructive }: ApprovalRequest): Reason[] {
  return reasons ?? description.split('\n').flatMap((text) => (text ? { text, grave: destructive } : []));
}

function lineFinder(text: string): (offset: number) => number {
  const ends = Array.from(text.trimEnd().matchAll(/\n/g), ({ index }) => index);
  return (offset) => {
    let low = 0;
    for (let high = ends.length; low < high;) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return ends.length > 0 ? low + 1 : 0;
  };
}

const toldIn = oncePer((request: ApprovalRequest): { grave: Told[]; mild: Told[] } => {
  const { command, cwd, action } = request;
  const lineAt = action === 'command' ? lineFinder(command) : () => 0;
  const all = new Map<string, Told>();
  for (const { text: words, grave = false, span, path } of reasonsIn(request)) {
    const text = path && !words.includes(basename(path)) ? `${shortPath(path, cwd)}: ${words}` : words;
    const line = span ? lineAt(span[0]) : 0;
    const source = span && grave && span[1] - span[0] < command.trim().length ? command.slice(...span) : '';
    const part = text.includes(source) ? undefined : clipEnd(source, LONGEST_PART);
    // Within one line, only the part itself says where.
    const key = line ? text : `${text} ${part}`;
    const told = all.get(key) ?? { text, isGrave: grave, lines: [], part };
    if (line && told.lines.at(-1) !== line) told.lines.push(line);
    if (told.part !== part) told.part = undefined;
    all.set(key, told);
  }
  const told = [...all.values()];
  return { grave: told.filter(({ isGrave }) => isGrave), mild: told.filter(({ isGrave }) => !isGrave) };
});

function placeOf(lines: number[]): string {
  if (lines.length === 0) return '';
  const more = lines.length > MOST_LINES_NAMED ? ` and ${grouped(lines.length - MOST_LINES_NAMED)} more` : '';
  return `${lines.length > 1 ? 'Lines' : 'Line'} ${lines.slice(0, MOST_LINES_NAMED).join(', ')}${more}: `;
}

const shown = (raw: string) => reveal(raw).replaceAll('\n', '↵');

/** A line for each, the grave ones first. */
export function reasonsInWords(request: ApprovalRequest): { words: string; isGrave: boolean }[] {
  const { grave, mild } = toldIn(request);
  return [...grave, ...mild].map(({ text, isGrave, lines, part }) => ({
    words: shown(`${placeOf(lines)}${text}${part ? ` (${part})` : ''}`),
    isGrave,
  }));
}

function toldRows({ text, isGrave, lines, part }: Told, width: number): Row[] {
  const mark: Span = isGrave ? ['! ', 'danger'] : ['• ', 'warning'];
  const line: Row = [
    [placeOf(lines), isGrave ? 'danger' : 'muted'],
    [shown(text), isGrave ? 'bad' : 'plain'],
  ];
  const quote: Row = part ? [[`  ${shown(part)}`, 'strong']] : [];
  // With a line number the part is only a help, and not worth a row.
  const rows = wrapRow(lines.length > 0 ? line : [...line, ...quote], width - 2);
  const last = rows.at(-1) ?? [];
  if (lines.length > 0 && rowWidth(last) + SHORTEST_PART < width)
    rows[rows.length - 1] = clipRow([...last, ...quote], width - 2);
  return rows.map((row, n) => [n === 0 ? mark : ['  ', 'plain'], ...row]);
}

function feedOf(told: Told[], width: number): Feed {
  return { length: told.length, at: (index) => (told[index] ? toldRows(told[index], width) : []) };
}

/** A block for each. */
export function graveReasons(request: ApprovalRequest, width: number): Feed {
  return feedOf(toldIn(request).grave, width);
}

/** As many of the first as fit whole. */
function fitting(told: Told[], width: number, limit: number): { rows: Row[]; count: number } {
  const rows: Row[] = [];
  let count = 0;
  for (const one of told) {
    const own = toldRows(one, width);
    if (rows.length + own.length > limit) break;
    rows.push(...own);
    count++;
  }
  return { rows, count };
}

/** `pinned` has at most `limit` rows, and `rest` follows the request. `firstUnread` counts among the grave reasons. */
export function placeReasons(
  request: ApprovalRequest,
  width: number,
  limit: number,
): { pinned: Row[]; rest: Feed; firstUnread?: number } {
  const { grave, mild } = toldIn(request);
  const all = fitting(grave, width, limit);
  const [gravest] = grave;
  if (all.count === grave.length || !gravest) {
    const others = fitting(mild, width, Math.ceil(limit * SHARE_OF_MILD) - all.rows.length);
    return { pinned: [...all.rows, ...others.rows], rest: feedOf(mild.slice(others.count), width) };
  }
  const room = Math.max(1, limit - Number(grave.length > 1));
  const { rows, count } = fitting(grave, width, room);
  if (count === 0) {
    const start = toldRows(gravest, width).slice(0, room);
    rows.push(...start.with(-1, clipRow([...(start.at(-1) ?? []), ['…', 'bad']], width)));
  }
  const more: Row = [[`! ${countOf(grave.length - Math.max(1, count), 'more warning')}`, 'danger']];
  const rest = feedOf([...grave.slice(count), ...mild], width);
  return { pinned: [...rows, more].slice(0, limit), rest, firstUnread: count };
}
