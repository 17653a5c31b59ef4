// A file's proposed text, or a long command, goes to the user's editor. What comes back is judged and shown again.
import { basename } from 'node:path';
import type { ApprovalRequest } from '../../../protocol/shapes.js';
import { keyFor } from '../../input/keymap.js';
import { paste } from '../../state/chips.js';
import { answer, asUnseen, withdrawAnswer, withStage } from '../../state/dialog.js';
import { EMPTY_DRAFT, insert } from '../../state/draft.js';
import type { ComposerEvent, ScreenEvent } from '../../state/events.js';
import { step, type State, type Step } from '../../state/state.js';
import { addNote } from '../../state/transcript.js';
import type { Dialog, Rewrite } from '../../state/widgets.js';
import { diffOf } from './change.js';
import { chosenFile, leftOutOf } from './file-list.js';
import { showHunk } from './scrolling.js';
import type { Popup } from './view.js';

/** A longer command is better edited in an editor. */
const IN_PLACE = { lines: 10, characters: 2000 };

export function keptHunks({ droppedHunks }: Dialog, { hunks = 0 }: ApprovalRequest): number[] {
  return Array.from({ length: hunks }, (_, hunk) => hunk).filter((hunk) => !droppedHunks.has(hunk));
}

/** Text that the engine refused is not lost: the editor gets it again. */
function openEditor(state: State, rewrite: Rewrite): Step {
  const { rewrite: last } = state;
  const isAgain = last?.promptId === rewrite.promptId && last.file?.path === rewrite.file?.path;
  const fileName = basename(rewrite.file?.path ?? 'command.sh');
  const effect = { type: 'open_editor', text: isAgain ? last.text : rewrite.text, fileName } as const;
  return step({ ...withdrawAnswer(state), rewrite: { ...rewrite, isOpen: true } }, effect);
}

export function startEdit(state: State, dialog: Dialog, request: ApprovalRequest): Step {
  const { prompt_id: promptId, command, action, editable } = request;
  if (action === 'command') {
    const isLong = command.length > IN_PLACE.characters || command.split('\n').length > IN_PLACE.lines;
    if (isLong) return openEditor(state, { promptId, text: `${command}\n` });
    return step(withStage(state, { kind: 'edit', draft: insert(EMPTY_DRAFT, command) }));
  }
  const refuse = (hint: string) => step({ ...withdrawAnswer(state), hint });
  const [diff, paths] = [diffOf(dialog), command.split('\n')];
  const index = diff?.files.length === paths.length ? chosenFile(diff, dialog) : -1;
  const path = paths[index];
  if (!diff || !path || !editable?.includes(path)) return refuse('This file has no text to edit');
  if (leftOutOf(diff, index, dialog) === 'all') return refuse(`It is left out; ${keyFor('toggle-file')} keeps it`);
  const hunks = dialog.droppedHunks.size > 0 ? keptHunks(dialog, request) : undefined;
  return step(withdrawAnswer(state), { type: 'read_proposal', promptId, file: { path, hunks } });
}

function onSaved(state: State, { promptId, file, text: given }: Rewrite, text: string, now: number): Step {
  const left = { ...asUnseen(state), rewrite: undefined };
  if (text === given) return step({ ...left, hint: 'Nothing was changed' });
  if (state.dialog?.prompt.prompt_id !== promptId)
    return step({ ...paste(left, text, now), hint: 'The request has gone, so your text is in the draft' });
  if (!file && text.trim() === '') return step({ ...left, hint: 'The command was empty, so it stays as it was' });
  const sent = { ...left, rewrite: { promptId, file, text, isOpen: false } };
  if (file) return answer(sent, { type: 'answer_with_text', promptId, file, text });
  return answer(sent, { type: 'answer_with_edit', promptId, command: text.replace(/\n$/, '') });
}

/** Undefined for an event that is the composer's. */
export function onRewriteEvent(
  state: State,
  event: ComposerEvent | Extract<ScreenEvent, { type: 'proposal_read' }>,
  now: number,
): Step | undefined {
  const { dialog, rewrite, overlay } = state;
  if (event.type === 'proposal_read') {
    const isWanted = dialog?.prompt.prompt_id === event.promptId && dialog.focus === 'dialog';
    return isWanted && !overlay && !rewrite?.isOpen ? openEditor(state, event) : undefined;
  }
  if (!rewrite?.isOpen) return undefined;
  if (event.type === 'editor_closed') return onSaved(state, rewrite, event.text, now);
  if (event.type !== 'editor_failed') return undefined;
  const transcript = addNote(state.transcript, 'error', event.message);
  return step({ ...asUnseen(state), rewrite: undefined, transcript, hint: event.message });
}

/** The request that follows an edit opens at the file that was edited. */
export function returnToRewritten(state: State, popup: Popup | undefined): State {
  const { dialog, rewrite } = state;
  const prompt = dialog?.prompt;
  if (!popup || prompt?.kind !== 'approval' || !prompt.edited || prompt.prompt_id === rewrite?.promptId) return state;
  const index = prompt.command.split('\n').indexOf(rewrite?.file?.path ?? '');
  const file = popup.content.subject?.change?.diff.files[index];
  const done = { ...state, rewrite: undefined };
  return file ? showHunk(done, popup, file.firstSection, true) : done;
}
