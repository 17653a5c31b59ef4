import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor } from '../../input/keymap.js';
import type { Area } from '../../paint/pane.js';
import { editLine, EMPTY_DRAFT } from '../../state/draft.js';
import { closeOverlay, moveOf, openPager, withOverlay } from '../../state/overlay.js';
import { step, type State, type Step } from '../../state/state.js';
import type { CallPart, Pager, ToolFocus } from '../../state/widgets.js';
import { callLines, callTitle } from '../../views/call-page.js';
import { isReadFromEnd } from '../../views/call-preview.js';
import { scrollBy } from '../../views/feed.js';
import { scrollDetail } from './detail.js';
import { chosenCallOf, isFailure, listingOf } from './listing.js';
import { detailOf } from './look-up.js';
import { sectionPage } from './sections.js';
import { hideToolLog } from './showing.js';
import { toolFeed } from './view.js';

const DETAIL_STEP = 3;

export function scrollToolLog(state: State, area: Area | undefined, rows: number): State {
  if (!area) return state;
  const { width, height } = area.viewport;
  const tools = scrollBy(toolFeed(state, width), state.anchors.tools, height, rows);
  return { ...state, anchors: { ...state.anchors, tools } };
}

function open(state: State, focus: ToolFocus, search?: Pager['search']): State {
  const { calls, sections, chosen } = listingOf(state, focus);
  const [call, section] = [calls[chosen], sections[chosen - calls.length]];
  if (!call) return section ? openPager(state, ...sectionPage(state, section), { search }) : state;
  // What the list has chosen may be only its last row, which the next call would change.
  const held = withOverlay(state, { ...focus, id: call.id });
  const end = isReadFromEnd(call) && !search ? { top: undefined } : {};
  return openPager(held, callTitle(call), callLines(call, detailOf(state, call)), { call, search, ...end });
}

export function moveInToolLog(state: State, focus: ToolFocus, move: number): State {
  const { calls, sections, chosen } = listingOf(state, focus);
  const next = Math.max(0, Math.min(calls.length + sections.length - 1, chosen + move));
  return withOverlay(state, { ...focus, id: calls[next]?.id ?? sections[next - calls.length], scrolled: undefined });
}

function toFailure(state: State, focus: ToolFocus, direction: -1 | 1): State {
  const { calls, chosen } = listingOf(state, focus);
  const failures = calls.flatMap((call, index) => (isFailure(call) ? index : []));
  const ahead = direction === 1 ? failures : failures.toReversed();
  const next = ahead.find((index) => (index - chosen) * direction > 0) ?? ahead[0];
  if (next === undefined) return { ...state, hint: focus.filter ? 'None of these has failed' : 'No call has failed' };
  return moveInToolLog(state, focus, next - chosen);
}

/** The engine has the whole of it. */
function copy(state: State, id: string | undefined, copies: CallPart): Step {
  return id ? step(state, { type: 'look_up', lookup: { what: 'call', id, copies } }) : step(state);
}

/** The keys that copy also work in the pager, while it shows a call. */
export function onOpenCallKey(state: State, stroke: Keystroke): Step | undefined {
  const id = state.overlay?.kind === 'pager' ? state.overlay.call?.id : undefined;
  const action = id && actionFor('tools', nameOf(stroke));
  if (action !== 'copy-result' && action !== 'copy-command') return undefined;
  return copy(state, id, action === 'copy-result' ? 'result' : 'command');
}

/** Every character is text while the filter is typed. Keys that are not text move through what it leaves. */
function filtering(state: State, focus: ToolFocus, stroke: Keystroke): State | undefined {
  const { filter } = focus;
  if (!filter) return undefined;
  const name = nameOf(stroke);
  const query = filter.isTyping && stroke.type !== 'key' ? editLine(filter.query, stroke) : undefined;
  const withFilter = (next: ToolFocus['filter']) => withOverlay(state, { ...focus, filter: next, scrolled: undefined });
  if (query) return withFilter({ ...filter, query });
  if (actionFor('overlay', name) === 'close') {
    return withOverlay(state, { ...focus, id: chosenCallOf(state, focus)?.id ?? focus.id, filter: undefined });
  }
  if (!filter.isTyping) return undefined;
  if (actionFor('composer', name) === 'submit')
    return withFilter(filter.query.text.trim() ? { ...filter, isTyping: false } : undefined);
  const edited = Math.abs(moveOf(stroke, 2) ?? 0) === 1 ? undefined : editLine(filter.query, stroke);
  return edited && withFilter({ ...filter, query: edited });
}

/** Undefined leaves the key to what all overlays share. */
export function onToolLogKey(
  state: State,
  stroke: Keystroke,
  { tools, detail }: { tools?: Area; detail?: Area },
): Step | undefined {
  const focus = state.overlay;
  if (focus?.kind !== 'tools') return undefined;
  const filtered = filtering(state, focus, stroke);
  if (filtered) return step(filtered);
  const action = actionFor('tools', nameOf(stroke));
  switch (action) {
    case 'open-call':
      return step(open(state, focus));
    case 'search-call':
      return step(open(state, focus, { query: EMPTY_DRAFT, isTyping: true, hits: [], at: 0, from: 0 }));
    case 'filter-calls':
      return step(
        withOverlay(state, { ...focus, filter: { query: focus.filter?.query ?? EMPTY_DRAFT, isTyping: true } }),
      );
    case 'next-failure':
    case 'previous-failure':
      return step(toFailure(state, focus, action === 'next-failure' ? 1 : -1));
    case 'copy-result':
    case 'copy-command':
      return copy(state, chosenCallOf(state, focus)?.id, action === 'copy-result' ? 'result' : 'command');
    case 'detail-up':
    case 'detail-down':
      return step(scrollDetail(state, detail, action === 'detail-up' ? -DETAIL_STEP : DETAIL_STEP));
    case 'zoom':
      return step(withOverlay(state, { ...focus, isZoomed: !focus.isZoomed }));
    case 'hide':
      return step(hideToolLog(closeOverlay(state)));
    case 'leave-tool-log':
      return step(closeOverlay(state));
    case undefined: {
      const move = moveOf(stroke, (tools?.viewport.height ?? 0) >> 1);
      return move === undefined ? undefined : step(moveInToolLog(state, focus, move));
    }
  }
}
