// What was sent before, in this run and in earlier ones.
import { pastesIn } from '../../state/chips.js';
import { withText } from '../../state/draft.js';
import { withComposer, type State } from '../../state/state.js';

const MAX_ENTRIES = 1000;
const LONGEST_ENTRY = 20_000;

/** Each text once, at its latest place. */
function tidy(entries: readonly string[]): string[] {
  return [...new Set(entries.toReversed())].slice(0, MAX_ENTRIES).reverse();
}

/** The draft has left as `text`, so the composer starts afresh. */
export function afterSending(state: State, text: string): State {
  const { history, sentCount, pastes } = state.composer;
  const kept = text.length <= LONGEST_ENTRY && { history: tidy([...history, text]), sentCount: sentCount + 1 };
  const cuts = [state.draft.cut, ...(state.draft.olderCuts ?? [])].join('');
  const fresh = { undo: [], redo: [], pastes: pastesIn(cuts, pastes), pasting: undefined, browsing: undefined };
  return withComposer(state, { ...fresh, ...kept });
}

export function withEarlierHistory(state: State, entries: readonly string[]): State {
  const history = tidy([...entries, ...state.composer.history]);
  return withComposer(state, { history, browsing: undefined });
}

/** An entry is on show as it was recalled, so the arrows go on through the history and not through its rows. */
export function isBrowsing({ composer: { browsing }, draft }: State): boolean {
  return browsing?.shown === draft.text && draft.caret === draft.text.length;
}

/** Undefined where there is nothing further. Past the newest entry is the draft that was being written. */
export function browse(state: State, direction: -1 | 1): State | undefined {
  const { history, browsing } = state.composer;
  const { index, own } = browsing?.shown === state.draft.text ? browsing : { index: history.length, own: state.draft };
  const next = index + direction;
  if (next === history.length) return withComposer({ ...state, draft: own }, { browsing: undefined });
  const shown = history[next];
  if (shown === undefined) return undefined;
  return withComposer({ ...state, draft: withText(state.draft, shown) }, { browsing: { index: next, shown, own } });
}
