// Where a line of shell is best broken. This only chooses the rows, so a wrong guess hides nothing.
import { fit } from '../../paint/graphemes.js';

const TOKEN = /\\.|'[^']*'?|"(?:\\.|[^"\\])*"?|(?<!\S)#.*|&&|\|\||>\||\|&?|;+ */g;

export type Range = [start: number, end: number];

function cut([start, end]: Range, offsets: number[]): Range[] {
  const edges = [start, ...offsets.filter((offset) => offset > start && offset < end), end];
  return edges.slice(1).map((edge, index) => [edges[index] ?? start, edge]);
}

/** A line that is too wide breaks between its commands, and a pipeline that is still too wide at its pipes. */
export function brokenAtOperators(line: string, width: number): Range[] {
  const fits = ([start, end]: Range) => fit(line.slice(start, end), width).length === end - start;
  const whole: Range = [0, line.length];
  if (fits(whole)) return [whole];
  const [lists, pipes]: [number[], number[]] = [[], []];
  for (const { 0: token, index } of line.matchAll(TOKEN)) {
    if (token === '&&' || token === '||') lists.push(index);
    else if (token.startsWith(';')) lists.push(index + token.length);
    else if (token.startsWith('|')) pipes.push(index);
  }
  function filled(pipeline: Range): Range[] {
    const rows: Range[] = [];
    for (const [start, end] of cut(pipeline, pipes)) {
      const last = rows.at(-1);
      if (last && fits([last[0], end])) last[1] = end;
      else rows.push([start, end]);
    }
    return rows;
  }
  return cut(whole, lists).flatMap(filled);
}
