// A call in the chat: its row, and under that what should not be missed.
import type { ToolItem } from '../../../protocol/shapes.js';
import { librariesLoaded } from '../../markdown/on-demand.js';
import type { Row } from '../../paint/row.js';
import { previewRows } from '../../views/call-preview.js';
import { callTrace } from '../../views/call.js';

const ROWS = { unaskedEdit: 9, verbose: 6, withoutLog: 4 };

export interface CallLook {
  isVerbose: boolean;
  /** The tool log stands beside the chat. */
  hasLog: boolean;
}

function rowsUnder({ unasked, state, exit_code }: ToolItem, { isVerbose, hasLog }: CallLook): number {
  if (unasked) return ROWS.unaskedEdit;
  if (isVerbose) return ROWS.verbose;
  const needsReason = state === 'blocked' || (state === 'failed' && exit_code === undefined);
  return !hasLog && (state === 'running' || needsReason) ? ROWS.withoutLog : 0;
}

const laidOut = new WeakMap<ToolItem, { key: string; rows: Row[] }>();

export function callRows(call: ToolItem, width: number, look: CallLook): Row[] {
  const limit = rowsUnder(call, look);
  if (limit === 0) return callTrace(call, width);
  const key = [width, limit, librariesLoaded()].join();
  let known = laidOut.get(call);
  if (known?.key !== key)
    laidOut.set(call, (known = { key, rows: [...callTrace(call, width), ...previewRows(call, width, limit)] }));
  return known.rows;
}

/** The latest of what a running call's subagents are doing, for a screen without the tool log. */
export function subagentRows(calls: readonly ToolItem[], call: ToolItem, width: number): Row[] {
  const start = calls.lastIndexOf(call) + 1;
  let end = start;
  while (start > 0 && calls[end]?.parent_id) end++;
  const latest = calls
    .slice(start, end)
    .toSorted((one, other) => Number(one.state === 'running') - Number(other.state === 'running'));
  return latest
    .slice(-ROWS.withoutLog)
    .flatMap((each) => callTrace(each, width - 2))
    .map((row) => [['┆ ', 'muted'], ...row]);
}
