import { nextBoundary, widthOf } from '../cells/graphemes.js';
import { clipRow, rowWidth, spread, type Row, type Span } from '../cells/row.js';
import { matchesOf, type Match, type Picker } from '../state/picker.js';
import type { State } from '../state/state.js';
import { lineField, overlayBorder, wholeScreen } from './overlay-frame.js';
import { CHROME, keyHint, type Pane, type Rect } from './pane.js';

const MAX_LIST_ROWS = 14;
const MIN_PANE_HEIGHT = CHROME.height + 1;
const MARK_WIDTH = 2;

function headerHeight({ size }: State): number {
  return size.rows < 16 ? 1 : 2;
}

/** It takes the composer's place, and keeps its height while the list is filtered. */
export function pickerRect(state: State, { options }: Picker): Rect {
  const whole = wholeScreen(state);
  const height = CHROME.height + headerHeight(state) + Math.max(1, Math.min(options.length, MAX_LIST_ROWS));
  return whole.height - height < MIN_PANE_HEIGHT ? whole : { ...whole, top: whole.height - height, height };
}

export function listHeight(state: State, picker: Picker): number {
  return Math.max(0, pickerRect(state, picker).height - CHROME.height - headerHeight(state));
}

function labelRow({ option: { label }, positions }: Match, isSelected: boolean): Row {
  const spans: Span[] = [];
  for (let start = 0, end = 0; start < label.length; start = end) {
    end = nextBoundary(label, start);
    spans.push([label.slice(start, end), positions.includes(start) ? 'flagged' : isSelected ? 'heading' : 'plain']);
  }
  return spans;
}

function optionRow(match: Match, isSelected: boolean, labelWidth: number, width: number): Row {
  const { current, note, detail } = match.option;
  const right: Row = current ? [['✓ current', 'good']] : note && width >= 50 ? [[note, 'muted']] : [];
  const label = clipRow(labelRow(match, isSelected), labelWidth);
  const gap = ' '.repeat(labelWidth - rowWidth(label) + 2);
  const hasRoom = detail && width - MARK_WIDTH - labelWidth - rowWidth(right) > 10;
  const rest: Row = hasRoom ? [[gap + detail, isSelected ? 'plain' : 'muted']] : [];
  return spread([[isSelected ? '› ' : '  ', 'heading'], ...label, ...rest], right, width);
}

function listRows(picker: Picker, width: number, height: number): Row[] {
  const matches = matchesOf(picker);
  if (matches.length === 0) return [[['  Nothing matches', 'muted']]];
  const first = Math.max(0, Math.min(picker.selected - (height >> 1), matches.length - height));
  const shown = matches.slice(first, first + height);
  const widest = Math.max(...shown.map(({ option }) => widthOf(option.label)));
  const labelWidth = Math.max(1, Math.min(widest, width < 50 ? width - MARK_WIDTH : Math.floor(width * 0.55)));
  return shown.map((match, row) => optionRow(match, first + row === picker.selected, labelWidth, width));
}

export function pickerPane(state: State, picker: Picker): Pane {
  const rect = pickerRect(state, picker);
  const width = rect.width - CHROME.width;
  const field = lineField('Find: ', picker.query, 'type to filter', width);
  const count = matchesOf(picker).length;
  const hints = [keyHint('choose', 'choose'), keyHint('close', 'close')];
  const place: Row = count > 0 ? [[`${picker.selected + 1}/${count}`, 'muted']] : [];
  return {
    rect,
    border: overlayBorder(state, rect.width, picker.title, hints, place),
    rows: [field.row, ...(headerHeight(state) > 1 ? [[]] : []), ...listRows(picker, width, listHeight(state, picker))],
    caret: { row: 0, column: field.column },
  };
}
