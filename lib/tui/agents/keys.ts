// Gives a key, or a turn of the wheel, to the part of the sessions screen that has it.
import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor } from '../input/keymap.js';
import { step, withAgents, type State, type Step } from '../state/state.js';
import type { WidgetName } from '../state/widgets.js';
import { scrollChat } from '../widgets/chat/scrolling.js';
import { dialogs } from '../widgets/popup/index.js';
import { closeAll, perform } from './acts.js';
import { onFieldKey } from './fields.js';
import { guestOf, withGuest } from './guest.js';
import { onListKey, type RunInChat } from './list-keys.js';
import { listPlaces } from './places.js';
import { onReviewKey, scrollReview } from './review-keys.js';
import { moveChoice } from './rows.js';

/** Undefined leaves the key to what all overlays share. */
export function onAgentsKey(before: State, stroke: Keystroke, now: number, runInChat: RunInChat): Step | undefined {
  const { field, confirming, review, notice } = before.agents;
  const state = notice || confirming ? withAgents(before, { notice: undefined, confirming: undefined }) : before;
  const name = stroke.type === 'key' ? nameOf(stroke) : '';
  const isConfirmed = actionFor('composer', name) === 'submit';
  if (confirming && isConfirmed) return perform(withAgents(state, { answeredAt: now }), confirming.request);
  // Typing on is no answer to a question about the text being typed.
  if (confirming && (confirming.request.what !== 'start' || actionFor('overlay', name) === 'close')) return step(state);
  if (field) return onFieldKey(state, field, stroke);
  if (actionFor('anywhere', name) === 'list-sessions') return step(closeAll(state, now));
  if (state.overlay?.kind === 'review') return review && onReviewKey(state, review, stroke);
  return onListKey(state, stroke, now, runInChat);
}

export function onAgentsWheel(state: State, widget: WidgetName, rows: number): State {
  if (state.overlay?.kind === 'review') return scrollReview(state, rows);
  if (widget === 'sessions') return moveChoice(state, Math.sign(rows));
  const { popup, tail } = listPlaces(state);
  const guest = guestOf(state);
  const scrolled =
    widget === 'popup' ? popup && dialogs?.scrollDialog(guest, popup, rows) : scrollChat(guest, tail.viewport, rows);
  return withGuest(state, scrolled ?? guest);
}
