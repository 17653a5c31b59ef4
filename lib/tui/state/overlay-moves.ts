import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor, type Action } from '../input/keymap.js';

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
