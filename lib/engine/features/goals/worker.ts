import type { StandingCard } from '../../../protocol/shapes.js';
import type { Settings } from '../../../config/settings.js';
import type { NoticeItem } from '../../../protocol/values.js';
import type { Standing } from '../../store/sessions/standing.js';

export type Kind = StandingCard['kind'];

export const NAMES: Record<Kind, string> = { goal: 'Goal', loop: 'Loop', heartbeat: 'Heartbeat' };

/** What the goal, the loop and the heartbeat need of their driver. */
export interface WorkerHost {
  readonly settings: Settings;
  /** Changed in place, and then saved. */
  readonly work: Standing;
  readonly goal: { readonly isPressing: boolean };
  now(): number;
  notify(level: NoticeItem['level'], text: string): void;
  /** What viewers are shown of the work has changed. */
  publish(): void;
  save(): void;
  /** Nothing starts until this has settled. */
  holding<Outcome>(task: () => Promise<Outcome>): Promise<Outcome>;
  /** Pauses it, and tells the user why. */
  pause(kind: Kind, reason: string): void;
  /** Starts a turn. The session must be free. */
  inject(kind: Kind, text: string, display: string): void;
  /** Runs with the session to itself. Its signal aborts for the user's input too, and it is then due again. */
  check(kind: Kind, task: (signal: AbortSignal) => Promise<void>): void;
}

/** One kind of standing work. It is asked only while it is set and not paused. */
export interface Worker {
  /** When it next wants the session. */
  readonly dueAt: number | undefined;
  /** Called once that time has come, with the session free. */
  step(): void;
}
