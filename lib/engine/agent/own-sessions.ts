// How automation gets work done in sessions of its own. The gateway implements it, and the wiring hands it down.
import type { Extension } from './session/extension.js';
import type { Session } from './session/session.js';
import type { TurnEnd } from './turn/turn.js';

/** One prompt, for a fresh stored session. */
export interface Errand {
  cwd: string;
  /** Stored in the session's header, such as `cron`. */
  source: string;
  title: string;
  prompt: string;
  /** Its approvals wait for somebody to attach and answer. Otherwise the answer is no. */
  isAttended: boolean;
  model?: string;
  provider?: string;
  toolsets?: string[];
  skills?: string[];
  /** Runs before the prompt is submitted: the place to note the id, set a mode or watch the feed. */
  onOpen?(session: Session): void | Promise<void>;
}

export interface ErrandEnd {
  sessionId: string;
  outcome: TurnEnd['outcome'];
  /** The model's last words. */
  text: string;
  error?: string;
}

export interface Sessions {
  /** Those that this engine holds now, most recently active first. */
  readonly open: Session[];
  /** Keeps the engine alive until the turn has ended, which `signal` hastens. Rejects if the turn cannot start. */
  run(errand: Errand, signal: AbortSignal): Promise<ErrandEnd>;
}

/** Commands reach the engine's sessions with `session.extension(Automation).sessions`. */
export class Automation implements Extension {
  constructor(readonly sessions: Sessions) {}

  tools() {
    return [];
  }
}
