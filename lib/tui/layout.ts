import { CHROME, type Area, type Rect } from './paint/pane.js';
import { COLUMNS_FOR_TOOL_LOG, showsToolLog } from './state/preferences.js';
import { isOnSessions, type State } from './state/state.js';
import { lastWords } from './widgets/chat/last-words.js';
import { searchRect } from './widgets/chat/search-view.js';
import { suggestionsHeight } from './widgets/composer/suggestions-view.js';
import { composerHeight } from './widgets/composer/view.js';
import { pagerRect } from './widgets/overlays/pager-view.js';
import { pickerRect } from './widgets/overlays/picker-view.js';
import { dialogs, type Popup } from './widgets/popup/index.js';
import { isTooSmall } from './widgets/status/view.js';

const TOOL_LOG = { share: 0.36, min: 30, max: 64, shareWithDetail: 0.68, widthForDetail: 100 };

/** Where each widget is. One that is absent is not shown. */
export interface Layout {
  /** It has a place even while it is covered, since what arrives may scroll it. */
  chat: Area & { isCovered: boolean };
  /** Absent when hidden, and on a narrow terminal until it is focused. */
  tools?: Area;
  /** Beside the tool log's list, while that has the keyboard and there is room. */
  detail?: Area;
  popup?: Popup;
  suggestions?: Rect;
  composer?: Rect;
  search?: Rect;
  overlay?: Rect;
  command?: Rect;
  status: Rect;
}

function listWidth(columns: number): number {
  return Math.min(TOOL_LOG.max, Math.max(TOOL_LOG.min, Math.round(columns * TOOL_LOG.share)));
}

/** Beside the chat. */
function toolLogWidth(state: State): number {
  const { columns } = state.size;
  if (state.overlay?.kind !== 'tools') return showsToolLog(state) ? listWidth(columns) : 0;
  if (columns >= COLUMNS_FOR_TOOL_LOG.withChatAndDetail) return Math.round(columns * TOOL_LOG.shareWithDetail);
  return columns < COLUMNS_FOR_TOOL_LOG.least ? 0 : listWidth(columns);
}

function toolLogAreas(rect: Rect): Pick<Layout, 'tools' | 'detail'> {
  if (rect.width < TOOL_LOG.widthForDetail) return { tools: areaOf(rect) };
  const width = listWidth(rect.width);
  const detail = areaOf({ ...rect, left: rect.left + width, width: rect.width - width });
  return { tools: areaOf({ ...rect, width }), detail };
}

function areaOf(rect: Rect): Area {
  const viewport = { width: Math.max(1, rect.width - CHROME.width), height: Math.max(0, rect.height - CHROME.height) };
  return { rect, viewport };
}

function overlayRect(state: State): Rect | undefined {
  const { overlay } = state;
  if (overlay?.kind === 'picker') return pickerRect(state, overlay);
  return overlay?.kind === 'pager' ? pagerRect(state, overlay) : undefined;
}

/** Pure, and the one source of sizes for both keys and views. */
export function layOut(state: State): Layout {
  const { columns, rows } = state.size;
  const band = (top: number, bottom: number): Rect => ({ left: 0, top, width: columns, height: bottom - top });
  const status = band(rows - 1, rows);
  const composer = band(Math.max(0, status.top - composerHeight(state)), status.top);
  const suggestions = band(Math.max(0, composer.top - suggestionsHeight(state)), composer.top);
  const split = columns - toolLogWidth(state);
  const dialog = state.steppedIn || state.overlay || isTooSmall(state.size) ? undefined : state.dialog;
  const popup =
    dialog && dialogs?.placePopup(state, dialog, band(0, suggestions.top), lastWords(state, split - CHROME.width));
  const search = state.overlay?.kind === 'search' ? searchRect(state) : undefined;
  const overlay = overlayRect(state);
  // The panes give way rather than lie under a dialog, since their latest rows explain the request.
  const paneHeight = (search ?? overlay ?? popup?.rect ?? suggestions).top;
  const chat = areaOf({ ...band(0, paneHeight), width: split });

  const covered = { chat: { ...chat, isCovered: true }, status };
  if (isTooSmall(state.size)) return { ...covered, status: band(0, rows) };
  if (isOnSessions(state)) return covered;
  if (state.steppedIn) return { ...covered, command: band(0, status.top) };
  if (state.overlay?.kind === 'tools' && (state.overlay.isZoomed || split === columns)) {
    return { ...covered, ...toolLogAreas(band(0, status.top)) };
  }
  return {
    chat: { ...chat, isCovered: false },
    ...(split < columns && toolLogAreas({ ...chat.rect, left: split, width: columns - split })),
    popup,
    suggestions: suggestions.height > CHROME.height ? suggestions : undefined,
    composer: search || overlay ? undefined : composer,
    search,
    overlay,
    status,
  };
}
