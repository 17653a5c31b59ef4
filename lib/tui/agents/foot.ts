// The box at the foot of the sessions screen: the field, a question before something is done, or what came of it.
import { oneLine } from '../../base/sanitize.js';
import { CHROME, type Pane, type Rect } from '../paint/pane.js';
import { clipRow, joinFitting, type Row } from '../paint/row.js';
import { placeOfComment, type Field } from '../state/agents.js';
import { hasVisibleDraft, isEngaged } from '../state/dialog.js';
import { EMPTY_DRAFT, rowsNearCaret, type Draft } from '../state/draft.js';
import { focusOf, type State } from '../state/state.js';
import { keyHint, paragraph } from '../views/text.js';
import { titleOf } from '../views/work.js';
import { draftWidth } from '../widgets/composer/view.js';
import { chosenRow } from './rows.js';

const MOST_ROWS = 6;
const MARK = '› ';
const NOTICE_STYLES = { info: 'good', warning: 'warning', error: 'bad' } as const;
const CONFIRMED: Record<string, string> = { start: 'start it', merge: 'merge', discard: 'discard' };

const roomIn = ({ size }: State) => Math.max(1, Math.min(MOST_ROWS, size.rows >> 2));

/** A review has a field only while something is being written. */
function draftOf({ agents: { field, guest, confirming }, overlay }: State): Draft | undefined {
  if (field) return field.draft;
  if (overlay?.kind === 'review' || (confirming && confirming.request.what !== 'start')) return undefined;
  return guest?.draft ?? EMPTY_DRAFT;
}

function messageRows(state: State): Row[] {
  const { notice, confirming } = state.agents;
  const width = Math.max(1, state.size.columns - CHROME.width);
  if (confirming) return paragraph(confirming.question, 'attention', width).slice(0, roomIn(state) + 1);
  return notice ? paragraph(notice.text, NOTICE_STYLES[notice.level], width).slice(0, roomIn(state)) : [];
}

function fieldRows(state: State, draft: Draft) {
  const { rows, caretRow, caretColumn } = rowsNearCaret(draft, draftWidth(state), MOST_ROWS);
  const height = Math.min(rows.length, roomIn(state));
  const first = Math.max(0, Math.min(caretRow - (height >> 1), rows.length - height));
  return {
    rows: rows.slice(first, first + height),
    caret: { row: caretRow - first, column: MARK.length + caretColumn },
  };
}

export function footHeight(state: State): number {
  const draft = draftOf(state);
  const rows = messageRows(state).length + (draft ? fieldRows(state, draft).rows.length : 0);
  return rows > 0 ? rows + CHROME.height : 0;
}

function wordsFor(field: Field): { title: string; placeholder: string; hints: Row[] } {
  const newLine = keyHint('newline', 'new line');
  switch (field.kind) {
    case 'search':
      return { title: 'Search', placeholder: '', hints: [keyHint('submit', 'done'), keyHint('close', 'cancel')] };
    case 'rename':
      return { title: 'Rename', placeholder: '', hints: [keyHint('submit', 'rename'), keyHint('close', 'cancel')] };
    case 'reply':
      return {
        title: `Reply to ${titleOf(field.target)}`,
        placeholder: 'It goes on in the background',
        hints: [keyHint('submit', 'send'), keyHint('close', 'keep as its draft'), newLine],
      };
    case 'comment':
      return {
        title: `Comment on ${oneLine(placeOfComment(field.about))}`,
        placeholder: 'Left empty, there is none',
        hints: [keyHint('submit', 'add to the review'), newLine],
      };
  }
}

function taskHints(state: State): Row[] {
  const { guest, query, discarded } = state.agents;
  const row = chosenRow(state);
  if (guest?.seat === 'zoomed') return [keyHint('enlarge-request', 'back to the list'), keyHint('list-keys', 'keys')];
  if (guest?.dialog && !guest.dialog.held && isEngaged(guest.dialog)) return [];
  if (guest && hasVisibleDraft(guest))
    return [
      keyHint('submit', 'start'),
      ...(row ? [keyHint('reply', 'send as a reply')] : []),
      keyHint('newline', 'new line'),
      keyHint('next-mode', 'mode'),
    ];
  const leave = [keyHint('close', query ? 'clear the search' : 'chat'), keyHint('list-keys', 'keys')];
  if (!row) return [...leave, keyHint('all-projects', 'all projects')];
  return [
    keyHint('open-session', 'open'),
    ...(guest?.dialog ? [keyHint('enlarge-request', 'enlarge')] : []),
    keyHint('reply', 'reply'),
    keyHint(
      'stop-session',
      row.state === 'to_review' ? 'discard' : row.wants && !row.wants.prompt_id ? 'dismiss' : 'stop',
    ),
    ...leave,
    ...(discarded.length > 0 ? [keyHint('restore-work', 'restore')] : []),
    keyHint('search-sessions', 'search'),
    keyHint('rename-session', 'rename'),
    keyHint('all-projects', 'all projects'),
  ];
}

function taskWords(state: State): ReturnType<typeof wordsFor> {
  const hints: Row[] = state.hint ? [[[state.hint, 'attention']]] : taskHints(state);
  return {
    title: state.remoteHost ? `New task on ${state.remoteHost}` : 'New task',
    placeholder: 'Describe a task: it starts in a worktree of its own',
    hints,
  };
}

export function footPane(state: State, rect: Rect): Pane | undefined {
  if (rect.height === 0) return undefined;
  const { field, confirming } = state.agents;
  const message = messageRows(state);
  const draft = draftOf(state);
  const words = field ? wordsFor(field) : draft && taskWords(state);
  const hasFocus = focusOf(state) === 'field';
  const shown = draft && fieldRows(state, draft);
  const lines = (shown?.rows ?? []).map(({ start, text }): Row => [
    [start === 0 ? MARK : '  ', hasFocus ? 'heading' : 'muted'],
    draft?.text ? [text, 'plain'] : [words?.placeholder ?? '', 'muted'],
  ]);
  const hints = confirming
    ? [keyHint('submit', CONFIRMED[confirming.request.what] ?? '', 'attention', 'plain'), keyHint('close', 'cancel')]
    : (words?.hints ?? []);
  return {
    rect,
    border: {
      style: confirming ? 'warning' : hasFocus && draft ? 'accent' : 'muted',
      topLeft: words && [[words.title, field ? 'heading' : 'plain']],
      bottomLeft: joinFitting(hints, rect.width - CHROME.width - 2),
    },
    rows: [...message, ...lines.map((line) => clipRow(line, rect.width - CHROME.width))],
    caret: shown && hasFocus ? { ...shown.caret, row: message.length + shown.caret.row } : undefined,
  };
}
