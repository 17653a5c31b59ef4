// What the log lists, and which of it is chosen.
import { escapeRegExp } from '../../../base/escape.js';
import type { ToolItem } from '../../../protocol/shapes.js';
import { wordsOf } from '../../paint/row.js';
import type { State } from '../../state/state.js';
import type { ToolFocus } from '../../state/widgets.js';
import { briefOf, lookOf } from '../../views/call.js';
import { standingSections, type Section } from './sections.js';

export interface Listing {
  calls: readonly ToolItem[];
  /** They follow the calls. */
  sections: Section['id'][];
  /** Among both. The last, if the chosen one has gone. */
  chosen: number;
}

const verdicts = new WeakMap<ToolItem, { query: string; isMatch: boolean }>();
let kept: { all: readonly ToolItem[]; query: string; calls: readonly ToolItem[] } | undefined;

function matches(call: ToolItem, query: string, words: readonly RegExp[]): boolean {
  const known = verdicts.get(call);
  // More letters can only narrow the list.
  if (known && (known.query === query || (!known.isMatch && query.startsWith(known.query)))) return known.isMatch;
  const texts = [call.name, call.summary, lookOf(call).word, wordsOf(briefOf(call)), call.diff ?? call.output ?? ''];
  const isMatch = words.every((word) => texts.some((text) => word.test(text)));
  verdicts.set(call, { query, isMatch });
  return isMatch;
}

function filtered(all: readonly ToolItem[], query: string): readonly ToolItem[] {
  if (kept?.all !== all || kept.query !== query) {
    const words = query
      .split(' ')
      .map((word) => new RegExp(escapeRegExp(word), word === word.toLowerCase() ? 'i' : ''));
    kept = { all, query, calls: all.filter((call) => matches(call, query, words)) };
  }
  return kept.calls;
}

export function queryOf(focus: ToolFocus | undefined): string {
  return focus?.filter?.query.text.trim() ?? '';
}

export function listingOf(state: State, focus?: ToolFocus): Listing {
  const query = queryOf(focus);
  const calls = query ? filtered(state.transcript.calls, query) : state.transcript.calls;
  const sections = query ? [] : standingSections(state, state.size.columns).map(({ id }) => id);
  if (!focus) return { calls, sections, chosen: -1 };
  const section = sections.findIndex((id) => id === focus.id);
  const chosen = section === -1 ? calls.findLastIndex(({ id }) => id === focus.id) : calls.length + section;
  return { calls, sections, chosen: chosen === -1 ? calls.length + sections.length - 1 : chosen };
}

export function chosenCallOf(state: State, focus: ToolFocus): ToolItem | undefined {
  const { calls, chosen } = listingOf(state, focus);
  return calls[chosen];
}

/** It went wrong, or was kept from running by something other than the user's own answer. */
export function isFailure({ state }: ToolItem): boolean {
  return state === 'failed' || state === 'blocked' || state === 'expired' || state === 'unattended';
}
