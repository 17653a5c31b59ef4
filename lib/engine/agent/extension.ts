import type { SessionInfo } from '../../protocol/shapes.js';
import type { OfferedTool } from './tool.js';

/** How a higher layer takes part in a session. The wiring makes one of each for every session. */
export interface Extension {
  /** Called often, so it should return the same objects while nothing has changed. */
  tools?(): readonly OfferedTool[];
  /** Its share of what viewers are told about the session. */
  info?(): Partial<SessionInfo>;
  /** A viewer has attached. */
  wake?(): void;
  /** Holds up the first request of a turn, so it must be bounded. */
  beforeTurn?(signal: AbortSignal): Promise<void>;
  close?(): void | Promise<void>;
}
