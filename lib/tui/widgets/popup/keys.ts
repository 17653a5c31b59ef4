// Gives a key to the kind of dialog on show. Undefined passes the key on.
import { nameOf, type Keystroke } from '../../input/decoder.js';
import { actionFor } from '../../input/keymap.js';
import { offersDemo } from '../../state/dialog.js';
import { leaveSession } from '../../state/session.js';
import { step, type State, type Step } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';
import { onApprovalKey, onKeyBesideApproval } from './approval-keys.js';
import { onKeyBesideQuestion, onQuestionKey } from './question-keys.js';
import { onKeyBesideSecret, onSecretKey } from './secret-keys.js';
import type { Popup } from './view.js';

const APPROVAL = { focused: onApprovalKey, beside: onKeyBesideApproval };
const KINDS = {
  approval: APPROVAL,
  confirm: APPROVAL,
  clarify: { focused: onQuestionKey, beside: onKeyBesideQuestion },
  secret: { focused: onSecretKey, beside: onKeyBesideSecret },
};

/** Undefined for any key but the demo's, and for a question to which the demo is no answer. */
function onDemoKey(state: State, { prompt }: Dialog, stroke: Keystroke): Step | undefined {
  const isWanted = offersDemo(prompt) && actionFor('secret', nameOf(stroke)) === 'demo';
  return isWanted ? step(leaveSession(state), { type: 'start_demo' }) : undefined;
}

/** The popup has the focus. Only here can a key come to allow anything. */
export function onPopupKey(state: State, stroke: Keystroke, now: number, popup: Popup): Step | undefined {
  const { dialog } = state;
  if (dialog?.focus !== 'dialog') return undefined;
  return onDemoKey(state, dialog, stroke) ?? KINDS[dialog.prompt.kind].focused(state, dialog, stroke, now, popup);
}

/** The composer has the focus, and a dialog that waits beside it may claim the key, as it does the one that dismisses it. */
export function onKeyBesidePopup(state: State, stroke: Keystroke, now: number, popup?: Popup): Step | undefined {
  const { dialog } = state;
  return (
    dialog && (onDemoKey(state, dialog, stroke) ?? KINDS[dialog.prompt.kind].beside(state, dialog, stroke, now, popup))
  );
}
