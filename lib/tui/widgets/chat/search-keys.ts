// Search in the chat. It goes from one match to the next and counts none, so it lays out only parts that may match.
import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor } from '../../input/keymap.js';
import type { Viewport } from '../../paint/pane.js';
import { editLine, EMPTY_DRAFT } from '../../state/draft.js';
import { openOverlay, withOverlay } from '../../state/overlay.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Hit, Search } from '../../state/widgets.js';
import { isAbove, move, neighbour, resolve, rowsBetween, type Place } from '../../views/feed.js';
import { matchesIn, sieveOf } from './matches.js';
import { pageChat } from './scrolling.js';
import { chatFeed, type ChatFeed } from './view.js';

export function openSearch(state: State): State {
  return openOverlay(state, { kind: 'search', query: EMPTY_DRAFT, origin: state.anchors.chat });
}

function isBefore(one: Hit, other: Hit): boolean {
  return isAbove(one, other) || (!isAbove(other, one) && one.offset < other.offset);
}

function hitsAt(feed: ChatFeed, { block, part }: Place, query: string, sieve: RegExp): Hit[] {
  const source = feed.parts(block).source?.(part);
  if (source !== undefined && !sieve.test(source)) return [];
  const laidOut = feed.at(block, part);
  const rows = Array.from({ length: laidOut.length }, (_, row) => laidOut.at(row) ?? []);
  return matchesIn(rows, query).map(({ row, offset }) => ({ block, part, row, offset }));
}

/** The nearest match beyond `from`, short of the chat's end. */
function seek(feed: ChatFeed, query: string, from: Hit, direction: -1 | 1): Hit | undefined {
  const sieve = sieveOf(query);
  for (let at: Place = from; at.block >= 0 && at.block <= feed.length; at = neighbour(feed, at, direction)) {
    const hits = hitsAt(feed, at, query, sieve);
    const hit =
      direction === 1 ? hits.find((each) => isBefore(from, each)) : hits.findLast((each) => isBefore(each, from));
    if (hit) return hit;
  }
  return undefined;
}

function find(state: State, search: Search, { width, height }: Viewport, direction: -1 | 1): State {
  const feed = chatFeed(state, width);
  const query = search.query.text.trim();
  const foot = search.origin ? move(feed, search.origin, height) : { block: feed.length, part: 0, row: 0 };
  const otherEnd = { block: direction === 1 ? 0 : feed.length, part: 0, row: 0, offset: -1 };
  const near = query ? seek(feed, query, search.hit ?? { ...foot, offset: -1 }, direction) : undefined;
  const hit = near ?? (query ? seek(feed, query, otherEnd, direction) : undefined);
  const found = withOverlay(state, { ...search, hit, hasWrapped: hit && !near });
  if (!hit) return { ...found, anchors: { ...state.anchors, chat: search.origin } };
  // Held even at the end, so that text that arrives does not carry the match away.
  const { top } = resolve(feed, state.anchors.chat, height);
  const chat = rowsBetween(feed, top, hit, height) === -1 ? move(feed, hit, -(height >> 1)) : top;
  return { ...found, anchors: { ...state.anchors, chat } };
}

/** Marks that were drawn as written may have hidden a match, or it lay in what had not yet arrived. */
export function retrySearch(state: State, viewport: Viewport): State {
  const { overlay } = state;
  return overlay?.kind === 'search' && overlay.query.text && !overlay.hit ? find(state, overlay, viewport, -1) : state;
}

/** Undefined leaves the key to what all overlays share. */
export function onSearchKey(state: State, stroke: Keystroke, viewport: Viewport): Step | undefined {
  const search = state.overlay;
  if (search?.kind !== 'search') return undefined;
  const action = actionFor('search', nameOf(stroke));
  if (action) return step(find(state, search, viewport, action === 'search-older' ? -1 : 1));
  const page = stroke.type === 'key' ? actionFor('anywhere', stroke.name) : undefined;
  if (page === 'page-up' || page === 'page-down') return step(pageChat(state, viewport, page === 'page-up' ? -1 : 1));
  const query = editLine(search.query, stroke);
  if (!query) return undefined;
  if (query.text === search.query.text) return step(withOverlay(state, { ...search, query }));
  return step(find(state, { ...search, query, hit: undefined }, viewport, -1));
}
