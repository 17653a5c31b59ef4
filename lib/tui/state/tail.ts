// While a long session opens, only its end is on show. Places in that end must outlast the arrival of the whole.
import type { Anchor, State } from './state.js';
import type { Entry, Transcript } from './transcript.js';

export const STILL_OPENING = 'The session is still opening; try again in a moment.';

/** How many blocks the whole has before the first of the tail. */
function blocksBefore(tail: readonly Entry[], whole: readonly Entry[]): number | undefined {
  const [first] = tail;
  if (first?.id === undefined) return undefined;
  const index = whole.findLastIndex(({ id, role }) => id === first.id && role === first.role);
  return index === -1 ? undefined : index;
}

function moved<Place extends Anchor>(place: Place | undefined, blocks: number | undefined): Place | undefined {
  return place && blocks !== undefined ? { ...place, block: place.block + blocks } : undefined;
}

/** Where the user has scrolled or searched to, counted in the whole session. */
export function placesIn(whole: Transcript, state: State): Pick<State, 'anchors' | 'overlay'> {
  const { transcript: tail, anchors, overlay } = state;
  const entries = blocksBefore(tail.entries, whole.entries);
  return {
    anchors: { chat: moved(anchors.chat, entries), tools: moved(anchors.tools, blocksBefore(tail.calls, whole.calls)) },
    overlay:
      overlay?.kind === 'search'
        ? { ...overlay, origin: moved(overlay.origin, entries), hit: moved(overlay.hit, entries) }
        : overlay,
  };
}
