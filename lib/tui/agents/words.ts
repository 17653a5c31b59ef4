// The list and a review as lines, for plain mode.
import { dollars } from '../../base/amounts.js';
import { oneLine, reveal } from '../../base/sanitize.js';
import { wordsOf } from '../paint/row.js';
import type { State } from '../state/state.js';
import { changesRow, situationOf, STATE_TITLES, titleOf } from '../views/work.js';
import { aboutEntry, diffOf } from './comments.js';
import { hostsInWords, tagsOf } from './list-view.js';
import { summaryOf } from './review-keys.js';
import { listed } from './rows.js';

const SIGNS: Record<string, string> = { added: '+', removed: '-' };

/** Undefined until there is something to say. */
export function listInWords(state: State): string[] | undefined {
  const { rows: all, numbers } = state.agents;
  if (!all) return undefined;
  const rows = listed(state);
  const lines = rows.flatMap((row, index) => {
    const situation = [
      row.wants?.kind,
      wordsOf(row.state === 'to_review' && row.changes ? changesRow(row.changes, true) : situationOf(row)),
    ];
    const facts = [
      ...tagsOf(state, row),
      situation.filter(Boolean).join(': '),
      row.branch,
      row.cost_usd && dollars(row.cost_usd),
    ];
    const line = `  ${numbers.of[row.id]}. ${oneLine([titleOf(row), ...facts].filter(Boolean).join('; '))}`;
    return row.state === rows[index - 1]?.state ? [line] : [`${STATE_TITLES[row.state]}:`, line];
  });
  const unlisted = all.length - rows.length;
  return [
    ...hostsInWords(state).map(({ text }) => text),
    ...(rows.length > 0 ? lines : ['No session is listed.']),
    ...(unlisted > 0 ? [`/agents all lists ${unlisted} more.`] : []),
    '/agents open NUMBER goes to one, and its request. /agents start TASK starts one. /help agents has the rest.',
  ];
}

export function reviewInWords({ agents: { review, numbers } }: State): string[] | undefined {
  if (!review?.changes) return undefined;
  const { changes, target } = review;
  const diff = diffOf(changes);
  const lines = diff.parsed.entries.flatMap(({ kind }, index) => {
    const { path, line } = aboutEntry(diff, index) ?? {};
    if (kind === 'file') return `File ${path}:`;
    return kind === 'hunk' ? [] : `  ${line ?? ''} ${SIGNS[kind] ?? ' '} ${reveal(diff.textAt(index))}`;
  });
  const number = numbers.of[target.id] ?? target.session_id;
  return [
    ...lines,
    oneLine(
      `${titleOf(target)}, against ${changes.base}: ${wordsOf(changesRow(summaryOf(changes), true))} ${changes.conflicts.join(', ')}`,
    ).trim(),
    `Next: /agents comment ${number} FILE:LINE TEXT, /agents merge ${number} or /agents discard ${number}.`,
  ];
}
