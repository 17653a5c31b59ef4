import { oneLine } from '../../../base/sanitize.js';
import type { Attachment } from '../../../protocol/shapes.js';
import { CHROME, type Pane, type Rect } from '../../paint/pane.js';
import { cachedByWidth, clipRow, joinFitting, type Row } from '../../paint/row.js';
import { chipsIn } from '../../state/chips.js';
import { rowsNearCaret, shellCommandOf, type Draft } from '../../state/draft.js';
import { runningCommands } from '../../state/running-commands.js';
import { focusOf, isBusy, type State } from '../../state/state.js';
import { WANTS_INPUT } from '../../views/call.js';
import { keyHint } from '../../views/text.js';
import { commandOf, enterAccepts, openList } from './suggestions.js';

const MAX_ROWS = 10;
const ROWS_FOR_DIALOG_AND_BORDER = 30;
const MARK = '› ';
const SHELL_TITLE: Row = [
  ['Shell', 'attention'],
  [' · the model sees none of it', 'muted'],
];

const nearCaret = cachedByWidth((draft: Draft, width) => rowsNearCaret(draft, width, MAX_ROWS));

/** One cell is kept for the caret at the end of a full row. */
export function draftWidth({ size }: State): number {
  return Math.max(1, size.columns - CHROME.width - MARK.length - 1);
}

/** On a short terminal, an empty composer gives its border to what is being reviewed. */
function isFolded({ dialog, draft, size, overlay }: State): boolean {
  const isReview = dialog?.prompt.kind === 'approval' || dialog?.prompt.kind === 'confirm';
  return isReview && !overlay && draft.text === '' && size.rows < ROWS_FOR_DIALOG_AND_BORDER;
}

export function composerHeight(state: State): number {
  if (isFolded(state)) return 1;
  // On a small terminal a dialog needs the room more.
  const share = Math.floor(state.size.rows / (state.dialog ? 8 : 3));
  const { rows } = nearCaret(state.draft, draftWidth(state));
  return Math.max(1, Math.min(rows.length, share, MAX_ROWS)) + CHROME.height;
}

function spansOf(text: string, start: number, chips: ReturnType<typeof chipsIn>): Row {
  const inRow = (at: number) => Math.max(0, at - start);
  const edges = [0, ...chips.flatMap(({ from, to }) => [inRow(from), inRow(to)])];
  return edges.map((edge, n) => [text.slice(edge, edges[n + 1]), n % 2 ? 'infoBadge' : 'plain']);
}

function usageTitle(state: State): Row | undefined {
  const name = commandOf(state);
  const usage = name && state.composer.catalog?.usage[name];
  return usage ? [[oneLine(`${name} ${usage}`), 'muted']] : undefined;
}

function nameOf(attachment: Attachment): string {
  return 'path' in attachment ? attachment.path.replace(/.*\//s, '') : attachment.name;
}

function attachedTitle({ attachments }: State): Row | undefined {
  if (attachments.length === 0) return undefined;
  return [
    [`Attached: ${oneLine(attachments.map(nameOf).join(', '))}`, 'accent'],
    [' · /image clear', 'muted'],
  ];
}

function hints(state: State): Row[] {
  if (state.hint) return [[[state.hint, 'attention']]];
  const [command] = runningCommands(state);
  if (command?.awaiting_input) {
    const waits: Row = [[`a command ${WANTS_INPUT}`, 'attention']];
    return [[...keyHint('step-in', '· ', 'attention'), ...waits], ...usualHints(state)];
  }
  return usualHints(state);
}

function usualHints(state: State): Row[] {
  const list = openList(state);
  if (list && enterAccepts(state, list)) return [keyHint('submit', 'take what is selected')];
  if (state.dialog)
    return state.dialog.focus === 'dialog'
      ? [keyHint('switch-focus', 'write a message'), keyHint('list-keys', 'keys')]
      : [];
  if (shellCommandOf(state.draft) !== undefined) return [keyHint('submit', 'run'), keyHint('newline', 'new line')];
  if (isBusy(state)) {
    const stepIn = state.transcript.live.some((call) => call.interactive && !call.awaiting_input)
      ? [keyHint('step-in', 'step in')]
      : [];
    return [
      keyHint('interrupt', 'stop'),
      keyHint('submit', 'queue a message'),
      ...(state.queued.length > 0 ? [keyHint('edit-queued', 'edit queued')] : []),
      ...stepIn,
    ];
  }
  return [
    keyHint('submit', 'send'),
    keyHint('list-keys', 'keys'),
    keyHint('palette', 'commands'),
    keyHint('newline', 'new line'),
    keyHint('next-mode', 'mode'),
    keyHint('page-up', 'scroll'),
  ];
}

export function composerPane(state: State, rect: Rect): Pane {
  const { rows, caretRow, caretColumn } = nearCaret(state.draft, draftWidth(state));
  const height = rect.height - CHROME.height;
  const first = Math.max(0, Math.min(caretRow - (height >> 1), rows.length - height));
  const hasFocus = focusOf(state) === 'composer';
  if (isFolded(state)) {
    const lead = `  ${MARK}`;
    const row: Row = [[lead, hasFocus ? 'heading' : 'muted'], ...joinFitting(hints(state), rect.width - lead.length)];
    return { rect, rows: [clipRow(row, rect.width)], caret: hasFocus ? { row: 0, column: lead.length } : undefined };
  }
  const isShell = shellCommandOf(state.draft) !== undefined;
  const chips = chipsIn(state.draft.text, state.composer.pastes);
  const shown = rows
    .slice(first, first + height)
    .map(({ start, text }): Row => [
      [start === 0 ? MARK : '  ', hasFocus ? (isShell ? 'attention' : 'heading') : 'muted'],
      ...spansOf(text, start, chips),
    ]);
  const placeholder: Row = [...(shown[0] ?? []), [state.dialog || isBusy(state) ? '' : 'Type a message', 'muted']];
  return {
    rect,
    border: {
      style: hasFocus ? (isShell ? 'warning' : 'accent') : 'muted',
      topLeft: isShell ? SHELL_TITLE : (usageTitle(state) ?? attachedTitle(state)),
      topRight: first > 0 ? [['↑ more', 'muted']] : undefined,
      bottomLeft: joinFitting(hints(state), rect.width - 2 * CHROME.width),
      bottomRight: first + height < rows.length ? [['↓ more', 'muted']] : undefined,
    },
    rows: state.draft.text === '' ? [placeholder] : shown,
    caret: hasFocus ? { row: caretRow - first, column: MARK.length + caretColumn } : undefined,
  };
}
