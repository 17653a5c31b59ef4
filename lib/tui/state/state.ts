import type { ScreenSettings } from '../../config/screen-settings.js';
import type { Attachment, Input, Mode, Prompt, SessionInfo } from '../../protocol/shapes.js';
import type { ThemeName } from '../paint/palette.js';
import type { Size } from '../paint/pane.js';
import { NO_AGENTS, type Agents, type Parked } from './agents.js';
import { EMPTY_DRAFT, type Draft } from './draft.js';
import type { Effect } from './events.js';
import { EMPTY_TRANSCRIPT, type Transcript } from './transcript.js';
import type {
  Anchor,
  ChosenCall,
  Composer,
  Dialog,
  FocusName,
  Overlay,
  Rewrite,
  Selection,
  SteppedIn,
} from './widgets.js';

export interface Clock {
  /** Monotonic milliseconds, for delays. */
  now: number;
  /** For the engine's timestamps. */
  epochMs: number;
}

/** A message that the engine has not yet listed as queued or started. */
export interface Outgoing {
  input_id: string;
  text: string;
  attachments?: Attachment[];
  display?: string;
  acknowledged: boolean;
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
  /** While the editor is open, the text that it was given. After that, what the user made of it. */
  rewrite?: (Rewrite & { isOpen: boolean }) | undefined;
  steppedIn?: SteppedIn;
  overlay?: Overlay;
  overlayClosedAt?: number;
  /** Undefined leaves it to the width of the screen. */
  isToolLogHidden?: boolean;
  chosenCall?: ChosenCall;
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
  agents: Agents<State>;
  /** By session, for those that are not on show. */
  parked: Readonly<Record<string, Parked>>;
  /** Set only for the session that is chosen in the list, which keeps some keys while it stands beside it. */
  seat?: 'beside' | 'zoomed';
}

export interface Step {
  state: State;
  effects: readonly Effect[];
}

/** Sends the draft. A widget is handed it, since a command may open any other widget. */
export type Submit = (state: State) => Step;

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
    composer: { undo: [], redo: [], pastes: {}, history: [], sentCount: 0 },
    attachments: [],
    anchors: {},
    agents: NO_AGENTS,
    parked: {},
  };
}

export function withComposer(state: State, change: Partial<Composer>): State {
  return { ...state, composer: { ...state.composer, ...change } };
}

export function withAgents(state: State, change: Partial<State['agents']>): State {
  return { ...state, agents: { ...state.agents, ...change } };
}

/** The list of sessions, or a review, covers the chat. */
export function isOnSessions({ overlay }: State): boolean {
  return overlay?.kind === 'agents' || overlay?.kind === 'review';
}

/** The state whose dialog has the popup. */
export function attended(state: State): State {
  return (state.overlay?.kind === 'agents' && state.agents.guest) || state;
}

/** Those of the other sessions that wait for the user. A card's request may be on show here already. */
export function othersWanting({ agents: { rows = [] }, session, prompts }: State) {
  const isHere = (id?: string) => prompts.some(({ relayed_from }) => relayed_from !== undefined && relayed_from === id);
  return rows.filter(
    (row) => row.state === 'needs_you' && !row.away && row.session_id !== session?.id && !isHere(row.session_id),
  );
}

/** Those that have come to want something since the rows were `earlier`. The first rows are no news. */
export function newlyWanting(earlier: State['agents']['rows'], state: State) {
  if (!earlier || earlier === state.agents.rows) return [];
  return othersWanting(state).filter(({ id, wants }) => {
    const before = earlier.find((row) => row.id === id)?.wants;
    return !before || before.prompt_id !== wants?.prompt_id;
  });
}

/** The widget that gets the next key. blessed's focus is set from this after every event. */
export function focusOf({ steppedIn, overlay, dialog, agents }: State): FocusName {
  if (steppedIn) return 'command';
  if (overlay?.kind === 'agents') return agents.guest?.dialog?.focus === 'dialog' ? 'popup' : 'field';
  if (overlay?.kind === 'review') return 'field';
  if (overlay) return overlay.kind === 'picker' || overlay.kind === 'pager' ? 'overlay' : overlay.kind;
  return dialog?.focus === 'dialog' ? 'popup' : 'composer';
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
