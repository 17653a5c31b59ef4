// What takes the keyboard for a while at the user's wish. A dialog waits out of sight until the last overlay closes.
import { oneLine } from '../../base/sanitize.js';
import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor, type Action } from '../input/keymap.js';
import type { List } from '../paint/list.js';
import { asUnseen } from './dialog.js';
import type { State } from './state.js';
import type { Line, Overlay, Pager } from './widgets.js';

export function openOverlay(state: State, overlay: Overlay): State {
  return { ...asUnseen(state), overlay: { ...overlay, under: state.overlay } };
}

export function withOverlay(state: State, overlay: Overlay): State {
  return { ...state, overlay: { ...overlay, under: state.overlay?.under } };
}

export function closeOverlay(state: State): State {
  return { ...asUnseen(state), overlay: state.overlay?.under };
}

/** An overlay that comes unbidden would take keys that are meant for something else. */
export function isKeyboardFree({ draft, steppedIn, overlay, dialog }: State): boolean {
  return draft.text === '' && !steppedIn && !overlay && !dialog?.stage && !dialog?.secret && !dialog?.choosing?.field;
}

export function openPager(state: State, title: string, lines: List<Line>, more?: Partial<Pager>): State {
  return openOverlay(state, { kind: 'pager', title: oneLine(title), lines, top: { block: 0, row: 0 }, ...more });
}

/** How far a key moves through an overlay, if it does. */
export function moveOf(stroke: Keystroke, page: number): number | undefined {
  const moves: Partial<Record<Action<'overlay'>, number>> = {
    'move-up': -1,
    'move-down': 1,
    'move-page-up': -Math.max(1, page),
    'move-page-down': Math.max(1, page),
    'move-start': -Infinity,
    'move-end': Infinity,
  };
  const action = actionFor('overlay', nameOf(stroke));
  return action && moves[action];
}
