import { dollars } from '../../../base/amounts.js';
import { tail } from '../../../base/clip.js';
import { formatDuration } from '../../../base/duration.js';
import { oneLine } from '../../../base/sanitize.js';
import type { Mode, SessionInfo } from '../../../protocol/shapes.js';
import { keyFor } from '../../input/keymap.js';
import { widthOf } from '../../paint/graphemes.js';
import type { Pane, Rect, Size } from '../../paint/pane.js';
import { clipRow, joinFitting, joinRows, rowWidth, spread, type Row } from '../../paint/row.js';
import type { Style } from '../../paint/theme.js';
import { isApprovalPending, isOnSessions, othersWanting, type Clock, type State } from '../../state/state.js';
import { paragraph } from '../../views/text.js';
import { withTilde } from '../../../base/paths.js';
import { needYou } from '../../views/work.js';
import { formatElapsed, spinner } from '../../views/time.js';

const SMALLEST: Size = { columns: 40, rows: 10 };
const MIN_FOLDER_WIDTH = 8;
const MIN_MODEL_WIDTH = 8;
const COLUMNS_FOR_COUNT_IN_WORDS = 70;
const SEPARATOR_WIDTH = 3;
const MODE_STYLES: Record<Mode, Style> = { manual: 'muted', smart: 'attention', plan: 'heading' };

function activity(state: State, clock: Clock): Row {
  if (isApprovalPending(state)) return [[' approval pending ', 'attentionBadge']];
  if (!state.session || state.engineLost) return [['starting…', 'muted']];
  if (state.dialog) return state.steppedIn || state.overlay ? [[' question pending ', 'attentionBadge']] : [];
  if (!state.running)
    return state.lastTurnMs === undefined ? [] : [[`took ${formatDuration(state.lastTurnMs)}`, 'muted']];
  const elapsed = formatElapsed(clock.epochMs - (state.session.info.turn_started_at ?? clock.epochMs));
  return [[`${spinner(clock)} working ${elapsed}`, 'accent']];
}

/** The other sessions that wait for the user. */
function waiting(state: State, width: number): Row {
  const { length } = othersWanting(state);
  if (length === 0) return [];
  if (width < COLUMNS_FOR_COUNT_IN_WORDS) return [[` ?${length} `, 'attentionBadge']];
  return [[` ${needYou(length)}${isOnSessions(state) ? '' : `: ${keyFor('list-sessions')}`} `, 'attentionBadge']];
}

function contextUsed({ context_tokens, context_window }: SessionInfo): Row {
  const percent = context_window > 0 ? Math.round((100 * context_tokens) / context_window) : 0;
  return [[`${percent}% context`, percent >= 80 ? 'warning' : 'muted']];
}

function tuning({ reasoning, fast }: SessionInfo): Row {
  return joinRows([reasoning ? [[`reasoning ${oneLine(reasoning)}`, 'muted']] : [], fast ? [['fast', 'accent']] : []]);
}

/** The end of a path says the most. */
function folder(path: string, width: number): Row {
  if (!path || width < MIN_FOLDER_WIDTH) return [];
  if (widthOf(path) <= width) return [[path, 'muted']];
  let length = width - 1;
  while (widthOf(tail(path, length)) >= width) length--;
  return [[`…${tail(path, length).replace(/^[^/]+(?=\/)/, '')}`, 'muted']];
}

function describe(state: State, info: SessionInfo, doing: Row, width: number, marks: Row): Row {
  const model: Row = info.demo
    ? [[width < 50 ? ' demo ' : ' scripted demo ', 'infoBadge']]
    : [[oneLine(info.model), 'plain']];
  const bypass: Row = info.bypass ? [[` ${oneLine(info.bypass)} `, 'dangerBadge']] : [];
  const mode = state.chosenMode?.mode ?? info.mode;
  const way = [state.remoteHost, info.place].filter(Boolean).join(' › ');
  // When room is short the folder goes first, then the model. What may run unasked is the last to go.
  const available = width - rowWidth(doing) - 1;
  const policy = joinFitting(
    [
      state.readOnly ? ([[' read-only ', 'infoBadge']] as const) : [],
      bypass,
      [[mode, MODE_STYLES[mode]] as const],
      way ? clipRow([[oneLine(way), 'accent']], width >> 2) : [],
    ].filter(({ length }) => length > 0),
    available,
  );
  const modelWidth = available - rowWidth(policy) - SEPARATOR_WIDTH;
  const left = joinRows([modelWidth >= MIN_MODEL_WIDTH ? clipRow(model, modelWidth) : [], policy]);
  const cost: Row = info.cost_usd ? [[dollars(info.cost_usd), 'muted']] : [];
  const right = joinFitting(
    [doing, ...(marks.length > 0 ? [marks] : []), contextUsed(info), cost],
    width - rowWidth(left) - 1,
  );
  const place = info.place ? '' : state.remoteHost ? info.cwd : withTilde(info.cwd, state.home);
  const roomAfter = (row: Row) => width - rowWidth(row) - rowWidth(right) - SEPARATOR_WIDTH - 2;
  const tuned = joinRows([model, tuning(info), policy]);
  const start = roomAfter(tuned) >= MIN_FOLDER_WIDTH ? tuned : left;
  return spread(joinRows([start, folder(oneLine(place), roomAfter(start))]), right, width);
}

/** `marks` stand for what the tool log would show. */
export function statusPane(state: State, rect: Rect, clock: Clock, marks: Row): Pane {
  const doing = joinRows([waiting(state, rect.width), activity(state, clock)], ' ');
  const width = rect.width - 2;
  const row = state.session ? describe(state, state.session.info, doing, width, marks) : spread([], doing, width);
  return { rect, rows: [[[' ', 'plain'], ...row]] };
}

export function isTooSmall({ columns, rows }: Size): boolean {
  return columns < SMALLEST.columns || rows < SMALLEST.rows;
}

/** On a terminal that is too small, this is all that shows. */
export function tooSmallPane(state: State, rect: Rect): Pane {
  const { width, height } = rect;
  const waiting = isApprovalPending(state) ? 'An approval waits.' : 'A question waits.';
  const rows = [
    ...paragraph(`Too small: ${width}x${height}`, 'strong', width),
    ...(state.dialog ? paragraph(waiting, 'attention', width) : []),
    ...paragraph(`Make the window at least ${SMALLEST.columns}x${SMALLEST.rows}, or use --plain.`, 'plain', width),
  ];
  return { rect, rows };
}
