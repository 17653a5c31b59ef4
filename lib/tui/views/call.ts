// A tool call in one row, with its result in brief.
import { countOf, grouped } from '../../base/amounts.js';
import { clipEnd } from '../../base/clip.js';
import { oneLine } from '../../base/sanitize.js';
import type { Tally, ToolItem, ToolState } from '../../protocol/shapes.js';
import { cachedByWidth, clipRow, joinFitting, joinRows, rowWidth, type Row } from '../paint/row.js';
import type { Style } from '../paint/theme.js';
import { countsRow } from './diff/counts.js';
import { openDiff } from './diff/index.js';

// More than the rows shown can hold, so that long text is never wrapped whole.
const MAX_CHARACTERS = 1000;
const LEAST_ROOM_FOR_CALL = 16;

export const WANTS_INPUT = 'wants input';

export interface Look {
  mark: string;
  word: string;
  style: Style;
}

export const WAITING: Look = { mark: '?', word: WANTS_INPUT, style: 'attention' };

export const STATES: Record<ToolState, Look> = {
  queued: { mark: '○', word: 'queued', style: 'muted' },
  awaiting_approval: { mark: '?', word: 'asking', style: 'warning' },
  running: { mark: '●', word: 'running', style: 'accent' },
  succeeded: { mark: '✓', word: 'done', style: 'good' },
  failed: { mark: '✗', word: 'failed', style: 'bad' },
  denied: { mark: '⊘', word: 'denied', style: 'bad' },
  blocked: { mark: '⊘', word: 'blocked', style: 'bad' },
  expired: { mark: '⊘', word: 'expired', style: 'warning' },
  unattended: { mark: '⊘', word: 'nobody to ask', style: 'warning' },
  cancelled: { mark: '⊘', word: 'cancelled', style: 'muted' },
};

export function isWaiting(call: ToolItem): boolean {
  return call.state === 'running' && call.awaiting_input === true;
}

export function lookOf(call: ToolItem): Look {
  return isWaiting(call) ? WAITING : STATES[call.state];
}

export function summaryOf(call: ToolItem): string {
  return oneLine(clipEnd(call.summary, MAX_CHARACTERS));
}

function tallyRow({ unit, count, of = count, has_more }: Tally): Row {
  const whole = countOf(of, unit, unit === 'match' ? 'matches' : undefined);
  if (count < of) return [[`${grouped(count)} of ${whole}`, unit === 'line' ? 'muted' : 'warning']];
  return [[has_more ? whole.replace(' ', '+ ') : whole, 'muted']];
}

/** The first release stored only the diff, which tells the counts unless it was cut. */
function changedBy(call: ToolItem): ToolItem['changed'] {
  if (call.changed || !call.diff) return call.changed;
  const { entries, files, added, removed } = openDiff(call, call.diff).parsed;
  return entries.some(({ kind }) => kind === 'text') ? undefined : { files: files.length, added, removed };
}

/** How the call ended or where it stands, the weightiest part first. Empty for a success with nothing to tell. */
export function resultsOf(call: ToolItem): Row[] {
  const { word, style } = lookOf(call);
  if (call.exit_code) return [[[`exit ${call.exit_code}`, 'bad']]];
  if (call.state !== 'succeeded') return [[[call.timed_out ? 'timed out' : word, style]]];
  const changed = changedBy(call);
  const parts: Row[] = [
    call.tally ? tallyRow(call.tally) : [],
    changed ? countsRow(changed) : [],
    changed && changed.files > 1 ? [[countOf(changed.files, 'file'), 'muted']] : [],
  ];
  return parts.filter(({ length }) => length > 0);
}

/** Never empty. */
export function briefOf(call: ToolItem, width = Infinity): Row {
  const results = resultsOf(call);
  return results.length > 0 ? joinFitting(results, width) : [[call.exit_code === 0 ? 'exit 0' : 'done', 'muted']];
}

export const callTrace = cachedByWidth((call: ToolItem, width): Row[] => {
  const { mark, style } = lookOf(call);
  const parts: Row[] = [...resultsOf(call), ...(call.sandboxed ? [[['sandboxed', 'muted']] as const] : [])];
  const outcome = joinRows([[['', 'plain']], joinFitting(parts, width - LEAST_ROOM_FOR_CALL)]);
  const what: Row = [
    [`${mark} `, style],
    [oneLine(call.name), 'plain'],
    [` ${summaryOf(call)}`, 'muted'],
  ];
  return [[...clipRow(what, width - rowWidth(outcome)), ...outcome]];
});

/** How a command of the user's own ended. */
export function endingRow(call: ToolItem): Row {
  const { mark, word, style } = lookOf(call);
  return [[`  ${mark} ${call.exit_code ? `exit ${call.exit_code}` : word}`, style]];
}
