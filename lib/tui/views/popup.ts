// The frame that every dialog shares: where it sits, how it scrolls, and how it says that more is hidden.
import { joinRows, type Block, type Row } from '../cells/row.js';
import { keyFor } from '../keymap.js';
import type { Dialog, State } from '../state/state.js';
import { approvalContent } from './approval.js';
import { CHROME, type Pane, type PopupContent, type Rect } from './pane.js';
import { secretContent } from './secret.js';
import type { Clock } from './time.js';

const MIN_PANE_HEIGHT = CHROME.height + 1;
const MIN_ROWS_FOR_SPACING = 12;

export interface Popup {
  rect: Rect;
  content: PopupContent;
  /** Stays in place above the body. */
  header: readonly Row[];
  body: Block;
  bodyHeight: number;
  /** Stays in place below the body. */
  footer: readonly Row[];
  scroll: number;
  maxScroll: number;
}

function followedBy(block: Block, rows: readonly Row[]): Block {
  return { length: block.length + rows.length, at: (n) => (n < block.length ? block.at(n) : rows[n - block.length]) };
}

/** Undefined when the terminal has no room for even one row of the body. */
export function placePopup(state: State, dialog: Dialog, area: Rect): Popup | undefined {
  const inner = area.width - CHROME.width;
  const { prompt } = dialog;
  const content =
    prompt.kind === 'approval' ? approvalContent(state, dialog, prompt, inner) : secretContent(dialog, prompt, inner);

  const gap: Row[] = area.height >= MIN_ROWS_FOR_SPACING ? [[]] : [];
  const footer = [...gap, ...content.controls];
  const room = area.height - CHROME.height - footer.length;
  if (room < 1 || inner < 8) return undefined;

  // Where the context would crowd out what is being asked, it scrolls along after it.
  const pinsContext = content.context.length > 0 && content.context.length + gap.length <= room / 2;
  const header = pinsContext ? [...content.context, ...gap] : [];
  const body = pinsContext ? content.body : followedBy(content.body, content.context);
  const spare = room - header.length - body.length;
  // Rows too few to hold the panes go to the popup.
  const top = spare >= MIN_PANE_HEIGHT ? spare : 0;
  const bodyHeight = room - header.length - top;
  const maxScroll = Math.max(0, -spare);
  const rect = { ...area, top, height: area.height - top };
  return { rect, content, header, body, bodyHeight, footer, scroll: Math.min(dialog.scroll, maxScroll), maxScroll };
}

export function popupPane(popup: Popup, clock: Clock): Pane {
  const { rect, content, header, body, bodyHeight, footer, scroll, maxScroll } = popup;
  const shown = Array.from({ length: bodyHeight }, (_, row) => body.at(scroll + row) ?? []);
  const rows = [...header, ...shown, ...footer];
  const hidden = joinRows([
    scroll > 0 ? [[`↑ ${scroll} more`, 'attention']] : [],
    scroll < maxScroll ? [[`↓ ${maxScroll - scroll} more`, 'attention']] : [],
    maxScroll > 0 ? [[keyFor(scroll < maxScroll ? 'page-down' : 'page-up'), 'plain']] : [],
  ]);
  return {
    rect,
    border: {
      style: content.borderStyle,
      topLeft: content.title,
      topRight: content.corner?.(clock),
      bottomRight: hidden,
    },
    rows,
    caret:
      content.caretColumn === undefined
        ? undefined
        : { row: rows.length - content.controls.length, column: content.caretColumn },
  };
}
