// The frame that every dialog shares: where it sits, how it scrolls, and how it says that more is hidden.
import { keyFor } from '../../input/keymap.js';
import { inlineLines } from '../../markdown/spans.js';
import { CHROME, type Pane, type Rect, type Viewport } from '../../paint/pane.js';
import { joinFitting, joinRows, rowWidth, type Row } from '../../paint/row.js';
import { wrapRow } from '../../paint/wrap.js';
import type { Clock, State } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';
import type { Feed } from '../../views/feed.js';
import { keyHint } from '../../views/text.js';
import { approvalContent } from './approval-view.js';
import { heightOf, joinFeeds, rowByRow, viewOf, type BodyView } from './body.js';
import type { PopupContent } from './content.js';
import { searchControls } from './matches.js';
import { clarifyContent, confirmContent } from './question-view.js';
import { secretContent } from './secret-view.js';

const MIN_PANE_HEIGHT = CHROME.height + 1;
/** Heights of the whole dialog. Below `ample`, empty rows go to a body that needs them. */
const ROWS = { cramped: 12, ample: 30 };
const WIDTH_FOR_ONE_ROW_OF_KEYS = 70;
const BODY_ROWS_FOR_A_QUOTED_ROW = 5;
const MOST_QUOTED_ROWS = 3;
const ONLY_WATCHING: Pick<PopupContent, 'keys'> = { keys: [[['Read-only: this waits for another viewer', 'muted']]] };

/** What the model last said, and how many rows the chat needs to show it. */
interface Words {
  text: string;
  rows: number;
}

export interface Popup {
  rect: Rect;
  content: PopupContent;
  /** Stays in place above the body. */
  header: readonly Row[];
  body: Feed;
  bodyHeight: number;
  view: BodyView;
  isSearchable: boolean;
  /** Stays in place below the body. */
  footer: readonly Row[];
  /** Hints for the lower border. */
  otherKeys: readonly Row[];
  /** As it would be in another state. */
  again(state: State): Popup | undefined;
}

function contentOf(state: State, dialog: Dialog, room: Viewport): PopupContent {
  const { prompt } = dialog;
  if (prompt.kind === 'approval') return approvalContent(state, dialog, prompt, room);
  if (prompt.kind === 'clarify') return clarifyContent(state, dialog, prompt, room.width);
  return (prompt.kind === 'secret' ? secretContent : confirmContent)(dialog, prompt, room.width, state.seat);
}

/** Fills up to `limit` rows with hints, and hands back the rest. */
function flowKeys(keys: readonly Row[], width: number, limit: number): { rows: Row[]; rest: readonly Row[] } {
  const separator = ['    ', '   '].find((gap) => rowWidth(joinRows(keys, gap)) <= width) ?? '  ';
  const rows: Row[] = [];
  let rest = keys;
  while (rest.length > 0 && rows.length < limit) {
    let count = rest.length;
    while (count > 1 && rowWidth(joinRows(rest.slice(0, count), separator)) > width) count--;
    rows.push(joinRows(rest.slice(0, count), separator));
    rest = rest.slice(count);
  }
  return { rows, rest };
}

/** The end of the last paragraph, behind a bar, so that it cannot pass for the dialog's own words. */
function quoted({ text }: Words, width: number, limit: number): Row[] {
  if (limit < 1) return [];
  const paragraph = text.split(/\n\s*\n/).at(-1) ?? '';
  const all = wrapRow(inlineLines(paragraph.replace(/\s+/g, ' '), 'emphasis').flat(), width - 4);
  return all
    .slice(-limit)
    .map((row, n) => [['▎ ', 'muted'], [n === 0 && all.length > limit ? '…' : '', 'muted'], ...row]);
}

/** Undefined when the terminal has no room for even one row of the body. */
export function placePopup(state: State, dialog: Dialog, area: Rect, words?: Words): Popup | undefined {
  const inner = { width: area.width - CHROME.width, height: area.height - CHROME.height };
  if (inner.width < 8) return undefined;
  const content: PopupContent = {
    ...contentOf(state, dialog, inner),
    ...searchControls(dialog, inner.width),
    ...(state.readOnly && ONLY_WATCHING),
  };
  const { reasons = [], context, controls } = content;
  const [isCramped, isAmple] = [area.height < ROWS.cramped, area.height >= ROWS.ample];
  const keyRows = isCramped || (!isAmple && inner.width >= WIDTH_FOR_ONE_ROW_OF_KEYS) ? 1 : 3;
  const keys = flowKeys(content.keys ?? [], inner.width, keyRows);
  const room = inner.height - reasons.length - controls.length - keys.rows.length;
  if (room < 1) return undefined;

  // Where the context would crowd out what is being asked, it scrolls along after it.
  const pinned = context.length <= room / 3 ? context : [];
  const body = pinned === context ? content.body : joinFeeds(content.body, rowByRow(context));
  const needed = heightOf(body, room + 1);
  const free = room - pinned.length - needed;
  const gap: Row[] = isAmple || (!isCramped && free >= 2 + (words ? MOST_QUOTED_ROWS : 0)) ? [[]] : [];
  const isInChat = !words || !content.wantsWords || free - 2 * gap.length >= CHROME.height + words.rows;
  const quoteRows = Math.max(free, Math.floor((room - pinned.length) / BODY_ROWS_FOR_A_QUOTED_ROW));
  const quote = isInChat ? [] : quoted(words, inner.width, Math.min(MOST_QUOTED_ROWS, quoteRows));
  const above = [...quote, ...reasons, ...pinned];
  const header = above.length > 0 ? [...above, ...gap] : [];

  const spare = room + reasons.length - header.length - gap.length - needed;
  // Rows too few to hold the panes go to the popup.
  const top = spare >= MIN_PANE_HEIGHT ? spare : 0;
  const bodyHeight = needed + spare - top;
  const focusRow = content.bodyCaret?.row ?? content.focusRow;
  const scroll = dialog.stage ? dialog.stageScroll : dialog.scroll;
  const anchor = focusRow === undefined ? scroll : { block: Math.max(0, focusRow - (bodyHeight >> 1)), row: 0 };
  const view = viewOf(body, anchor, bodyHeight);

  const shown = view.below > 0 && content.keysBeforeEnd ? flowKeys(content.keysBeforeEnd, inner.width, keyRows) : keys;
  const footer = [...gap, ...controls, ...keys.rows.map((_, row) => shown.rows[row] ?? [])];
  const isSearchable = content.subject !== undefined && !dialog.stage && !dialog.search && spare < 0;
  const search = isSearchable && dialog.focus === 'dialog' ? [keyHint('search-request', 'search', 'strong')] : [];
  const otherKeys = [...shown.rest, ...(content.moves ?? []), ...search];
  const rect = { ...area, top, height: area.height - top };
  const again = (next: State) => next.dialog && placePopup(next, next.dialog, area, words);
  return { rect, content, header, body, bodyHeight, view, isSearchable, footer, otherKeys, again };
}

function caretOf({ content, header, bodyHeight, footer, view }: Popup): Pane['caret'] {
  const { bodyCaret, caretColumn, controls } = content;
  if (bodyCaret) return { row: header.length + bodyCaret.row - view.top.block, column: bodyCaret.column };
  if (caretColumn === undefined) return undefined;
  return { row: header.length + bodyHeight + footer.length - controls.length, column: caretColumn };
}

export function popupPane(popup: Popup, clock: Clock): Pane {
  const { rect, content, header, bodyHeight, view, footer, otherKeys } = popup;
  const { above, below } = view;
  const shown = content.subject?.framed?.(view, bodyHeight) ?? view.rows;
  const rows = [...header, ...Array.from({ length: bodyHeight }, (_, row) => shown[row] ?? []), ...footer];
  const hidden = joinRows([
    above > 0 ? [[`↑ ${above}${below > 0 ? '' : ' more'}`, 'attention']] : [],
    below > 0 ? [[`↓ ${below} more`, 'attention']] : [],
    above + below > 0 && !content.bodyCaret && otherKeys.length === 0
      ? [[keyFor(below > 0 ? 'page-down' : 'page-up'), 'plain']]
      : [],
  ]);
  const room = rect.width - CHROME.width - 2 - (hidden.length > 0 ? rowWidth(hidden) + 2 : 0);
  const moreKeys = joinFitting(otherKeys, room, '  ');
  return {
    rect,
    border: {
      style: content.borderStyle,
      topLeft: content.title,
      topRight: content.corner?.(clock),
      bottomLeft: rowWidth(moreKeys) <= room ? moreKeys : undefined,
      bottomRight: hidden,
    },
    rows,
    caret: caretOf(popup),
  };
}
