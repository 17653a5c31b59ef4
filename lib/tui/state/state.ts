import type { LinkEvent } from '../../client/session-link.js';
import type { ApprovalChoice, Input, Prompt, SessionInfo } from '../../protocol/shapes.js';
import type { Keystroke } from '../input/decoder.js';
import { EMPTY_DRAFT, type Draft } from './draft.js';
import { EMPTY_TRANSCRIPT, type Transcript } from './transcript.js';

export interface Size {
  columns: number;
  rows: number;
}

/** The top row of a pane that is scrolled back. Counting from the top holds it still while text arrives. */
export interface Anchor {
  block: number;
  row: number;
}

/** A message that the engine has not yet listed as queued or started. */
export interface Outgoing {
  input_id: string;
  text: string;
  acknowledged: boolean;
}

/** The prompt on show, and how far the user has got with it. */
export interface Dialog {
  prompt: Prompt;
  /** `arming` leaves the keys with the composer until typing rests; `composer` is the user's own choice. */
  focus: 'arming' | 'dialog' | 'composer';
  /** When it was first painted or last saw a key. Undefined until it is painted. */
  touchedAt?: number;
  /** An answer key that may yet turn out to be the start of a word. */
  held?: { letter: string; choice: ApprovalChoice; at: number };
  /** The letter that allowed a destructive command, while Enter is awaited. */
  confirming?: string;
  secret: string;
  scroll: number;
}

export interface State {
  size: Size;
  /** The user's home folder, which is shown as `~`. */
  home: string;
  session?: { id: string; info: SessionInfo };
  engineLost: boolean;
  running: boolean;
  lastTurnMs?: number;
  transcript: Transcript;
  outbox: readonly Outgoing[];
  queued: readonly Input[];
  /** Inputs that are back in the draft already, since each snapshot offers them again. */
  returnedIds: readonly string[];
  /** Input ids are this prefix and a count. */
  inputIds: { prefix: string; count: number };
  /** The engine's open prompts, oldest first. */
  prompts: readonly Prompt[];
  /** Prompts whose answer is on its way. */
  answeredIds: readonly string[];
  dialog?: Dialog;
  draft: Draft;
  typedAt?: number;
  interruptedAt?: number;
  /** Replaces the hint line until the next key. */
  hint?: string;
  anchors: { chat?: Anchor; tools?: Anchor };
}

export type ScreenEvent =
  | Keystroke
  | LinkEvent
  | { type: 'tick' }
  | { type: 'resized'; size: Size }
  /** Back from being suspended. */
  | { type: 'continued' }
  | { type: 'dialog_painted'; promptId: string }
  | { type: 'initial_prompt'; text: string }
  | { type: 'submit_acknowledged'; inputId: string; finished: boolean }
  | { type: 'submit_refused'; inputId: string; message: string }
  | { type: 'command_output'; line: string; output: string }
  | { type: 'command_refused'; line: string; message: string }
  | { type: 'answer_refused'; promptId: string; message: string }
  | { type: 'request_failed'; message: string };

export type Effect =
  | { type: 'submit'; text: string; inputId: string }
  | { type: 'interrupt' }
  | { type: 'stop'; line: string }
  | { type: 'run_command'; line: string }
  | { type: 'new_session'; line: string; title?: string }
  | { type: 'touch'; promptId: string }
  | { type: 'answer_approval'; promptId: string; choice: ApprovalChoice }
  | { type: 'answer_question'; promptId: string; answer: string | null }
  | { type: 'start_demo' }
  | { type: 'repaint' }
  | { type: 'suspend' }
  | { type: 'quit' }
  | { type: 'fail'; message: string };

export interface Step {
  state: State;
  effects: readonly Effect[];
}

export function step(state: State, ...effects: Effect[]): Step {
  return { state, effects };
}

export function initialState(size: Size, home: string, inputIdPrefix: string): State {
  return {
    size,
    home,
    engineLost: false,
    running: false,
    transcript: EMPTY_TRANSCRIPT,
    outbox: [],
    queued: [],
    returnedIds: [],
    inputIds: { prefix: inputIdPrefix, count: 0 },
    prompts: [],
    answeredIds: [],
    draft: EMPTY_DRAFT,
    anchors: {},
  };
}

/** Whether there is anything for an interrupt to stop. */
export function isBusy(state: State): boolean {
  return (
    state.running || state.outbox.length > 0 || state.queued.length > 0 || state.dialog?.prompt.kind === 'approval'
  );
}

export function openPrompts({ prompts, answeredIds }: State): Prompt[] {
  return prompts.filter((prompt) => !answeredIds.includes(prompt.prompt_id));
}

export function isApprovalPending(state: State): boolean {
  return openPrompts(state).some((prompt) => prompt.kind === 'approval');
}
