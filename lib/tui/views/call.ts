// How a tool call looks: one line in the chat, and its details in the tool log.
import { clipEnd, tail } from '../../base/clip.js';
import { formatDuration } from '../../base/duration.js';
import { oneLine, sanitize } from '../../base/sanitize.js';
import type { ProcessInfo, ToolItem, ToolState } from '../../protocol/shapes.js';
import { cachedByWidth, clipRow, joinRows, rowWidth, spread, type Row } from '../paint/row.js';
import type { Style } from '../paint/theme.js';
import { wrap } from '../paint/wrap.js';
import type { Clock } from '../state/state.js';
import { diffStyle, isFileHeader } from './diff.js';
import { keyHint } from './text.js';
import { formatElapsed, spinner } from './time.js';

const MAX_SUMMARY_ROWS = 2;
const MAX_DETAIL_ROWS = 6;
// More than the rows shown can hold, so that long text is never wrapped whole.
const MAX_CHARACTERS = 1000;

export const WANTS_INPUT = 'wants input';

interface Look {
  mark: string;
  word: string;
  style: Style;
}

const WAITING: Look = { mark: '?', word: WANTS_INPUT, style: 'attention' };
const stepInHint = (): Row => [['  ╰ ', 'muted'], ...keyHint('step-in', 'to type into it', 'attention')];

const STATES: Record<ToolState, Look> = {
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

function isWaiting(call: ToolItem): boolean {
  return call.state === 'running' && call.awaiting_input === true;
}

function lookOf(call: ToolItem): Look {
  return isWaiting(call) ? WAITING : STATES[call.state];
}

function summaryOf(call: ToolItem): string {
  return oneLine(clipEnd(call.summary, MAX_CHARACTERS));
}

export const callTrace = cachedByWidth((call: ToolItem, width): Row[] => {
  const { mark, word, style } = lookOf(call);
  const outcome: Row = [
    ...(call.sandboxed ? [[' · sandboxed', 'muted'] as const] : []),
    ...(call.state === 'succeeded' ? [] : [[` · ${word}`, style] as const]),
  ];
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
  const ending = joinRows([
    call.exit_code === undefined ? [] : [[`exit ${call.exit_code}`, call.exit_code === 0 ? 'muted' : 'bad']],
    call.sandboxed ? [['sandboxed', 'accent']] : [],
  ]);
  const last: Row[] = ending.length > 0 ? [[['  ╰ ', 'muted'], ...ending]] : [];
  return [
    ...shown.filter((row) => row !== '').map((row) => clipRow([[`  ${row.trimEnd()}`, 'plain']], width)),
    ...body.map((row): Row => [['  │ ', 'muted'], ...row]),
    ...(isWaiting(call) ? [stepInHint()] : last),
  ];
});

export const verboseTrace = cachedByWidth((call: ToolItem, width): Row[] => {
  const isResult = ([first]: Row) => first?.[1] === 'muted';
  return [...callTrace(call, width), ...details(call, width).filter(isResult)];
});

function timeTaken({ state, started_at, duration_ms }: ToolItem, clock?: Clock): string | undefined {
  if (state === 'running') return started_at && clock ? formatElapsed(clock.epochMs - started_at) : undefined;
  return duration_ms === undefined ? undefined : formatDuration(duration_ms);
}

/** Without a clock, as when only the number of rows matters, nothing moves. */
export function callRows(call: ToolItem, width: number, clock?: Clock): Row[] {
  const { mark, word, style } = lookOf(call);
  const time = isWaiting(call) ? undefined : timeTaken(call, clock);
  const name: Row = [
    [`${call.state === 'running' && !isWaiting(call) && clock ? spinner(clock) : mark} `, style],
    [call.by_user ? 'you' : oneLine(call.name), 'strong'],
  ];
  const state = joinRows([[[word, call.state === 'succeeded' ? 'muted' : style]], time ? [[time, 'muted']] : []], ' ');
  return [spread(name, state, width), ...details(call, width)];
}

function processLook({ state, awaiting_input, exit_code }: ProcessInfo): Look {
  if (state === 'running') return awaiting_input ? WAITING : STATES.running;
  if (exit_code === undefined) return { ...STATES.cancelled, word: 'stopped' };
  return { ...STATES[exit_code === 0 ? 'succeeded' : 'failed'], word: `exit ${exit_code}` };
}

export const processRows = cachedByWidth((process: ProcessInfo, width): Row[] => {
  const { mark, word, style } = processLook(process);
  const name: Row = [
    [`${mark} `, style],
    [clipEnd(oneLine(process.command), MAX_CHARACTERS), 'plain'],
  ];
  const heading = spread(name, [[word, style]], width);
  if (process.state === 'exited') return [heading];
  const lastLine = oneLine(tail(process.output, MAX_CHARACTERS).trimEnd().split('\n').at(-1) ?? '');
  return [
    heading,
    ...(lastLine ? [clipRow([[`  │ ${lastLine}`, 'muted']], width)] : []),
    ...(process.awaiting_input ? [stepInHint()] : []),
  ];
});
