import { oneLine } from '../../../base/sanitize.js';
import { nextBoundary, widthOf } from '../../paint/graphemes.js';
import { CHROME, type Pane, type Rect } from '../../paint/pane.js';
import { clipRow, rowWidth, spread, type Row, type Span } from '../../paint/row.js';
import { wrap } from '../../paint/wrap.js';
import type { State } from '../../state/state.js';
import type { Picker } from '../../state/widgets.js';
import { lineField, overlayBorder, sheet } from '../../views/sheet.js';
import { keyHint, paragraph } from '../../views/text.js';
import { matchesOf, selectedOption, type Match } from './picker.js';

const MAX_LIST_ROWS = 14;
const MAX_PREVIEW_ROWS = 3;
const MIN_LABEL_WIDTH = 16;
const MARK_WIDTH = 2;

function headerHeight({ size }: State): number {
  return size.rows < 16 ? 1 : 2;
}

/** It keeps its height while the list is filtered. */
export function pickerRect(state: State, { options, source }: Picker): Rect {
  return sheet(state, source === 'sessions' ? Infinity : headerHeight(state) + Math.min(options.length, MAX_LIST_ROWS));
}

function innerHeight(state: State, picker: Picker): number {
  return Math.max(0, pickerRect(state, picker).height - CHROME.height - headerHeight(state));
}

/** Sessions leave the lower part to a preview, where there is room. */
export function listHeight(state: State, picker: Picker): number {
  const height = innerHeight(state, picker);
  if (picker.source !== 'sessions') return height;
  return Math.max(1, Math.min(picker.options.length, height < 10 ? height : height >> 1));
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
  const nothing = picker.isLoading ? 'Loading…' : picker.options.length > 0 ? 'Nothing matches' : 'None yet';
  if (matches.length === 0) return [[[`  ${nothing}`, 'muted']]];
  const first = Math.max(0, Math.min(picker.selected - (height >> 1), matches.length - height));
  const shown = matches.slice(first, first + height);
  const widest = Math.max(MIN_LABEL_WIDTH, ...shown.map(({ option }) => widthOf(option.label)));
  const labelWidth = Math.max(1, Math.min(widest, width < 50 ? width - MARK_WIDTH : Math.floor(width * 0.55)));
  return shown.map((match, row) => optionRow(match, first + row === picker.selected, labelWidth, width));
}

function previewRows(picker: Picker, width: number, height: number): Row[] {
  const { preview } = picker;
  const id = selectedOption(picker)?.session?.id;
  if (id === undefined || height < 2) return [];
  const { messages = [], problem } = preview?.id === id ? preview : {};
  const rows = messages.flatMap(({ role, text }) => {
    const all = wrap(oneLine(text), width - MARK_WIDTH);
    const shown = [...all.slice(0, MAX_PREVIEW_ROWS - 1), all.slice(MAX_PREVIEW_ROWS - 1).join('')].filter(Boolean);
    return shown.map((part, row) =>
      clipRow(
        [
          [role === 'user' && row === 0 ? '› ' : '  ', 'muted'],
          [part.trimEnd(), role === 'user' ? 'strong' : 'plain'],
        ],
        width,
      ),
    );
  });
  const rule: Row = [[`── ${oneLine(id)} `.padEnd(width, '─'), 'muted']];
  const gap: Row[] = height > 4 ? [[]] : [];
  return [...gap, rule, ...(problem ? paragraph(oneLine(problem), 'bad', width) : rows.slice(1 + gap.length - height))];
}

function topRow({ stage, query }: Picker, width: number): { row: Row; column?: number } {
  if (!stage) return lineField('Find: ', query, 'type to filter', width);
  if (stage.kind === 'rename') return lineField('Title: ', stage.draft, '', width);
  const ending: Row = [['” for good?', 'danger']];
  return { row: [...clipRow([[`Delete “${stage.label}`, 'danger']], width - rowWidth(ending)), ...ending] };
}

function hints(picker: Picker): Row[] {
  const { stage, source } = picker;
  if (stage?.kind === 'delete') return [keyHint('really-delete', 'delete', 'danger'), keyHint('close', 'keep it')];
  if (stage) return [keyHint('choose', 'rename'), keyHint('close', 'cancel')];
  const close = keyHint('close', 'close');
  if (source === 'sessions') {
    return [keyHint('choose', 'open'), close, keyHint('rename', 'rename'), keyHint('delete', 'delete')];
  }
  const type = selectedOption(picker)?.choice.type;
  return [keyHint('choose', type === 'insert' ? 'insert' : type === 'action' ? 'do it' : 'choose'), close];
}

export function pickerPane(state: State, picker: Picker, rect: Rect): Pane {
  const width = rect.width - CHROME.width;
  const height = listHeight(state, picker);
  const list = listRows(picker, width, height);
  const { row, column } = topRow(picker, width);
  const count = matchesOf(picker).length;
  const place: Row = count > 0 ? [[`${picker.selected + 1}/${count}`, 'muted']] : [];
  return {
    rect,
    border: overlayBorder(state, rect.width, picker.title, hints(picker), place),
    rows: [
      row,
      ...(headerHeight(state) > 1 ? [[]] : []),
      ...Array.from({ length: height }, (_, index) => list[index] ?? []),
      ...previewRows(picker, width, innerHeight(state, picker) - height),
    ],
    caret: column === undefined ? undefined : { row: 0, column },
  };
}
