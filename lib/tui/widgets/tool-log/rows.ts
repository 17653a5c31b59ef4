// A call as the log lists it: one row, and a few more while it is open.
import { tail } from '../../../base/clip.js';
import { formatDuration, SECOND_MS } from '../../../base/duration.js';
import { oneLine } from '../../../base/sanitize.js';
import type { ToolItem } from '../../../protocol/shapes.js';
import { librariesLoaded } from '../../markdown/on-demand.js';
import { widthOf } from '../../paint/graphemes.js';
import { clipRow, joinRows, rowWidth, spread, type Row } from '../../paint/row.js';
import { wrapWords } from '../../paint/wrap.js';
import type { Clock } from '../../state/state.js';
import { previewRows } from '../../views/call-preview.js';
import { briefOf, isWaiting, lookOf, summaryOf } from '../../views/call.js';
import type { Output } from '../../views/output.js';
import { formatElapsed, spinner } from '../../views/time.js';

const WIDTH_FOR_TIMES = 48;
const MAX_SUMMARY_ROWS = 3;

/** The log is narrow, and what a call was about says more than its tool's name. */
const SHORT_NAMES = new Map([
  ['terminal', '$'],
  ['read_file', 'read'],
  ['write_file', 'write'],
  ['search_files', 'search'],
  ['web_extract', 'fetch'],
  ['delegate_task', 'delegate'],
  ['process_manage', 'process'],
]);

function timeOf(call: ToolItem, width: number, clock?: Clock): Row {
  const { state, started_at = 0, duration_ms = 0 } = call;
  const isRunning = state === 'running' && !isWaiting(call) && clock && started_at > 0;
  const ms = isRunning ? clock.epochMs - started_at : width >= WIDTH_FOR_TIMES ? duration_ms : 0;
  return ms < SECOND_MS ? [] : [[(isRunning ? formatElapsed : formatDuration)(ms), 'muted']];
}

/** The end of a path says the most. */
function fitted(summary: string, width: number): string {
  if (widthOf(summary) <= width || width < 4 || !/^[^\s:]*\/\S*$/.test(summary)) return summary;
  let length = width - 1;
  while (widthOf(tail(summary, length)) >= width) length--;
  return `…${tail(summary, length)}`;
}

/** Without a clock, as when only the number of rows matters, nothing moves. */
export function callRow(call: ToolItem, width: number, clock?: Clock): { row: Row; isCut: boolean } {
  const { mark, style } = lookOf(call);
  const name = call.by_user ? '!' : (SHORT_NAMES.get(call.name) ?? oneLine(call.name));
  const lead: Row = [
    [`${call.state === 'running' && !isWaiting(call) && clock ? spinner(clock) : mark} `, style],
    [`${name} `, 'strong'],
  ];
  const brief = briefOf(call, width >> 1);
  const time = timeOf(call, width, clock);
  const result = joinRows([time, brief], ' ');
  const room = width - rowWidth(lead) - rowWidth(result) - 1;
  const summary = summaryOf(call);
  return { row: spread([...lead, [fitted(summary, room), 'plain']], result, width), isCut: widthOf(summary) > room };
}

export function summaryRows(call: ToolItem, width: number): Row[] {
  const rows = wrapWords([[summaryOf(call), 'plain']], width - 3);
  const shown = [...rows.slice(0, MAX_SUMMARY_ROWS - 1), rows.slice(MAX_SUMMARY_ROWS - 1).flat()];
  return shown.filter(({ length }) => length > 0).map((row) => clipRow([['  ', 'guide'], ...row], width));
}

const opened = new WeakMap<ToolItem, { key: string; whole: Output | undefined; rows: Row[] }>();

/** What stands under the call's row while it is open. */
export function openRows(call: ToolItem, width: number, limit: number, whole?: Output): Row[] {
  const key = [width, limit, librariesLoaded()].join();
  const known = opened.get(call);
  if (known?.key === key && known.whole === whole) return known.rows;
  const rows: Row[] = [
    ...previewRows(call, width, limit, whole),
    ...(call.sandboxed && !isWaiting(call)
      ? [
          [
            ['  ╰ ', 'guide'],
            ['sandboxed', 'accent'],
          ] as const,
        ]
      : []),
  ];
  opened.set(call, { key, whole, rows });
  return rows;
}
