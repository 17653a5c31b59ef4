// The slash commands that open an overlay, or move to another session. A string says why one is refused.
import { keyFor } from '../input/keymap.js';
import { historyLines } from '../views/documents.js';
import { openPager } from '../widgets/overlays/pager-keys.js';
import { openPalette } from '../widgets/overlays/palette.js';
import { openSessionPicker } from '../widgets/overlays/session-picker.js';
import { isBusy, step, type State, type Step } from '../state/state.js';
import { STILL_OPENING } from '../state/tail.js';

export function palette(state: State, arg: string): Step | string {
  return arg ? '/palette takes no arguments.' : openPalette(state);
}

export function history(state: State, arg: string): Step | string {
  if (arg) return '/history takes no arguments.';
  if (!state.session) return STILL_OPENING;
  const { entries } = state.transcript;
  return step(
    entries.length > 0
      ? openPager(state, 'History', historyLines(entries))
      : { ...state, hint: 'Nothing has been said yet' },
  );
}

export function resume(state: State, arg: string, line: string): Step | string {
  if (!arg) return openSessionPicker(state);
  if (arg === state.session?.id) return step(state);
  if (isBusy(state) && !state.session?.info.kept) {
    return `Leaving would stop this turn. Wait for it, or press ${keyFor('interrupt')} first.`;
  }
  return step(state, { type: 'resume', line, idOrTitle: arg });
}

export function sessions(state: State, arg: string, line: string): Step | string {
  return arg === 'new' ? step(state, { type: 'new_session', line }) : resume(state, arg, line);
}
