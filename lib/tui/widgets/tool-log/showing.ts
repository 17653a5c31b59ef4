// Whether the log is in sight, and how it looks while it is empty.
import { keyFor } from '../../input/keymap.js';
import type { Area, Pane } from '../../paint/pane.js';
import { openOverlay } from '../../state/overlay.js';
import { COLUMNS_FOR_TOOL_LOG, showsToolLog } from '../../state/preferences.js';
import type { State } from '../../state/state.js';
import { paragraph } from '../../views/text.js';

export function emptyToolLog({ rect, viewport: { width, height } }: Area): Pane {
  const rows = paragraph('Reads, edits and commands show here.', 'muted', width).slice(0, height);
  return { rect, border: { style: 'muted', topLeft: [['Tools', 'plain']] }, rows };
}

export function focusToolLog(state: State): State {
  const { live, calls } = state.transcript;
  const isZoomed = state.size.columns < COLUMNS_FOR_TOOL_LOG.withChatAndDetail;
  const shown = { ...state, isToolLogHidden: state.isToolLogHidden && undefined, chosenCall: undefined };
  return openOverlay(shown, { kind: 'tools', id: (live.at(-1) ?? calls.at(-1))?.id, isZoomed });
}

export function hideToolLog(state: State): State {
  return { ...state, isToolLogHidden: true, hint: `${keyFor('focus-tool-log')} brings the tool log back` };
}

export function toggleToolLog(state: State): State {
  if (showsToolLog(state)) return hideToolLog(state);
  return state.size.columns < COLUMNS_FOR_TOOL_LOG.least ? focusToolLog(state) : { ...state, isToolLogHidden: false };
}
