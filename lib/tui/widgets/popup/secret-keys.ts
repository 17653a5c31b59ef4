import { oneLine } from '../../../base/sanitize.js';
import type { Keystroke } from '../../input/decoder.js';
import { actionFor } from '../../input/keymap.js';
import { previousBoundary } from '../../paint/graphemes.js';
import { answer, asksForApiKey, NOTHING_CHOSEN, withDialog } from '../../state/dialog.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';

/** The arrows go round the choices, and through a place where none is chosen. */
function moveAmong(count: number, state: State, { choosing }: Dialog, by: number): Step {
  const cursor = ((choosing?.cursor ?? count) + by + count + 1) % (count + 1);
  return step(withDialog(state, { choosing: { ...NOTHING_CHOSEN, cursor: cursor === count ? undefined : cursor } }));
}

function fill(state: State, secret: string): Step {
  return step(withDialog(state, { secret, focus: 'dialog' }));
}

function reply(state: State, { prompt }: Dialog, text: string | null): Step {
  return answer(state, { type: 'answer_question', promptId: prompt.prompt_id, answer: text });
}

/** A paste is taken for the secret, unless the user has chosen the composer: from there it would be sent and stored. */
export function onKeyBesideSecret(state: State, dialog: Dialog, stroke: Keystroke): Step | undefined {
  if (stroke.type === 'paste' && dialog.focus !== 'composer') return fill(state, dialog.secret + oneLine(stroke.text));
  return stroke.type === 'key' && actionFor('secret', stroke.name) === 'decline'
    ? reply(state, dialog, null)
    : undefined;
}

export function onSecretKey(state: State, dialog: Dialog, stroke: Keystroke): Step | undefined {
  const { prompt, secret } = dialog;
  if (stroke.type !== 'key')
    return fill(state, secret + (stroke.type === 'paste' ? oneLine(stroke.text) : stroke.text));
  const action = actionFor('secret', stroke.name);
  if (action === 'decline') return reply(state, dialog, null);
  const choices = (prompt.kind === 'secret' && prompt.choices) || [];
  const chosen = choices[dialog.choosing?.cursor ?? -1];
  const move = choices.length > 0 && actionFor('question', stroke.name);
  if (move === 'next-choice' || move === 'previous-choice')
    return moveAmong(choices.length, state, dialog, move === 'next-choice' ? 1 : -1);
  switch (action) {
    case 'save': {
      if (chosen) return reply(state, dialog, `${chosen}\n${secret}`.trim());
      // With a draft, Enter on an empty field was probably meant to send that.
      const mayBeEmpty = !asksForApiKey(prompt) && state.draft.text === '';
      return secret.trim() || mayBeEmpty ? reply(state, dialog, secret.trim()) : step(state);
    }
    case 'erase':
      return fill(state, secret.slice(0, previousBoundary(secret, secret.length)));
    case 'erase-all':
      return fill(state, '');
    case 'demo':
    case undefined:
      return undefined;
  }
}
