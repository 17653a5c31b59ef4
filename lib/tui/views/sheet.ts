// The box at the foot of the screen that an overlay or a search opens in.
import { keyFor } from '../input/keymap.js';
import { widthOf } from '../paint/graphemes.js';
import { CHROME, type Border, type Rect } from '../paint/pane.js';
import { joinFitting, rowWidth, type Row } from '../paint/row.js';
import { rowStarts, rowText } from '../paint/wrap.js';
import type { Draft } from '../state/draft.js';
import type { State } from '../state/state.js';

const MIN_PANE_HEIGHT = CHROME.height + 1;

/** All but the status bar. */
function wholeScreen({ size }: State): Rect {
  return { left: 0, top: 0, width: size.columns, height: Math.max(0, size.rows - 1) };
}

/** A box for so many rows at the foot of the screen. Rows too few to hold the panes above it go to the box. */
export function sheet(state: State, rows: number): Rect {
  const whole = wholeScreen(state);
  const height = CHROME.height + Math.max(1, rows);
  return whole.height - height < MIN_PANE_HEIGHT ? whole : { ...whole, top: whole.height - height, height };
}

function announcement({ dialog }: State, width: number): Row | undefined {
  if (!dialog) return undefined;
  const what = dialog.prompt.kind === 'approval' ? 'approval' : 'question';
  return [[width < 60 ? ` ${what} waits ` : ` ${what} waits: ${keyFor('close')} to see it `, 'attentionBadge']];
}

export function overlayBorder(state: State, width: number, title: string, hints: readonly Row[], place: Row): Border {
  const room = width - CHROME.width - 2 - (place.length > 0 ? rowWidth(place) + 2 : 0);
  return {
    style: 'accent',
    topLeft: [[title, 'heading']],
    topRight: announcement(state, width),
    bottomLeft: state.hint ? [[state.hint, 'attention']] : joinFitting(hints, room),
    bottomRight: place,
  };
}

/** A field of one row, which shows the part that holds the caret. */
export function lineField(label: string, { text, caret }: Draft, placeholder: string, width: number) {
  const starts = rowStarts(text, Math.max(1, width - widthOf(label) - 1));
  const part = starts.findLastIndex((start) => start <= caret);
  const row: Row = [[label, 'heading'], text ? [rowText(text, starts, part), 'plain'] : [placeholder, 'muted']];
  return { row, column: widthOf(label + text.slice(starts[part], caret)) };
}
