import { oneLine } from '../../../base/sanitize.js';
import { widthOf } from '../../paint/graphemes.js';
import { CHROME, type Pane, type Rect } from '../../paint/pane.js';
import { clipRow, joinFitting, rowWidth, type Row } from '../../paint/row.js';
import type { State } from '../../state/state.js';
import { keyHint } from '../../views/text.js';
import { openList } from './suggestions.js';

const MAX_ROWS = 8;
const TITLES = { command: 'Commands', argument: 'Arguments', file: 'Files', history: 'Search the history' };

export function suggestionsHeight(state: State): number {
  const list = openList(state);
  if (!list) return 0;
  const room = Math.floor(state.size.rows / (state.dialog ? 8 : 3));
  return Math.max(1, Math.min(list.items.length, room, MAX_ROWS)) + CHROME.height;
}

export function suggestionsPane(state: State, rect: Rect): Pane | undefined {
  const list = openList(state);
  if (!list) return undefined;
  const { kind, items, selected } = list;
  const [count, width] = [rect.height - CHROME.height, rect.width - CHROME.width];
  const first = Math.max(0, Math.min(selected - (count >> 1), items.length - count));
  const shown = items.slice(first, first + count);
  const labelWidth = Math.max(...shown.map(({ label }) => widthOf(label)));
  const rows = shown.map(({ label, detail }, row): Row => {
    const isSelected = first + row === selected;
    const name: Row = [[`${isSelected ? '›' : ' '} ${label}`, isSelected ? 'heading' : 'plain']];
    const gap = ' '.repeat(Math.max(0, labelWidth + 4 - rowWidth(name)));
    return clipRow(detail ? [...name, [gap + oneLine(detail), isSelected ? 'plain' : 'muted']] : name, width);
  });
  const isPartial = kind === 'file' && state.composer.files?.truncated;
  const hints = [keyHint('complete', kind === 'history' ? 'take' : 'complete'), keyHint('close-list', 'close')];
  return {
    rect,
    border: {
      style: 'muted',
      topLeft: [
        [TITLES[kind], 'strong'],
        [isPartial ? ' · too many to search them all' : '', 'muted'],
      ],
      topRight: items.length > count ? [[`${selected + 1}/${items.length}`, 'muted']] : undefined,
      bottomLeft: joinFitting(hints, width - CHROME.width),
    },
    rows: rows.length > 0 ? rows : [[['  Nothing matches', 'muted']]],
  };
}
