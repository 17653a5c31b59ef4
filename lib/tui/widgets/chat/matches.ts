// Finds a query in rows as they are drawn, so that neither Markdown's marks nor a wrapped line hides a match.
import { escapeRegExp } from '../../../base/escape.js';
import { restyle, wordsOf, type Row } from '../../paint/row.js';

export interface Match {
  row: number;
  /** In the row's words. A match may run on into the next rows, each line break counting as one. */
  offset: number;
  length: number;
}

function flagsOf(query: string): string {
  return query === query.toLowerCase() ? 'iu' : 'u';
}

function patternOf(query: string): RegExp {
  const words = query.trim().split(/\s+/);
  return new RegExp(
    words.map((word) => Array.from(word, escapeRegExp).join('\\n?')).join('\\s+'),
    `g${flagsOf(query)}`,
  );
}

/** Rules out source text without laying it out: the query's letters and digits must be there, in order. */
export function sieveOf(query: string): RegExp {
  // Failing those, one of its signs that laying out never adds.
  const sign = escapeRegExp(/[^\s():<>"'+[\]•◦▪✓│─┼…]/u.exec(query)?.[0] ?? '');
  return new RegExp(query.match(/[\p{L}\p{N}]+/gu)?.join('[^\\p{L}\\p{N}]{0,200}') ?? sign, flagsOf(query));
}

export function matchesIn(rows: readonly Row[], query: string): Match[] {
  if (query.trim() === '') return [];
  const lines = rows.map(wordsOf);
  let [row, start] = [0, 0];
  return Array.from(lines.join('\n').matchAll(patternOf(query)), ({ index, 0: { length } }) => {
    for (let line; (line = lines[row]) !== undefined && index > start + line.length; row++) start += line.length + 1;
    return { row, offset: index - start, length };
  });
}

export function withMatches(rows: readonly Row[], query: string, current?: Omit<Match, 'length'>): Row[] {
  const marked = [...rows];
  for (const { row, offset, length } of matchesIn(rows, query)) {
    const style = row === current?.row && offset === current.offset ? 'foundCurrent' : 'found';
    for (let index = row, start = offset, each; start + length > 0 && (each = marked[index]); index++) {
      marked[index] = restyle(each, start, start + length, style);
      start -= wordsOf(each).length + 1;
    }
  }
  return marked;
}
