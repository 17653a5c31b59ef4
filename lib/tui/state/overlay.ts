// What takes the keyboard for a while at the user's wish. A dialog waits out of sight until the last overlay closes.
import { asUnseen } from './dialog.js';
import type { Pager } from '../widgets/overlays/pager-keys.js';
import type { Picker } from '../widgets/overlays/picker.js';
import type { Search } from '../widgets/chat/search.js';
import type { State } from './state.js';
import type { ToolFocus } from '../widgets/tool-log/keys.js';

export type Overlay = (Picker | Pager | Search | ToolFocus) & {
  /** What closing this one goes back to. */
  under?: Overlay;
};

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
