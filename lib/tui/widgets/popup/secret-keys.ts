import { oneLine } from '../../../base/sanitize.js';
import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor } from '../../input/keymap.js';
import { previousBoundary } from '../../paint/graphemes.js';
import { answer, asksForApiKey, NOTHING_CHOSEN, offersDemo, withDialog } from '../../state/dialog.js';
import { leaveSession } from '../../state/session.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';

/** Undefined for any key but the demo's, and for a question to which the demo is no answer. */
export function onDemoKey(state: State, { prompt }: Dialog, stroke: Keystroke): Step | undefined {
  const isWanted = offersDemo(prompt) && actionFor('secret', nameOf(stroke)) === 'demo';
  return isWanted ? step(leaveSession(state), { type: 'start_demo' }) : undefined;
}

/** The arrows go round the choices, and through a place where none is chosen. */
function moveAmong(count: number, state: State, { choosing }: Dialog, by: number): Step {
  const cursor = ((choosing?.cursor ?? count) + by + count + 1) % (count + 1);
  return step(withDialog(state, { choosing: { ...NOTHING_CHOSEN, cursor: cursor === count ? undefined : cursor } }));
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
  if (action === 'decline') return reply(null);
  if (focus !== 'dialog') return undefined;
  const choices = (dialog.prompt.kind === 'secret' && dialog.prompt.choices) || [];
  const chosen = choices[dialog.choosing?.cursor ?? -1];
  const move = choices.length > 0 && actionFor('question', stroke.name);
  if (move === 'next-choice' || move === 'previous-choice')
    return moveAmong(choices.length, state, dialog, move === 'next-choice' ? 1 : -1);
  switch (action) {
    case 'save':
      if (chosen) return reply(`${chosen}\n${secret}`.trim());
      // With a draft, Enter on an empty field was probably meant to send that.
      return secret.trim() || (!isApiKey && state.draft.text === '') ? reply(secret.trim()) : step(state);
    case 'erase':
      return fill(secret.slice(0, previousBoundary(secret, secret.length)));
    case 'erase-all':
      return fill('');
    case 'demo':
    case undefined:
      return undefined;
  }
}
