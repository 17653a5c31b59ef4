import { oneLine } from '../../text/sanitize.js';
import { previousBoundary } from '../cells/graphemes.js';
import type { Keystroke } from '../input/decoder.js';
import { actionFor } from '../keymap.js';
import { answer, withDialog } from './dialog.js';
import { leaveSession } from './session.js';
import { step, type Dialog, type State, type Step } from './state.js';

/** Undefined leaves the key to the rest of the screen. */
export function onSecretKey(state: State, dialog: Dialog, stroke: Keystroke): Step | undefined {
  const { secret, focus } = dialog;
  const fill = (text: string) => step(withDialog(state, { secret: text, focus: 'dialog' }));
  const reply = (text: string | null) =>
    answer(state, { type: 'answer_question', promptId: dialog.prompt.prompt_id, answer: text });

  if (stroke.type === 'paste') return focus === 'composer' ? undefined : fill(secret + oneLine(stroke.text));
  if (stroke.type === 'text') return focus === 'dialog' ? fill(secret + stroke.text) : undefined;

  const action = actionFor('secret', stroke.name);
  if (action === 'demo') return step(leaveSession(state), { type: 'start_demo' });
  if (action === 'decline') return reply(null);
  if (focus !== 'dialog') return undefined;
  switch (action) {
    case 'save':
      return secret.trim() ? reply(secret.trim()) : step(state);
    case 'erase':
      return fill(secret.slice(0, previousBoundary(secret, secret.length)));
    case 'erase-all':
      return fill('');
    case undefined:
      return undefined;
  }
}
