import type { Prompt } from '../../protocol/shapes.js';
import { oneLine } from '../../text/sanitize.js';
import { previousBoundary } from '../cells/graphemes.js';
import type { Keystroke } from '../input/decoder.js';
import { actionFor } from '../keymap.js';
import { answer, withDialog } from './dialog.js';
import { leaveSession } from './session.js';
import { step, type Dialog, type State, type Step } from './state.js';

/** Only then is the demo a way on. Any other secret, such as a skill's, is one that the turn can go without. */
export function asksForApiKey(prompt: Prompt): boolean {
  return prompt.kind === 'secret' && prompt.topic === 'api_key';
}

/** Undefined leaves the key to the rest of the screen. */
export function onSecretKey(state: State, dialog: Dialog, stroke: Keystroke): Step | undefined {
  const { secret, focus } = dialog;
  const fill = (text: string) => step(withDialog(state, { secret: text, focus: 'dialog' }));
  const reply = (text: string | null) =>
    answer(state, { type: 'answer_question', promptId: dialog.prompt.prompt_id, answer: text });

  if (stroke.type === 'paste') return focus === 'composer' ? undefined : fill(secret + oneLine(stroke.text));
  if (stroke.type === 'text') return focus === 'dialog' ? fill(secret + stroke.text) : undefined;

  const action = actionFor('secret', stroke.name);
  const isApiKey = asksForApiKey(dialog.prompt);
  if (action === 'demo') return isApiKey ? step(leaveSession(state), { type: 'start_demo' }) : undefined;
  if (action === 'decline') return reply(null);
  if (focus !== 'dialog') return undefined;
  switch (action) {
    case 'save':
      // With a draft, Enter on an empty field was probably meant to send that.
      return secret.trim() || (!isApiKey && state.draft.text === '') ? reply(secret.trim()) : step(state);
    case 'erase':
      return fill(secret.slice(0, previousBoundary(secret, secret.length)));
    case 'erase-all':
      return fill('');
    case undefined:
      return undefined;
  }
}
