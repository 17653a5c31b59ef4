// Where the parts of the sessions screen are: the one source of sizes for its keys and its views.
import { CHROME, type Area, type Rect } from '../paint/pane.js';
import type { State } from '../state/state.js';
import { lastWords } from '../widgets/chat/last-words.js';
import { dialogs, type Popup } from '../widgets/popup/index.js';
import { isTooSmall } from '../widgets/status/view.js';
import { footHeight } from './foot.js';
import { listed } from './rows.js';

const LIST = { share: 0.4, min: 33, max: 60, columnsBesideTail: 76, shareAboveTail: 0.3 };
const FILES = { columns: 110, width: 32 };

export interface ListPlaces {
  /** Absent while a request has the whole screen. */
  list?: Area;
  /** Its request takes room from the tail. */
  tail: Area;
  popup?: Popup;
  foot: Rect;
}

function areaOf(rect: Rect): Area {
  const viewport = { width: Math.max(1, rect.width - CHROME.width), height: Math.max(0, rect.height - CHROME.height) };
  return { rect, viewport };
}

function bands(state: State): { body: Rect; foot: Rect } {
  const { columns: width, rows } = state.size;
  const top = Math.max(0, rows - 1 - footHeight(state));
  return { body: { left: 0, top: 0, width, height: top }, foot: { left: 0, top, width, height: rows - 1 - top } };
}

function beside(body: Rect, width: number): [Rect, Rect] {
  return [
    { ...body, width },
    { ...body, left: width, width: body.width - width },
  ];
}

function listWidth({ size: { columns }, agents }: State): number {
  if (agents.guest?.seat === 'zoomed' || columns < LIST.columnsBesideTail) return 0;
  return Math.min(LIST.max, Math.max(LIST.min, Math.round(columns * LIST.share)));
}

export const tailWidth = (state: State) => state.size.columns - listWidth(state);

function divide(state: State, body: Rect): [list: Rect | undefined, session: Rect] {
  if (state.agents.guest?.seat === 'zoomed') return [undefined, body];
  if (listed(state).length === 0) return [body, { ...body, top: body.height, height: 0 }];
  if (listWidth(state) > 0) return beside(body, listWidth(state));
  const height = Math.min(body.height, CHROME.height + Math.max(1, Math.floor(body.height * LIST.shareAboveTail) - 1));
  return [
    { ...body, height },
    { ...body, top: height, height: body.height - height },
  ];
}

export function listPlaces(state: State): ListPlaces {
  const { guest } = state.agents;
  const { body, foot } = bands(state);
  const [list, session] = divide(state, body);
  const words = guest && lastWords(guest, session.width - CHROME.width);
  const placed = guest?.dialog && !isTooSmall(state.size) && dialogs?.placePopup(guest, guest.dialog, session, words);
  const popup = placed || undefined;
  const tail = areaOf({ ...session, height: session.height - (popup?.rect.height ?? 0) });
  return { list: list && areaOf(list), tail, popup, foot };
}

export function reviewPlaces(state: State): { files?: Area; diff: Area; foot: Rect } {
  const { body, foot } = bands(state);
  if (body.width < FILES.columns || (state.agents.review?.changes?.files ?? 0) < 2) return { diff: areaOf(body), foot };
  const [files, diff] = beside(body, FILES.width);
  return { files: areaOf(files), diff: areaOf(diff), foot };
}
