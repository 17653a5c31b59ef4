import type { Size, State } from './state/state.js';
import { composerHeight } from './widgets/composer/view.js';
import { overlayRect } from './views/overlays.js';
import { CHROME, type Area, type Rect } from './views/pane.js';
import { placePopup, type Popup } from './widgets/popup/view.js';
import { isTooSmall } from './widgets/status/too-small.js';
import { suggestionsHeight } from './widgets/composer/suggestions-view.js';

const MIN_COLUMNS_FOR_TOOL_LOG = 72;
const TOOL_LOG = { share: 0.36, min: 30, max: 64 };

export interface Layout {
  chat: Area;
  /** Absent when hidden, and on a narrow terminal until it is focused. */
  tools?: Area;
  popup?: Popup;
  composer: Rect;
  status: Rect;
}

function toolLogWidth({ columns }: Size): number {
  if (columns < MIN_COLUMNS_FOR_TOOL_LOG) return 0;
  return Math.min(TOOL_LOG.max, Math.max(TOOL_LOG.min, Math.round(columns * TOOL_LOG.share)));
}

export function layOut(state: State): Layout {
  const { columns, rows } = state.size;
  const status = { left: 0, top: rows - 1, width: columns, height: 1 };
  const height = Math.max(0, status.top - composerHeight(state));
  const composer = { left: 0, top: height, width: columns, height: status.top - height };
  const free = Math.max(0, height - suggestionsHeight(state));
  const dialog = state.steppedIn || state.overlay || isTooSmall(state.size) ? undefined : state.dialog;
  const popup = dialog && placePopup(state, dialog, { left: 0, top: 0, width: columns, height: free });
  const sideWidth = state.isToolLogHidden ? 0 : toolLogWidth(state.size);
  const isZoomed = state.overlay?.kind === 'tools' && (state.overlay.isZoomed || sideWidth === 0);
  // The panes give way to the popup rather than lie under it, since their latest rows explain the request.
  const paneHeight = isZoomed ? status.top : ((overlayRect(state) ?? popup?.rect)?.top ?? free);
  const area = (left: number, width: number): Area => ({
    rect: { left, top: 0, width, height: paneHeight },
    viewport: { width: Math.max(1, width - CHROME.width), height: Math.max(0, paneHeight - CHROME.height) },
  });
  const split = columns - sideWidth;
  return {
    chat: area(0, split),
    tools: isZoomed ? area(0, columns) : split < columns ? area(split, columns - split) : undefined,
    popup,
    composer,
    status,
  };
}
