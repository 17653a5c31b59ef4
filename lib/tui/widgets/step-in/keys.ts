// Hands the keyboard to a running command. Keys pass through as effects, since any of them may be a password.
import { nameOf, type Keystroke } from '../../input/decoder.js';
import { encode } from '../../input/encoder.js';
import { actionFor } from '../../input/keymap.js';
import { asUnseen } from '../../state/dialog.js';
import type { Effect } from '../../state/events.js';
import { runningCommands, type Command } from '../../state/running-commands.js';
import { step, type State, type Step } from '../../state/state.js';

/** How long the keys must rest, after the command has ended, before they are the composer's again. */
const QUIET_MS = 700;
/** A command that still waits this long after a key has asked for something new. */
const ASKS_AGAIN_MS = 1000;
/** Well within what one request may carry, and never half of a surrogate pair. */
const PIECE = /[^]{1,16384}/gu;
const ENDS_INPUT = /[\r\n\x03\x04]$/;

function enter(state: State, command: Command | undefined, now: number): State {
  if (!command) return { ...state, hint: 'No running command takes keys' };
  const steppedIn = { id: command.id, activeAt: now, owesInput: true, wasWaiting: false, hasEnded: false };
  return { ...asUnseen(state), steppedIn };
}

export function stepIn(state: State, now: number): State {
  return enter(state, runningCommands(state)[0], now);
}

export function onCommandKey(state: State, stroke: Keystroke, now: number): Step {
  const { steppedIn } = state;
  if (!steppedIn) return step(state);
  const { id, hasEnded } = steppedIn;
  const name = nameOf(stroke);
  const action = actionFor('command', name);
  const usually = actionFor('anywhere', name);
  if (action === 'step-out' || (hasEnded && (usually === 'interrupt' || usually === 'cancel'))) {
    return step({ ...state, steppedIn: undefined });
  }
  if (action === 'next-command') {
    const commands = runningCommands(state);
    return step(enter(state, commands[commands.findIndex((command) => command.id === id) + 1] ?? commands[0], now));
  }
  const bytes = encode(stroke);
  const pieces = hasEnded ? [] : (bytes.match(PIECE) ?? []);
  return step(
    { ...state, steppedIn: { ...steppedIn, activeAt: now, owesInput: !ENDS_INPUT.test(bytes) } },
    ...pieces.map((data): Effect => ({ type: 'send_keys', id, data })),
  );
}

/** Notes what the command that has the keyboard has done since the last event. */
export function followCommand(state: State, now: number): State {
  const { steppedIn } = state;
  if (!steppedIn || steppedIn.hasEnded) return state;
  const command = runningCommands(state).find(({ id }) => id === steppedIn.id);
  const owesInput = steppedIn.owesInput || (steppedIn.wasWaiting && now - steppedIn.activeAt > ASKS_AGAIN_MS);
  const change = command ? { wasWaiting: command.awaiting_input ?? false } : { hasEnded: true, activeAt: now };
  return { ...state, steppedIn: { ...steppedIn, owesInput, ...change } };
}

/** Never while a line is owed: the rest of a password may come after any pause. */
export function stepsOutAt({ steppedIn }: State): number | undefined {
  return steppedIn?.hasEnded && !steppedIn.owesInput ? steppedIn.activeAt + QUIET_MS : undefined;
}
