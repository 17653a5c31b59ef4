// The keys that move about in a request, and leave parts of it out. None of them answers.
import type { Action } from '../../input/keymap.js';
import { withDialog } from '../../state/dialog.js';
import type { State } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';
import { isDivisible } from './change.js';
import { chosenFile, hunksOf } from './file-list.js';
import { lookAlong } from './queue.js';
import { hunksInView, pageDialog, scrollDialog, showHunk } from './scrolling.js';
import type { Popup } from './view.js';

/** Undefined makes the key text. */
type Look = (state: State, dialog: Dialog, popup: Popup) => State | undefined;

function changeIn({ stage }: Dialog, { content }: Popup) {
  return stage ? undefined : content.subject?.change?.diff;
}

/** It is not while the list of files fills the view. */
function isChosenInView({ hunk }: Dialog, { content: { subject }, view }: Popup): boolean {
  const [first = Infinity, last = -1] = (subject && hunksInView(subject, view)) ?? [];
  return first <= hunk && hunk <= last;
}

function toggled(state: State, { droppedHunks }: Dialog, hunks: number[]): State {
  const isOut = hunks.every((hunk) => droppedHunks.has(hunk));
  const next = new Set(droppedHunks);
  for (const hunk of hunks) next[isOut ? 'delete' : 'add'](hunk);
  return withDialog(state, { droppedHunks: next });
}

function toHunk(direction: -1 | 1): Look {
  return (state, dialog, popup) => {
    if (!changeIn(dialog, popup)) return state;
    return showHunk(state, popup, dialog.hunk + (isChosenInView(dialog, popup) ? direction : 0));
  };
}

function toFile(direction: -1 | 1): Look {
  return (state, dialog, popup) => {
    const diff = changeIn(dialog, popup);
    const file = diff?.files[chosenFile(diff, dialog) + (isChosenInView(dialog, popup) ? direction : 0)];
    if (file) return showHunk(state, popup, file.firstSection, true);
    return diff && direction < 0 ? scrollDialog(state, popup, -Infinity) : state;
  };
}

const toggleHunk: Look = (state, dialog, popup) => {
  const canLeaveOut = changeIn(dialog, popup) && isDivisible(dialog) && isChosenInView(dialog, popup);
  return canLeaveOut && dialog.focus === 'dialog' ? toggled(state, dialog, [dialog.hunk]) : pageDialog(state, popup, 1);
};

const toggleFile: Look = (state, dialog, popup) => {
  const diff = changeIn(dialog, popup);
  if (!diff || dialog.focus !== 'dialog') return undefined;
  if (!isDivisible(dialog)) return { ...state, hint: 'This change can only be made as a whole' };
  const shown = isChosenInView(dialog, popup) ? state : showHunk(state, popup, dialog.hunk, true);
  return toggled(shown, dialog, hunksOf(diff, chosenFile(diff, dialog)));
};

export const LOOKS: Partial<Record<Action<'approval'>, Look>> = {
  'dialog-up': (state, _, popup) => scrollDialog(state, popup, -1),
  'dialog-down': (state, _, popup) => scrollDialog(state, popup, 1),
  'dialog-page-up': (state, _, popup) => pageDialog(state, popup, -1),
  'dialog-page-down': (state, _, popup) => pageDialog(state, popup, 1),
  'dialog-start': (state, _, popup) => scrollDialog(state, popup, -Infinity),
  'dialog-end': (state, _, popup) => scrollDialog(state, popup, Infinity),
  'previous-hunk': toHunk(-1),
  'next-hunk': toHunk(1),
  'previous-file': toFile(-1),
  'next-file': toFile(1),
  'toggle-hunk': toggleHunk,
  'toggle-file': toggleFile,
  'previous-call': (state, dialog) => lookAlong(state, dialog, -1),
  'next-call': (state, dialog) => lookAlong(state, dialog, 1),
};
