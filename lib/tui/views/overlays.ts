import type { Row } from '../paint/row.js';
import type { State } from '../state/state.js';
import type { Frame } from '../frame.js';
import { overlayBorder, sheet } from './overlay-frame.js';
import { pagerPane, pagerRect } from '../widgets/overlays/pager-view.js';
import { keyHint, type Pane, type Rect } from './pane.js';
import { pickerPane, pickerRect } from '../widgets/overlays/picker-view.js';
import { searchPane } from '../widgets/chat/search-view.js';

/** The tool log has none: it keeps its own pane. */
export function overlayRect(state: State): Rect | undefined {
  const { overlay } = state;
  if (overlay?.kind === 'search') return sheet(state, 1);
  if (overlay?.kind === 'picker') return pickerRect(state, overlay);
  return overlay?.kind === 'pager' ? pagerRect(state, overlay) : undefined;
}

/** A picker or the pager takes the composer's place. Beside the tool log the composer stays, and shows its hints. */
export function overlaid(state: State, panes: Frame['panes']): Frame['panes'] {
  const { overlay, size } = state;
  if (!overlay) return panes;
  const { composer, ...rest } = panes;
  if (overlay.kind === 'picker') return { ...rest, overlay: pickerPane(state, overlay) };
  if (overlay.kind === 'pager') return { ...rest, overlay: pagerPane(state, overlay) };
  if (overlay.kind === 'search') return { ...rest, overlay: searchPane(state, overlay) };
  const hints = [
    keyHint('open-call', 'open'),
    keyHint('close', 'back'),
    keyHint('zoom', overlay.isZoomed ? 'unzoom' : 'zoom'),
    keyHint('hide', 'hide'),
    keyHint('list-keys', 'keys'),
  ];
  const { tools } = panes;
  const borderWith = (place: Row = []) => overlayBorder(state, size.columns, 'Tools', hints, place);
  if (tools?.rect.width === size.columns) return { tools: { ...tools, border: borderWith(tools.border?.bottomRight) } };
  const idle: Pane | undefined = composer && {
    ...composer,
    caret: undefined,
    border: { ...borderWith(), style: 'muted', topLeft: undefined },
  };
  return { ...rest, composer: idle };
}
