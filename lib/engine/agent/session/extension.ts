import type { Input, SessionInfo } from '../../../protocol/shapes.js';
import type { HookAnswer, HookCall } from '../hooks.js';
import type { PromptSection } from '../context/system-prompt.js';
import type { OfferedTool, ReviewEdit } from '../toolbox/tool.js';
import type { TurnEnd } from '../conversation.js';

/** How a higher layer takes part in a session's turns. */
export interface Extension {
  /** Called often, so it should return the same objects while nothing has changed. */
  tools?(): readonly OfferedTool[];
  /** What it adds to the system prompt, after the agent's own sections. */
  promptSections?(): PromptSection[];
  /** Notes that the model must still have word for word once a summary has replaced the history. */
  restate?(): string[];
  /** Its share of what viewers are told about the session. */
  info?(): Partial<SessionInfo>;
  /** Resolves once what it offers has been discovered, or a bounded time has passed. */
  ready?(signal: AbortSignal): Promise<void>;
  /** A viewer has attached. */
  wake?(): void;
  /** Holds up the first request of a turn, so it must be bounded. */
  beforeTurn?(signal: AbortSignal, input: Input): Promise<void>;
  /**
   * The model is done, and nobody will follow up this turn, as in one-shot mode. An extension can wait here for its
   * work, and keeps the turn going by `turns.report`.
   */
  beforeLastWord?(signal: AbortSignal, input: Input): void | Promise<void>;
  /** The turn is over, but the session is not yet free. */
  afterTurn?(input: Input, end: TurnEnd): void;
  /** An input has been queued behind a turn or a command, or is about to start. */
  onInput?(text: string): void;
  /** Nothing runs and nothing is queued, unless an extension before this one has started something. */
  onIdle?(): void;
  /** A line for each thing that the session was told to use, and had to go without. */
  omissions?(): string[];
  /** Hears of the session's work, and of its subagents'. A rejection blocks the call that it was asked about. */
  hook?(call: HookCall, signal: AbortSignal): Promise<HookAnswer>;
  reviewEdit?: ReviewEdit;
  close?(): void | Promise<void>;
}
