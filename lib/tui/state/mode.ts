// Shift+Tab passes through `smart` on its way to `plan`. The engine hears only where it stops, or a call could slip by.
import type { Mode } from '../../protocol/shapes.js';
import { STILL_OPENING } from './session.js';
import { step, type State, type Step } from './state.js';

const SETTLING_MS = 400;

const NEXT: Record<Mode, Mode> = { manual: 'smart', smart: 'plan', plan: 'manual' };
const MEANINGS: Record<Mode, string> = {
  manual: 'asks before any change',
  smart: 'edits run unasked',
  plan: 'reads, and changes nothing',
};

export function chooseNextMode(state: State, now: number): State {
  if (!state.session) return { ...state, hint: STILL_OPENING };
  const { mode: current, bypass } = state.session.info;
  const mode = NEXT[state.chosenMode?.mode ?? current];
  const meaning = bypass && mode !== 'plan' ? 'asking is switched off' : MEANINGS[mode];
  return { ...state, chosenMode: { mode, sendAt: now + SETTLING_MS }, hint: `${mode}: ${meaning}` };
}

export function sendMode(state: State): Step {
  if (state.chosenMode?.sendAt === undefined) return step(state);
  const { mode } = state.chosenMode;
  return step({ ...state, chosenMode: { mode } }, { type: 'set_mode', mode });
}

export function sendModeIfDue(state: State, now: number): Step {
  return now >= (state.chosenMode?.sendAt ?? Infinity) ? sendMode(state) : step(state);
}

/** Taken or refused, the engine's own mode is the one to show again, unless the user has chosen anew. */
export function onModeSettled(state: State, mode: Mode): State {
  const { chosenMode } = state;
  return chosenMode?.mode === mode && chosenMode.sendAt === undefined ? { ...state, chosenMode: undefined } : state;
}
