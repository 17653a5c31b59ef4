// /plan: a turn in plan mode that writes a plan, and the question whether to carry it out.
import type { Clock } from '../../../base/time.js';
import type { Session } from '../../agent/session/session.js';
import { lazyHandlers } from '../../commands/command.js';
import type { Feature } from '../feature.js';
import { PlanMode } from './plan-mode.js';

export interface PlanFeature extends Feature {
  readonly planMode: PlanMode;
}

export function plan(session: Session, clock: Clock): PlanFeature {
  const { log, permissions, prompts, turns, activity, work, choose, notify } = session;
  const planMode = new PlanMode({ log, permissions, prompts, turns, activity, work, choose, notify, clock });
  return {
    planMode,
    handlers: lazyHandlers(() => import('./command.js'), ['plan'], planMode),
    restate: () =>
      planMode.current ? [`[The plan that the user asked for belongs in ${planMode.current.path}.]`] : [],
    afterTurn: (_, { outcome }) => planMode.afterTurn(outcome),
    onInput: (text) => planMode.onInput(text),
    onIdle: () => planMode.offerIfDue(),
    close: () => planMode.withdraw(),
  };
}
