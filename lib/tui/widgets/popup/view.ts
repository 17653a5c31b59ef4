// The frame that every dialog shares: where it sits, how it scrolls, and how it says that more is hidden.
import { keyFor } from '../../input/keymap.js';
import { CHROME, type Pane, type Rect } from '../../paint/pane.js';
import { joinBlocks, joinFitting, joinRows, rowWidth, type Block, type Row } from '../../paint/row.js';
import type { Clock, State } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';
import { approvalContent } from './approval-view.js';
import type { PopupContent } from './content.js';
import { clarifyContent, confirmContent } from './question-view.js';
import { secretContent } from './secret-view.js';

const MIN_PANE_HEIGHT = CHROME.height + 1;
const MIN_ROWS_FOR_SPACING = 12;
const ONLY_WATCHING: Pick<PopupContent, 'keys'> = { keys: [[['Read-only: this waits for another viewer', 'muted']]] };

export interface Popup {
  rect: Rect;
  content: PopupContent;
  /** Stays in place above the body. */
  header: readonly Row[];
  body: Block;
  bodyHeight: number;
  /** Stays in place below the body. */
  footer: readonly Row[];
  /** Hints that found no room in the footer. */
  otherKeys: readonly Row[];
  scroll: number;
  maxScroll: number;
}

function contentOf(state: State, dialog: Dialog, width: number): PopupContent {
  const { prompt } = dialog;
  if (prompt.kind === 'approval') return approvalContent(state, dialog, prompt, width);
  if (prompt.kind === 'clarify') return clarifyContent(state, dialog, prompt, width);
  return (prompt.kind === 'secret' ? secretContent : confirmContent)(dialog, prompt, width);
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

/** Undefined when the terminal has no room for even one row of the body. */
export function placePopup(state: State, dialog: Dialog, area: Rect): Popup | undefined {
  const inner = area.width - CHROME.width;
  const content = { ...contentOf(state, dialog, inner), ...(state.readOnly && ONLY_WATCHING) };

  const gap: Row[] = area.height >= MIN_ROWS_FOR_SPACING ? [[]] : [];
  const keys = flowKeys(content.keys ?? [], inner, gap.length > 0 ? 3 : 1);
  const footer = [...gap, ...content.controls, ...keys.rows];
  const room = area.height - CHROME.height - footer.length;
  if (room < 1 || inner < 8) return undefined;

  // Where the context would crowd out what is being asked, it scrolls along after it.
  const pinsContext = content.context.length > 0 && content.context.length + gap.length <= room / 2;
  const header = pinsContext ? [...content.context, ...gap] : [];
  const body = pinsContext ? content.body : joinBlocks(content.body, content.context);
  const spare = room - header.length - body.length;
  // Rows too few to hold the panes go to the popup.
  const top = spare >= MIN_PANE_HEIGHT ? spare : 0;
  const bodyHeight = room - header.length - top;
  const maxScroll = Math.max(0, -spare);
  const rect = { ...area, top, height: area.height - top };
  const focusRow = content.bodyCaret?.row ?? content.focusRow;
  const wanted = focusRow === undefined ? dialog.scroll : focusRow - (bodyHeight >> 1);
  const scroll = Math.max(0, Math.min(wanted, maxScroll));
  return { rect, content, header, body, bodyHeight, footer, otherKeys: keys.rest, scroll, maxScroll };
}

function caretOf({ content, header, bodyHeight, footer, scroll }: Popup): Pane['caret'] {
  const { bodyCaret, caretColumn, controls } = content;
  if (bodyCaret) return { row: header.length + bodyCaret.row - scroll, column: bodyCaret.column };
  if (caretColumn === undefined) return undefined;
  return { row: header.length + bodyHeight + footer.length - controls.length, column: caretColumn };
}

export function popupPane(popup: Popup, clock: Clock): Pane {
  const { rect, content, header, body, bodyHeight, footer, otherKeys, scroll, maxScroll } = popup;
  const shown = Array.from({ length: bodyHeight }, (_, row) => body.at(scroll + row) ?? []);
  const rows = [...header, ...shown, ...footer];
  const hidden = joinRows([
    scroll > 0 ? [[`↑ ${scroll} more`, 'attention']] : [],
    scroll < maxScroll ? [[`↓ ${maxScroll - scroll} more`, 'attention']] : [],
    maxScroll > 0 && !content.bodyCaret && otherKeys.length === 0
      ? [[keyFor(scroll < maxScroll ? 'page-down' : 'page-up'), 'plain']]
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
