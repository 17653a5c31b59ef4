import type { LinkEvent } from '../../client/session-link.js';
import type { ScreenSettings } from '../../config/screen-settings.js';
import type { ApprovalChoice, Attachment, Directive, Input, Mode, Prompt, SessionInfo } from '../../protocol/shapes.js';
import type { LocalCommand } from '../effects/local-work.js';
import type { Keystroke } from '../input/decoder.js';
import type { MouseReport } from '../input/mouse.js';
import type { Finding, Lookup } from '../effects/lookups.js';
import type { ThemeName } from '../paint/palette.js';
import type { Choosing } from '../widgets/popup/question-keys.js';
import { EMPTY_COMPOSER, type Composer, type ComposerEvent } from './composer.js';
import { EMPTY_DRAFT, type Draft } from './draft.js';
import type { Selection } from '../mouse.js';
import type { Overlay } from './overlay.js';
import { EMPTY_TRANSCRIPT, type Transcript } from './transcript.js';

export interface Size {
  columns: number;
  rows: number;
}

/** The top row of a pane that is scrolled back. Counting from the top holds it still while text arrives. */
export interface Anchor {
  block: number;
  part?: number;
  row: number;
}

/** A message that the engine has not yet listed as queued or started. */
export interface Outgoing {
  input_id: string;
  text: string;
  attachments?: Attachment[];
  display?: string;
  acknowledged: boolean;
}

export type AnswerKey = 'allow' | 'deny' | 'allow-session' | 'allow-always' | 'give-reason' | 'edit-command';

/** The rules that Enter would save, from `readyAt` on. `letter` brought them up. */
export interface RuleStage {
  kind: 'rule';
  choice: 'session' | 'always';
  letter: string;
  readyAt: number;
}

export interface FieldStage {
  kind: 'reason' | 'edit';
  draft: Draft;
}

/** The prompt on show, and how far the user has got with it. */
export interface Dialog {
  prompt: Prompt;
  /** `arming` leaves the keys with the composer until typing rests; `composer` is the user's own choice. */
  focus: 'arming' | 'dialog' | 'composer';
  /** When it was first painted or last saw a key. Undefined until it is painted. */
  touchedAt?: number;
  /** An answer key that may yet turn out to be the start of a word. */
  held?: { letter: string; action: AnswerKey; at: number };
  /** The letter that allowed a destructive command, while Enter is awaited. */
  confirming?: string;
  /** Takes the place of the request until Enter or Esc. */
  stage?: RuleStage | FieldStage;
  /** The hunk that the keys act on. */
  hunk: number;
  droppedHunks: readonly number[];
  secret: string;
  choosing?: Choosing;
  scroll: number;
}

/** The command that has the keyboard. What is typed is never kept. */
export interface SteppedIn {
  id: string;
  /** When the last key came, or the command ended. */
  activeAt: number;
  /** The user may be in the middle of a line, or about to type one. */
  owesInput: boolean;
  wasWaiting: boolean;
  hasEnded: boolean;
}

export interface State {
  size: Size;
  /** The user's home folder, which is shown as `~`. */
  home: string;
  settings: ScreenSettings;
  /** Why some of them are not in force. */
  settingsProblem?: string;
  /** By /skin, in this run. */
  chosenTheme?: ThemeName;
  session?: { id: string; info: SessionInfo };
  engineLost: boolean;
  readOnly?: boolean;
  remoteHost?: string;
  isDetached?: boolean;
  running: boolean;
  lastTurnMs?: number;
  transcript: Transcript;
  outbox: readonly Outgoing[];
  queued: readonly Input[];
  /** What a command said of the message that it made. It is shown under that message. */
  notice?: { inputId: string; text: string };
  /** Inputs that are back in the draft already, since each snapshot offers them again. */
  returnedIds: readonly string[];
  /** Input ids are this prefix and a count. */
  inputIds: { prefix: string; count: number };
  /** The engine's open prompts, oldest first. */
  prompts: readonly Prompt[];
  /** Prompts whose answer is on its way. */
  answeredIds: readonly string[];
  dialog?: Dialog;
  steppedIn?: SteppedIn;
  overlay?: Overlay;
  overlayClosedAt?: number;
  isToolLogHidden?: boolean;
  /** Shown at once, and sent at `sendAt`, which is gone once it has been. */
  chosenMode?: { mode: Mode; sendAt?: number };
  draft: Draft;
  composer: Composer;
  /** They go with the next message. */
  attachments: readonly Attachment[];
  typedAt?: number;
  interruptedAt?: number;
  /** Replaces the hint line until the next key. */
  hint?: string;
  /** These two are the user's own choices, which go before the settings. */
  foldsThinking?: boolean;
  usesMouse?: boolean;
  selection?: Selection;
  anchors: { chat?: Anchor; tools?: Anchor };
}

export type ScreenEvent =
  | Keystroke
  | MouseReport
  | { type: 'copied'; outcome: string }
  | LinkEvent
  | { type: 'tick' }
  | { type: 'library_loaded' }
  | { type: 'connecting'; readOnly?: boolean; remoteHost?: string }
  | { type: 'settings'; settings: ScreenSettings; problem?: string }
  | { type: 'detached' }
  | { type: 'dictated'; text: string }
  | { type: 'dictation_failed'; message: string }
  | { type: 'resized'; size: Size }
  /** Back from being suspended. */
  | { type: 'continued' }
  | { type: 'dialog_painted'; promptId: string }
  | { type: 'composer'; event: ComposerEvent }
  | { type: 'initial_prompt'; text: string }
  | { type: 'attached'; attachments: Attachment[] }
  | { type: 'attachment_refused'; attachment: Attachment; line: string; message: string }
  | { type: 'submit_acknowledged'; inputId: string; finished: boolean }
  | { type: 'submit_refused'; inputId: string; message: string }
  | ({ type: 'command_output'; line: string } & Omit<Extract<Directive, { type: 'exec' }>, 'type'>)
  | { type: 'found'; finding: Finding }
  | { type: 'command_message'; message: string; display: string; notice?: string }
  | { type: 'command_refused'; line: string; message: string }
  | { type: 'alias_resolved'; line: string }
  | { type: 'shell_refused'; line: string }
  | { type: 'mode_settled'; mode: Mode }
  | { type: 'keys_refused'; message: string }
  | { type: 'answer_refused'; promptId: string; message: string }
  | { type: 'request_failed'; message: string };

export type Effect =
  | { type: 'submit'; text: string; inputId: string; display?: string; attachments?: Attachment[]; mentions?: string[] }
  | { type: 'unqueue'; admissionId: string }
  | { type: 'open_editor'; text: string }
  | { type: 'check_attachment'; line: string; attachment: Attachment }
  | { type: 'observe'; name: string; arg: string }
  | { type: 'run_local'; line: string; name: LocalCommand; arg: string }
  | { type: 'dictate' }
  | { type: 'worktree'; line: string; arg: string }
  | { type: 'save'; line: string; arg: string }
  | { type: 'interrupt' }
  | { type: 'stop'; line: string }
  | { type: 'detach'; line: string }
  | { type: 'run_command'; line: string }
  | { type: 'run_shell'; line: string; command: string }
  | { type: 'set_mode'; mode: Mode }
  | { type: 'send_keys'; id: string; data: string }
  | { type: 'new_session'; line: string; title?: string }
  | { type: 'resume'; line: string; idOrTitle: string }
  | { type: 'look_up'; lookup: Lookup }
  | { type: 'touch'; promptId: string }
  | { type: 'answer_approval'; promptId: string; choice: ApprovalChoice; reason?: string; hunks?: number[] }
  | { type: 'answer_with_edit'; promptId: string; command: string }
  | { type: 'answer_question'; promptId: string; answer: string | null }
  | { type: 'start_demo' }
  | { type: 'copy'; what: string; text: string }
  | { type: 'repaint' }
  | { type: 'save_theme'; name: ThemeName }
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
    settings: {},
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
    composer: EMPTY_COMPOSER,
    attachments: [],
    anchors: {},
  };
}

/** Whether there is anything for an interrupt to stop. */
export function isBusy(state: State): boolean {
  return (
    state.running ||
    state.session?.info.plugin_busy === true ||
    state.outbox.length > 0 ||
    state.queued.length > 0 ||
    state.dialog?.prompt.kind === 'approval'
  );
}

export function openPrompts({ prompts, answeredIds }: State): Prompt[] {
  return prompts.filter((prompt) => !answeredIds.includes(prompt.prompt_id));
}

export function isApprovalPending(state: State): boolean {
  return openPrompts(state).some((prompt) => prompt.kind === 'approval');
}
