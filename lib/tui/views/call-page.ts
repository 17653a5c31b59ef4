// A call in full, for the pager and for the pane beside the tool log.
import { reveal } from '../../base/sanitize.js';
import type { ToolItem } from '../../protocol/shapes.js';
import { joined, mapped, type List } from '../paint/list.js';
import { wordsOf, type Row } from '../paint/row.js';
import type { CallDetail, Line } from '../state/widgets.js';
import { briefOf, summaryOf } from './call.js';
import { diffLines, indentedLine, lineOf, plainLines, sections } from './documents.js';
import { outputLines, type Output } from './output.js';

function inputLines(input: unknown): List<Line> {
  const asText = (value: unknown) => reveal(typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? ''));
  if (typeof input !== 'object' || input === null) return plainLines(asText(input));
  const fields = Object.entries(input).map(([key, value]) => {
    const name: Row = [[`${asText(key).replaceAll('\n', ' ')}: `, 'accent']];
    const lines = plainLines(asText(value), 'plain', '  ');
    return lines.length === 1 ? mapped(lines, ({ body }) => lineOf(body, name)) : joined([[lineOf(name)], lines]);
  });
  return joined(fields);
}

function writtenLines(output: Output): List<Line> {
  const lines = mapped(outputLines(output, 'plain'), indentedLine);
  if (lines.length === 0) return plainLines('None', 'muted');
  return output.output_cut ? joined([plainLines('… the start is cut off', 'warning'), lines]) : lines;
}

export function callTitle(call: ToolItem): string {
  return [call.name, wordsOf(briefOf(call)), call.sandboxed && 'sandboxed', summaryOf(call)]
    .filter(Boolean)
    .join(' · ');
}

export function callLines(call: ToolItem, detail?: CallDetail): List<Line> {
  return sections([
    ['Change', call.diff ? diffLines(call.diff) : []],
    ['Input', inputLines(detail?.input ?? call.summary)],
    ['Output', writtenLines(detail ?? call)],
  ]);
}
