// The few rows under a call's own: what it changed, or one end of what it wrote.
import type { ToolItem } from '../../protocol/shapes.js';
import { itemsOf } from '../paint/list.js';
import { wordsOf, type Row, type Span } from '../paint/row.js';
import { isWaiting } from './call.js';
import { openDiff } from './diff/index.js';
import { indentedLine } from './documents.js';
import { lineRows } from './lines.js';
import { outputLines, type Output } from './output.js';
import { keyHint } from './text.js';

export const BESIDE_PREVIEW: Span = ['  │ ', 'guide'];

export const stepInHint = (): Row => [['  ╰ ', 'guide'], ...keyHint('step-in', 'to type into it', 'attention')];

/** What a command has to say stands at the end of its output. */
export function isReadFromEnd({ name, state }: ToolItem): boolean {
  return name === 'terminal' || state === 'running';
}

function endOfOutput(output: Output, width: number, limit: number, isFromEnd: boolean): Row[] {
  const lines = outputLines(output, 'muted');
  const rows: Row[] = [];
  for (let count = 0; count < lines.length && rows.length <= limit; count++) {
    const line = lines.at(isFromEnd ? lines.length - 1 - count : count) ?? [];
    if (!wordsOf(line).trim()) continue;
    rows.splice(isFromEnd ? 0 : rows.length, 0, ...itemsOf(lineRows(indentedLine(line), width - 1, undefined)));
  }
  if (rows.length <= limit && !output.output_cut) return rows;
  const cut: Row = [[isFromEnd ? '… more above' : '… more', 'guide']];
  return isFromEnd ? [cut, ...rows.slice(1 - limit)] : [...rows.slice(0, limit - 1), cut];
}

/** At most `limit` rows, and one more for a call that waits for input. `whole` is its output from the start. */
export function previewRows(call: ToolItem, width: number, limit: number, whole?: Output): Row[] {
  const room = width - BESIDE_PREVIEW[0].length;
  const output = (call.state === 'succeeded' && !isReadFromEnd(call) && whole) || call;
  const rows = call.diff
    ? openDiff(call, call.diff).brief(room, limit)
    : endOfOutput(output, room, limit, isReadFromEnd(call) || output.output_cut === true);
  return [...rows.map((row) => [BESIDE_PREVIEW, ...row]), ...(isWaiting(call) ? [stepInHint()] : [])];
}
