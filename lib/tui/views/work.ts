// How a piece of running work is told, in the list of sessions and on the board.
import { countOf } from '../../base/amounts.js';
import { oneLine } from '../../base/sanitize.js';
import { joinRows, type Row, type Span } from '../paint/row.js';
import type { Target, Work } from '../state/agents.js';

export const STATE_TITLES: Record<Work['state'], string> = {
  needs_you: 'Needs you',
  working: 'Working',
  to_review: 'To review',
  done: 'Done',
};

const MARKS: Record<Work['state'], Span> = {
  needs_you: ['?', 'attention'],
  working: ['●', 'accent'],
  to_review: ['✓', 'good'],
  done: ['○', 'muted'],
};

export const titleOf = ({ title, session_id }: Target) => oneLine(title).trim() || oneLine(session_id);

export const needYou = (count: number) => `${count} ${count === 1 ? 'needs' : 'need'} you`;

export function markOf({ state, wants, away }: Work): Span {
  if (away) return ['~', 'muted'];
  if (wants?.kind === 'failed') return ['✗', 'danger'];
  return wants?.kind === 'blocked' ? ['!', 'attention'] : MARKS[state];
}

export function changesRow({ files, added, removed, merges }: NonNullable<Work['changes']>, isWhole = false): Row {
  const size: Row = [
    [`+${added}`, 'good'],
    [` -${removed}`, 'bad'],
  ];
  const verdict: Row = merges ? [[isWhole ? 'merges cleanly' : 'merges', 'muted']] : [['conflicts', 'warning']];
  return joinRows([isWhole ? [[countOf(files, 'file'), 'plain']] : [], size, verdict], isWhole ? ' · ' : '  ');
}

/** What it wants, does or has to show. */
export function situationOf({ state, wants, progress, activity = '', changes, cwd, away }: Work): Row {
  if (away) return [['its host is away', 'muted']];
  // A worktree's long path would crowd out the file's name.
  const inShort = (text: string) => oneLine(text.replaceAll(`${cwd}/`, ''));
  if (wants) {
    const more = (wants.count ?? 1) - 1;
    return [
      [inShort(wants.text), wants.kind === 'failed' ? 'bad' : 'warning'],
      [more > 0 ? ` and ${more} more` : '', 'muted'],
    ];
  }
  if (state === 'to_review' && changes) return changesRow(changes);
  const steps: Row = progress && state === 'working' ? [[`${progress.done}/${progress.total} `, 'accent']] : [];
  return [...steps, [inShort(activity), 'muted']];
}
