import { countOf } from '../../base/amounts.js';
import { oneLine } from '../../base/sanitize.js';
import { keyPairFor } from '../input/keymap.js';
import { CHROME, type Area, type Pane } from '../paint/pane.js';
import { joinFitting, joinRows, rowWidth, spread, type Row } from '../paint/row.js';
import type { Review } from '../state/agents.js';
import type { State } from '../state/state.js';
import { countsRow } from '../views/diff/counts.js';
import { visibleRows } from '../views/feed.js';
import { keyHint } from '../views/text.js';
import { changesRow, titleOf } from '../views/work.js';
import { commentsFor } from './acts.js';
import { diffOf, fileAt } from './comments.js';
import { reviewFeed, topOf } from './review-feed.js';
import { summaryOf } from './review-keys.js';

function hints(state: State, { target, query }: Review): Row[] {
  if (state.agents.field || state.agents.confirming) return [];
  const { length } = commentsFor(state, target);
  return [
    ...(query ? [keyHint('review-next-match', 'next match')] : []),
    keyHint('comment', 'comment'),
    ...(length > 0 ? [keyHint('send-comments', `send ${countOf(length, 'comment')}`, 'attention', 'warning')] : []),
    keyHint('merge-reviewed', 'merge'),
    keyHint('discard-reviewed', 'discard'),
    keyHint('close', query ? 'clear' : 'back'),
    keyHint('list-keys', 'keys'),
    [
      [keyPairFor('review-previous-file', 'review-next-file'), 'plain'],
      [' file', 'muted'],
    ],
    keyHint('review-search', 'search'),
  ];
}

export function reviewPane(state: State, review: Review, { rect, viewport }: Area): Pane {
  const { changes, target, cursor } = review;
  const title: Row = [
    ['Review', 'heading'],
    [` · ${titleOf(target)}`, 'plain'],
  ];
  if (!changes)
    return { rect, border: { style: 'accent', topLeft: title }, rows: [[['Comparing it with its base…', 'muted']]] };
  const diff = diffOf(changes);
  const feed = reviewFeed(state, review, diff, viewport.width);
  const { rows, footer: hasMore } = visibleRows(feed, topOf(feed, review, viewport), viewport.height);
  const { files } = diff.parsed;
  const place: Row = [
    [`${hasMore ? '↓ ' : ''}file ${fileAt(diff, cursor) + 1}/${files.length}`, hasMore ? 'attention' : 'muted'],
  ];
  const [first, ...more] = changes.conflicts;
  const clash: Row = first ? [[` in ${oneLine(first)}${more.length > 0 ? ` +${more.length}` : ''}`, 'warning']] : [];
  const summary = changesRow(summaryOf(changes), true);
  const into: Row = [[`into ${oneLine(changes.base)}`, 'muted']];
  const fullest = [joinRows([[...summary, ...clash], into]), [...summary, ...clash], summary];
  return {
    rect,
    border: {
      style: state.agents.field || state.agents.confirming ? 'muted' : 'accent',
      topLeft: title,
      topRight: fullest.find((row) => rowWidth(row) <= rect.width * 0.62) ?? changesRow(summaryOf(changes)),
      bottomLeft: joinFitting(hints(state, review), rect.width - 2 * CHROME.width - rowWidth(place)),
      bottomRight: place,
    },
    rows,
  };
}

export function filesPane(
  state: State,
  { changes, cursor, target }: Review,
  { rect, viewport }: Area,
): Pane | undefined {
  if (!changes) return undefined;
  const diff = diffOf(changes);
  const { files } = diff.parsed;
  const at = fileAt(diff, cursor);
  const first = Math.max(0, Math.min(at - (viewport.height >> 1), files.length - viewport.height));
  const rows = files.slice(first, first + viewport.height).map((file, index): Row => {
    const isChosen = first + index === at;
    const comments = commentsFor(state, target).filter(({ path }) => path === file.name).length;
    const marks = joinRows([comments > 0 ? [[`┃${comments}`, 'attention']] : [], countsRow(file)], ' ');
    const room = viewport.width - rowWidth(marks) - 3;
    const name = file.name.length > room ? `…${file.name.slice(1 - room).toWellFormed()}` : file.name;
    const style = changes.conflicts.includes(file.name) ? 'flagged' : isChosen ? 'heading' : 'plain';
    return spread(
      [
        [isChosen ? '› ' : '  ', 'heading'],
        [name, style],
      ],
      marks,
      viewport.width,
    );
  });
  return { rect, border: { style: 'muted', topLeft: [['Files', 'plain']] }, rows };
}
