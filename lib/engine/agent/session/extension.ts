import type { Directive, Input, SessionInfo } from '../../../protocol/shapes.js';
import type { HookAnswer, Occurrence } from './hook-event.js';
import type { PromptSection } from '../context/system-prompt.js';
import type { OfferedTool } from '../toolbox/tool.js';
import type { TurnEnd } from '../turn/turn.js';

/** A slash command that is not built in. It may run during a turn, and yields its name to a built-in one. */
export interface AddedCommand {
  /** In lower case, without the slash. */
  name: string;
  /** The heading that /help lists it under. */
  family: string;
  usage: string;
  summary: string;
  /** It does something itself, and so takes `session:control`. Otherwise it only makes a message to submit. */
  isControl?: boolean;
  /** The catalog lists it among the skills, and /help only counts it. */
  isSkill?: boolean;
  run(arg: string, signal: AbortSignal): Promise<string | Directive>;
}

/** A built-in command that was accepted, and is about to run. */
export interface ObservedCommand {
  command: string;
  alias_used: string;
  args_raw: string;
}

/** How a higher layer takes part in a session. The wiring makes one of each for every session. */
export interface Extension {
  /** Called often, so it should return the same objects while nothing has changed. */
  tools?(): readonly OfferedTool[];
  /** Of two with one name, that of the extension wired first wins. */
  commands?(): readonly AddedCommand[];
  /** Awaited before a name that is not built in is looked up, or commands are listed. It must be bounded. */
  loadCommands?(): Promise<void>;
  /** It only observes. The command waits for it, so it must be bounded. */
  beforeCommand?(observed: ObservedCommand): Promise<void>;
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
  /** The turn is over, but the session is not yet free. */
  afterTurn?(input: Input, end: TurnEnd): void;
  /** An input has been queued behind a turn or a command, or is about to start. */
  onInput?(): void;
  /** Nothing runs and nothing is queued, unless an extension before this one has started something. */
  onIdle?(): void;
  /** Keeps a detached session open between turns. */
  hasWork?(): boolean;
  /** Hears of the session's work, and of its subagents'. A rejection blocks the call that it was asked about. */
  hook?(occurrence: Occurrence, signal: AbortSignal): Promise<HookAnswer>;
  close?(): void | Promise<void>;
}
