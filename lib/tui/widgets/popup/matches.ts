// How a search of the request looks.
import { grouped } from '../../../base/amounts.js';
import { rowWidth, spread, type Row } from '../../paint/row.js';
import type { Dialog } from '../../state/widgets.js';
import { patternOf } from '../../views/lines.js';
import { lineField } from '../../views/sheet.js';
import type { Found } from '../../views/styled-text.js';
import { keyHint } from '../../views/text.js';
import { pairHint, type PopupContent } from './content.js';

/** Its `hit` is the block of the current match. */
export function foundIn({ search }: Dialog): Found | undefined {
  const pattern = search && patternOf(search.query.text);
  return pattern && { pattern: new RegExp(pattern, `${pattern.flags}g`), hit: search.hits[search.at] };
}

/** The field takes the place of the answers. */
export function searchControls({ search, focus }: Dialog, width: number): Partial<PopupContent> | undefined {
  if (!search) return undefined;
  const { query, hits, at } = search;
  const count: Row = hits.length > 0 ? [[`${grouped(at + 1)} of ${grouped(hits.length)}`, 'muted']] : [];
  const place: Row = query.text && hits.length === 0 ? [['no match', 'warning']] : count;
  const { row, column } = lineField('Search: ', query, '', width - rowWidth(place) - 1);
  const keys = [keyHint('back', 'back', 'strong'), pairHint('dialog-up', 'dialog-down', 'match')];
  return {
    controls: [spread(row, place, width)],
    caretColumn: focus === 'dialog' ? column : undefined,
    keys: [],
    moves: focus === 'dialog' ? keys : [keyHint('switch-focus', 'to go on here', 'strong')],
  };
}
