// Gives a key, or a turn of the wheel, to the picker or the pager.
import type { Keystroke } from '../../input/decoder.js';
import { withOverlay } from '../../state/overlay.js';
import { step, type State, type Step } from '../../state/state.js';
import { onPagerKey, scrolled } from './pager-keys.js';
import { moveInPicker, onPickerKey, type Runner } from './picker-keys.js';
import { askForMore, onSessionKey } from './session-picker.js';

/** Undefined leaves the key to what all overlays share. */
export function onOverlayKey(state: State, stroke: Keystroke, runner: Runner): Step | undefined {
  const { overlay } = state;
  if (overlay?.kind === 'pager') return onPagerKey(state, overlay, stroke);
  if (overlay?.kind !== 'picker') return undefined;
  return onSessionKey(state, overlay, stroke) ?? onPickerKey(state, overlay, stroke, runner);
}

/** A picker moves by one option, however many rows are asked for. */
export function scrollOverlay(state: State, rows: number): Step {
  const { overlay } = state;
  if (overlay?.kind === 'pager') return step(withOverlay(state, scrolled(state, overlay, rows)));
  if (overlay?.kind !== 'picker' || overlay.stage) return step(state);
  return askForMore(moveInPicker(state, overlay, Math.sign(rows)));
}
