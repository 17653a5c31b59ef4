// While the request is being searched every letter is part of the query, so none can answer.
import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor } from '../../input/keymap.js';
import { withDialog, withdrawAnswer } from '../../state/dialog.js';
import { editLine, EMPTY_DRAFT } from '../../state/draft.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';
import { move } from '../../views/feed.js';
import { patternOf } from '../../views/lines.js';
import type { Subject } from './content.js';
import { showFrom } from './scrolling.js';
import type { Popup } from './view.js';

type Search = NonNullable<Dialog['search']>;

const ROWS_ABOVE_MATCH = 3;

export function openSearch(state: State, { view }: Popup): State {
  return withDialog(withdrawAnswer(state), { search: { query: EMPTY_DRAFT, hits: [], at: 0, from: view.top.block } });
}

function atMatch(state: State, popup: Popup, search: Search): State {
  const found = withDialog(state, { search });
  const hit = search.hits[search.at];
  const marked = hit === undefined ? undefined : popup.again(found);
  const subject = marked?.content.subject;
  if (hit === undefined || !marked || !subject) return found;
  const block = subject.drawnAt(hit);
  const rows = subject.feed.at(block);
  let row = 0;
  while (row < rows.length && !rows.at(row)?.some(([, style]) => style === 'foundCurrent')) row++;
  const above = Math.min(ROWS_ABOVE_MATCH, marked.bodyHeight >> 1);
  const top = move(subject.feed, { block, row: row % rows.length || 0 }, -above);
  return showFrom(found, marked, top, subject.change?.diff.entries[hit - subject.change.start]?.section);
}

function blocksMatching(subject: Subject, query: string): number[] {
  const pattern = patternOf(query);
  const hits: number[] = [];
  for (let block = 0; pattern && block < subject.feed.length; block++)
    if (pattern.test(subject.textAt(block))) hits.push(block);
  return hits;
}

export function onSearchKey(state: State, search: Search, stroke: Keystroke, popup: Popup): Step | undefined {
  const action = stroke.type === 'key' ? actionFor('approval', nameOf(stroke)) : undefined;
  const { hits, at, from } = search;
  if (action === 'dialog-up' || action === 'dialog-down' || action === 'confirm' || action === 'search-request') {
    const next = (at + hits.length + (action === 'dialog-up' ? -1 : 1)) % hits.length || 0;
    return step(atMatch(state, popup, { ...search, at: next }));
  }
  const query = editLine(search.query, stroke);
  if (!query || !popup.content.subject) return undefined;
  if (query.text === search.query.text) return step(withDialog(state, { search: { ...search, query } }));
  const found = blocksMatching(popup.content.subject, query.text);
  const first = found.findIndex((block) => block >= from);
  return step(atMatch(state, popup, { query, hits: found, at: Math.max(0, first), from }));
}
