// What the pager can show, as lines that are not yet wrapped.
import { reveal, sanitize } from '../../base/sanitize.js';
import type { Result } from '../../protocol/methods.js';
import type { ToolItem } from '../../protocol/shapes.js';
import type { Row } from '../paint/row.js';
import type { Style } from '../paint/theme.js';
import { wrap } from '../paint/wrap.js';
import type { Entry } from '../state/transcript.js';
import type { Line } from '../state/widgets.js';
import { callTrace } from './call.js';
import { layOutDiff } from './diff.js';

/** A longer line is broken up, so that no frame has to wrap much. */
const MAX_LINE = 2000;

export function lineOf(body: Row, lead: Row = []): Line {
  return { lead, body, text: [...lead, ...body].map(([text]) => text).join('') };
}

export const EMPTY_LINE = lineOf([]);

function split(text: string): string[] {
  const lines = sanitize(text).trimEnd().split('\n');
  return lines.flatMap((line) => (line.length > MAX_LINE ? wrap(line, MAX_LINE) : line));
}

export function plainLines(text: string, style: Style = 'plain', mark = ''): Line[] {
  const indent = ' '.repeat(mark.length);
  return split(text).map((line, index) => lineOf([[line, style]], [[index === 0 ? mark : indent, 'heading']]));
}

/** Two columns, as help has, and headings above indented lines. */
export function reportLines(text: string): Line[] {
  return split(text).map((line, index, all) => {
    const [, term, meaning = ''] = /^( *\S.{0,40}? {2,})(\S.*)$/.exec(line) ?? [];
    if (term) return lineOf([[meaning, 'plain']], [[term, 'accent']]);
    const indent = /^ */.exec(line)?.[0] ?? '';
    const isHeading = !indent && line.length < 60 && all[index + 1]?.startsWith('  ');
    return lineOf([[line.slice(indent.length), isHeading ? 'strong' : 'plain']], [[indent, 'plain']]);
  });
}

export function diffLines(diff: string): Line[] {
  return layOutDiff(diff, MAX_LINE).lines.map(({ row }) =>
    lineOf(row.slice(row.length === 3 ? 2 : 0), row.length === 3 ? row.slice(0, 2) : []),
  );
}

function inputLines(input: unknown): Line[] {
  const asText = (value: unknown) => reveal(typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? ''));
  if (typeof input !== 'object' || input === null) return plainLines(asText(input));
  return Object.entries(input).flatMap(([key, value]) => {
    const name: Row = [[`${asText(key).replaceAll('\n', ' ')}: `, 'accent']];
    const lines = plainLines(asText(value));
    return lines.length === 1
      ? lines.map(({ body }) => lineOf(body, name))
      : [lineOf(name), ...plainLines(asText(value), 'plain', '  ')];
  });
}

export function sections(parts: readonly (readonly [title: string, lines: readonly Line[]])[]): Line[] {
  return parts
    .filter(([, lines]) => lines.length > 0)
    .flatMap(([title, lines], index) => [...(index > 0 ? [EMPTY_LINE] : []), lineOf([[title, 'strong']]), ...lines]);
}

export function callLines(call: ToolItem, detail?: Result<'tool.detail'>): Line[] {
  const { input = call.summary, output = '', diff } = detail ?? { ...call, input: undefined };
  return sections([
    ['Change', diff ? diffLines(diff) : []],
    ['Input', inputLines(input)],
    ['Output', output.trim() ? plainLines(output) : plainLines('None', 'muted')],
  ]);
}

export function historyLines(entries: readonly Entry[]): Line[] {
  return entries.flatMap((entry, index) => {
    const gap = index === 0 || (entry.role === 'tool' && entries[index - 1]?.role === 'tool') ? [] : [EMPTY_LINE];
    if (entry.role === 'tool')
      return [...gap, ...callTrace(entry, MAX_LINE).map((row) => lineOf(row.slice(1), row.slice(0, 1)))];
    if (entry.role === 'user') return [...gap, ...plainLines(entry.text, 'strong', '› ')];
    return [...gap, ...plainLines(entry.text, entry.role === 'assistant' ? 'plain' : 'muted', '  ')];
  });
}
