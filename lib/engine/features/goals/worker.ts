import type { StandingCard } from '../../../protocol/shapes.js';
import type { Session } from '../../agent/session/session.js';
import type { Standing } from '../../store/sessions/standing.js';
import type { Surroundings } from './extension.js';

export type Kind = StandingCard['kind'];

export const NAMES: Record<Kind, string> = { goal: 'Goal', loop: 'Loop', heartbeat: 'Heartbeat' };

/** What the goal, the loop, the heartbeat and the plan share. */
export interface Desk {
  readonly session: Session;
  readonly surroundings: Surroundings;
  /** Changed in place, and then saved. */
  readonly work: Standing;
  readonly goal: { readonly isPressing: boolean };
  now(): number;
  save(): void;
  /** Nothing starts until this has settled. */
  holding<Outcome>(task: () => Promise<Outcome>): Promise<Outcome>;
  /** Pauses it, and tells the user why. */
  pause(kind: Kind, reason: string): void;
  /** Starts a turn. The session must be free. */
  inject(kind: Kind | 'plan', text: string, display: string): void;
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
