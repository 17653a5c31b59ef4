// Lines become rows, for the pager and for the pane beside the tool log.
import { escapeRegExp } from '../../base/escape.js';
import { fit } from '../paint/graphemes.js';
import type { List } from '../paint/list.js';
import { clipRow, restyle, rowWidth, wordsOf, type Block, type Row } from '../paint/row.js';
import { wrapWords } from '../paint/wrap.js';
import type { Line, LineLook, Pager } from '../state/widgets.js';
import type { Feed } from './feed.js';

const CURRENT_MATCH = 'attentionBadge';
/** In one line. */
const MOST_MARKS = 100;

/** Plain text, in any case unless it has a capital. */
export function patternOf(query: string): RegExp | undefined {
  if (query === '') return undefined;
  return new RegExp(`(${escapeRegExp(query)})`, query === query.toLowerCase() ? 'i' : '');
}

/** A match may run through several colours. */
function highlighted(row: Row, pattern: RegExp | undefined, isCurrent: boolean): Row {
  if (!pattern) return row;
  const matches = Array.from(wordsOf(row).matchAll(new RegExp(pattern, `${pattern.flags}g`)));
  const style = isCurrent ? CURRENT_MATCH : 'flagged';
  return matches
    .slice(0, MOST_MARKS)
    .reduce((marked, { index, 0: { length } }) => restyle(marked, index, index + length, style), row);
}

function shifted(row: Row, cells: number): Row {
  let left = cells;
  return row.map(([text, style]) => {
    const cut = fit(text, left);
    left = cut.length < text.length ? 0 : left - cut.width;
    return [text.slice(cut.length), style];
  });
}

function cutRows(rows: Block, width: number, shift: number): Row[] {
  const [first, second] = [rows.at(0), rows.at(1)];
  return first ? [clipRow([...shifted(first, shift), [second ? '…' : '', 'muted']], width)] : [];
}

export function lineRows(line: Line, width: number, shift: number | undefined, look: LineLook = {}): Block {
  const { lead, body, draw, rows } = line;
  if (draw) return [draw(width)];
  if (rows && shift === undefined) return rows(width, look);
  if (rows && shift !== undefined) return cutRows(rows(width + shift - 1, { ...look, isCut: true }), width, shift);
  const indent = rowWidth(lead);
  if (shift !== undefined) return [clipRow([...lead, ...shifted(body, shift)], width)];
  if (indent > width / 2) return wrapWords([...lead, ...body], width);
  const blank: Row = [[' '.repeat(indent), 'plain']];
  return wrapWords(body, Math.max(1, width - indent)).map((row, index) => [...(index === 0 ? lead : blank), ...row]);
}

/** Only the lines in view are wrapped. */
export function linesFeed({ lines, shift, search }: Pick<Pager, 'lines' | 'shift' | 'search'>, width: number): Feed {
  const pattern = patternOf(search?.query.text ?? '');
  const laidOut = new Map<number, Block>();
  function layOut(index: number): Block {
    const line = index < 0 ? undefined : lines.at(index);
    if (!line) return [];
    const isCurrent = search?.hits[search.at] === index;
    const mark = (row: Row) => highlighted(row, pattern, isCurrent);
    return lineRows({ ...line, lead: mark(line.lead), body: mark(line.body) }, width, shift, { pattern, isCurrent });
  }
  function at(index: number): Block {
    const rows = laidOut.get(index) ?? layOut(index);
    laidOut.set(index, rows);
    return rows;
  }
  return { length: lines.length, at };
}

export function rowOfMatch(pager: Pager, line: number, width: number): number {
  const block = linesFeed(pager, width).at(line);
  const rows = Array.from({ length: block.length }, (_, row) => block.at(row));
  return Math.max(
    0,
    rows.findIndex((row) => row?.some(([, style]) => style === CURRENT_MATCH || style === 'foundCurrent')),
  );
}

export function linesMatching(lines: List<Line>, query: string): number[] {
  const pattern = patternOf(query);
  const hits: number[] = [];
  for (let index = 0; pattern && index < lines.length; index++) {
    if (pattern.test(lines.at(index)?.text ?? '')) hits.push(index);
  }
  return hits;
}

/** The view stays where it is, and a search covers the new lines too. */
export function withLines<Page extends Pager>(pager: Page, lines: List<Line>): Page {
  const { search } = pager;
  if (!search) return { ...pager, lines };
  const hits = linesMatching(lines, search.query.text);
  return { ...pager, lines, search: { ...search, hits, at: Math.max(0, Math.min(search.at, hits.length - 1)) } };
}
