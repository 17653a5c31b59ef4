// The pane beside the list, which shows whatever is chosen there.
import { oneLine } from '../../../base/sanitize.js';
import type { ToolItem } from '../../../protocol/shapes.js';
import { keyPairFor } from '../../input/keymap.js';
import type { List } from '../../paint/list.js';
import type { Area, Pane } from '../../paint/pane.js';
import type { Row } from '../../paint/row.js';
import { withOverlay } from '../../state/overlay.js';
import type { State } from '../../state/state.js';
import type { Anchor, CallDetail, Line, ToolFocus } from '../../state/widgets.js';
import { callLines, callTitle } from '../../views/call-page.js';
import { isReadFromEnd } from '../../views/call-preview.js';
import { diffLines } from '../../views/documents.js';
import { isAbove, scrollBy, visibleRows } from '../../views/feed.js';
import { linesFeed } from '../../views/lines.js';
import { listingOf } from './listing.js';
import { detailOf } from './look-up.js';
import { sectionPage } from './sections.js';
import { toolLogHints } from './view.js';

const START: Anchor = { block: 0, row: 0 };

let kept: { call: ToolItem; detail: CallDetail | undefined; lines: List<Line> } | undefined;

function linesOf(call: ToolItem, whole: CallDetail | undefined): List<Line> {
  const detail = call.diff ? undefined : whole;
  if (kept?.call !== call || kept.detail !== detail)
    kept = { call, detail, lines: call.diff ? diffLines(call.diff) : callLines(call, detail) };
  return kept.lines;
}

/** Without a `top`, the end stays in view. */
function pageOf(state: State, focus: ToolFocus): { title: string; lines: List<Line>; top: Anchor | undefined } {
  const { calls, sections, chosen } = listingOf(state, focus);
  const [call, section] = [calls[chosen], sections[chosen - calls.length]];
  const [title, lines] = call
    ? [callTitle(call), linesOf(call, detailOf(state, call))]
    : section
      ? sectionPage(state, section)
      : ['', []];
  const first = call && isReadFromEnd(call) ? undefined : START;
  return { title, lines, top: focus.scrolled ? focus.scrolled.top : first };
}

export function scrollDetail(state: State, area: Area | undefined, rows: number): State {
  const focus = state.overlay;
  if (!area || focus?.kind !== 'tools') return state;
  const { lines, top } = pageOf(state, focus);
  const { width, height } = area.viewport;
  return withOverlay(state, { ...focus, scrolled: { top: scrollBy(linesFeed({ lines }, width), top, height, rows) } });
}

export function detailPane(state: State, { rect, viewport }: Area, hasHints: boolean): Pane | undefined {
  const focus = state.overlay;
  if (focus?.kind !== 'tools') return undefined;
  const page = pageOf(state, focus);
  const { rows, top, footer } = visibleRows(linesFeed(page, viewport.width), page.top, viewport.height);
  const more = `${isAbove(START, top) ? '↑' : ''}${footer ? '↓' : ''}`;
  const place: Row = more ? [[`${more} ${keyPairFor('detail-up', 'detail-down')} scroll`, 'muted']] : [];
  const hints = hasHints ? toolLogHints(state, focus, rect.width, place) : { bottomRight: place };
  return {
    rect,
    border: { ...hints, style: 'muted', topLeft: page.title ? [[oneLine(page.title), 'strong']] : [] },
    rows,
  };
}
