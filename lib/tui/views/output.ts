// What a call wrote, in the colours that it had.
import { sanitize } from '../../base/sanitize.js';
import type { ColorRun } from '../../protocol/shapes.js';
import { itemsOf, mapped, type List } from '../paint/list.js';
import { PART_LENGTH, partsOf } from '../paint/parts.js';
import type { Row, Span } from '../paint/row.js';
import type { Style } from '../paint/theme.js';

export interface Output {
  output?: string | undefined;
  output_cut?: boolean | undefined;
  colors?: ColorRun[] | undefined;
}

function firstEndingAfter(runs: readonly ColorRun[], offset: number): number {
  let low = 0;
  for (let high = runs.length; low < high;) {
    const middle = (low + high) >> 1;
    if ((runs[middle]?.[1] ?? 0) > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

function coloured(line: string, start: number, runs: readonly ColorRun[], style: Style): Row {
  const spans: Span[] = [];
  let done = 0;
  for (let index = firstEndingAfter(runs, start), run; (run = runs[index]) && run[0] < start + line.length; index++) {
    const from = Math.max(done, run[0] - start);
    spans.push([line.slice(done, from), style]);
    done = Math.max(from, run[1] - start);
    spans.push([line.slice(from, done), `${run[2] ?? 'uncolored'} ${run[3] ?? 'regular'}`]);
  }
  return [...spans, [line.slice(done), style] as const].filter(([text]) => text !== '');
}

/** Not yet wrapped. A very long line is broken up, so that no frame has to wrap much. */
export function outputLines({ output = '', colors = [] }: Output, style: Style): List<Row> {
  const text = sanitize(output);
  // Colours go by offsets, which hold only while nothing is taken out.
  const runs = text.length === output.length ? colors : [];
  const lines: { line: string; start: number }[] = [];
  let start = 0;
  for (const whole of text.trim() ? text.trimEnd().split('\n') : []) {
    for (const line of whole.length > PART_LENGTH ? itemsOf(partsOf(whole)) : [whole]) {
      lines.push({ line, start });
      start += line.length;
    }
    start++;
  }
  return mapped(lines, (each) => coloured(each.line, each.start, runs, style));
}
