// How a tool call looks: one line in the chat, and its details in the tool log.
import type { ToolItem, ToolState } from '../../protocol/shapes.js';
import { clipEnd, tail } from '../../text/clip.js';
import { oneLine, sanitize } from '../../text/sanitize.js';
import { cachedByWidth, clipRow, joinRows, rowWidth, spread, type Row } from '../cells/row.js';
import { wrap } from '../cells/wrap.js';
import type { Style } from '../theme.js';
import { diffStyle, isFileHeader } from './diff.js';
import { formatDuration, formatSeconds, spinner, type Clock } from './time.js';

const MAX_SUMMARY_ROWS = 2;
const MAX_DETAIL_ROWS = 6;
// More than the rows shown can hold, so that long text is never wrapped whole.
const MAX_CHARACTERS = 1000;

const STATES: Record<ToolState, { mark: string; word: string; style: Style }> = {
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

function summaryOf(call: ToolItem): string {
  return clipEnd(oneLine(call.summary), MAX_CHARACTERS);
}

export const callTrace = cachedByWidth((call: ToolItem, width): Row[] => {
  const { mark, word, style } = STATES[call.state];
  const outcome: Row = call.state === 'succeeded' ? [] : [[` · ${word}`, style]];
  const what: Row = [
    [`${mark} `, style],
    [oneLine(call.name), 'plain'],
    [` ${summaryOf(call)}`, 'muted'],
  ];
  return [[...clipRow(what, width - rowWidth(outcome)), ...outcome]];
});

function changedLines(diff: string, width: number): Row[] {
  const lines = diff.split('\n');
  const changed = lines.filter((line) => /^[+-]/.test(line) && !isFileHeader(line));
  const shown = changed.length > MAX_DETAIL_ROWS ? changed.slice(0, MAX_DETAIL_ROWS - 1) : changed;
  const rows = shown.map((line) => clipRow([[`${line[0]} ${oneLine(line.slice(1))}`, diffStyle(line)]], width));
  return shown === changed ? rows : [...rows, [[`… ${changed.length - shown.length} more`, 'muted']]];
}

function outputTail(call: ToolItem, width: number): Row[] {
  const text = tail(sanitize(call.output ?? '').trimEnd(), MAX_CHARACTERS);
  const rows = wrap(text, width).filter((row) => row.trim() !== '');
  return rows.slice(-MAX_DETAIL_ROWS).map((row) => [[row, 'muted']]);
}

const details = cachedByWidth((call: ToolItem, width): Row[] => {
  const summary = wrap(summaryOf(call), width - 2).filter((row) => row !== '');
  const shown = [...summary.slice(0, MAX_SUMMARY_ROWS - 1), summary.slice(MAX_SUMMARY_ROWS - 1).join('')];
  const body =
    call.diff && call.state === 'succeeded' ? changedLines(call.diff, width - 4) : outputTail(call, width - 4);
  const exit: Row = [
    ['  ╰ ', 'muted'],
    [`exit ${call.exit_code}`, call.exit_code === 0 ? 'muted' : 'bad'],
  ];
  return [
    ...shown.filter((row) => row !== '').map((row) => clipRow([[`  ${row.trimEnd()}`, 'plain']], width)),
    ...body.map((row): Row => [['  │ ', 'muted'], ...row]),
    ...(call.exit_code === undefined ? [] : [exit]),
  ];
});

function timeTaken({ state, started_at, duration_ms }: ToolItem, clock?: Clock): string | undefined {
  if (state === 'running') return started_at && clock ? formatSeconds(clock.epochMs - started_at) : undefined;
  return duration_ms === undefined ? undefined : formatDuration(duration_ms);
}

/** Without a clock, as when only the number of rows matters, nothing moves. */
export function callRows(call: ToolItem, width: number, clock?: Clock): Row[] {
  const { mark, word, style } = STATES[call.state];
  const time = timeTaken(call, clock);
  const name: Row = [
    [`${call.state === 'running' && clock ? spinner(clock) : mark} `, style],
    [oneLine(call.name), 'strong'],
  ];
  const state = joinRows([[[word, call.state === 'succeeded' ? 'muted' : style]], time ? [[time, 'muted']] : []], ' ');
  return [spread(name, state, width), ...details(call, width)];
}
