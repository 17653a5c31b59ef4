// What the pager can show, as lines that are not yet wrapped.
import { sanitize } from '../../base/sanitize.js';
import { itemsOf, joined, mapped, type List } from '../paint/list.js';
import { PART_LENGTH, partsOf } from '../paint/parts.js';
import type { Row } from '../paint/row.js';
import type { Style } from '../paint/theme.js';
import type { Entry } from '../state/transcript.js';
import type { Line } from '../state/widgets.js';
import { callTrace } from './call.js';
import { openDiff } from './diff/index.js';

export function lineOf(body: Row, lead: Row = []): Line {
  return { lead, body, text: [...lead, ...body].map(([text]) => text).join('') };
}

/** It wraps under its own indent. */
export function indentedLine([first, ...rest]: Row): Line {
  if (!first) return lineOf([]);
  const [text, style] = first;
  const words = text.replace(/^ +/, '');
  const indent: Row = words === text ? [] : [[' '.repeat(text.length - words.length), 'plain']];
  return lineOf([[words, style], ...rest], indent);
}

export const EMPTY_LINE = lineOf([]);

/** A very long line is broken up, so that no frame has to wrap much. */
function split(text: string): string[] {
  const lines = sanitize(text).trimEnd().split('\n');
  const isLong = (line: string) => line.length > PART_LENGTH;
  return lines.some(isLong) ? lines.flatMap((line) => (isLong(line) ? itemsOf(partsOf(line)) : line)) : lines;
}

export function plainLines(text: string, style: Style = 'plain', mark = ''): List<Line> {
  const indent = ' '.repeat(mark.length);
  return mapped(split(text), (line, index) => lineOf([[line, style]], [[index === 0 ? mark : indent, 'heading']]));
}

/** Two columns, as help has, and headings above indented lines. */
export function reportLines(text: string): List<Line> {
  const all = split(text);
  return mapped(all, (line, index) => {
    const [, term, meaning = ''] = /^( *\S.{0,40}? {2,})(\S.*)$/.exec(line) ?? [];
    if (term) return lineOf([[meaning, 'plain']], [[term, 'accent']]);
    const indent = /^ */.exec(line)?.[0] ?? '';
    const isHeading = !indent && line.length < 60 && all[index + 1]?.startsWith('  ');
    return lineOf([[line.slice(indent.length), isHeading ? 'strong' : 'plain']], [[indent, 'plain']]);
  });
}

export function diffLines(text: string): List<Line> {
  const diff = openDiff({}, text);
  const { length } = diff.parsed.entries;
  function at(index: number): Line | undefined {
    if (index >= length) return undefined;
    return { lead: [], body: [], text: diff.textAt(index), rows: (width, look) => diff.lineRows(index, width, look) };
  }
  return { length, at };
}

export function sections(parts: readonly (readonly [title: string, lines: List<Line>])[]): List<Line> {
  const filled = parts.filter(([, lines]) => lines.length > 0);
  return joined(
    filled.flatMap(([title, lines], index) => [index > 0 ? [EMPTY_LINE] : [], [lineOf([[title, 'strong']])], lines]),
  );
}

function entryLines(entry: Entry): List<Line> {
  if (entry.role === 'user') return plainLines(entry.text, 'strong', '› ');
  if (entry.role !== 'tool') return plainLines(entry.text, entry.role === 'assistant' ? 'plain' : 'muted', '  ');
  return mapped([entry], (call) => {
    const [row = []] = callTrace(call, PART_LENGTH);
    return lineOf(row.slice(1), row.slice(0, 1));
  });
}

export function historyLines(entries: readonly Entry[]): List<Line> {
  const joinsPrevious = (index: number) => entries[index]?.role === 'tool' && entries[index - 1]?.role === 'tool';
  return joined(
    entries.flatMap((entry, index) => [!index || joinsPrevious(index) ? [] : [EMPTY_LINE], entryLines(entry)]),
  );
}
