import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import type { Standing } from '../../store/sessions/standing.js';
import type { Desk } from './worker.js';

const ACCEPT = 'Accept, and carry it out';
const KEEP = 'Keep planning';
const LEAVE = 'Leave plan mode';

type Plan = NonNullable<Standing['plan']>;

/** Offers the plan after each turn of a /plan, until it is accepted or left. */
export class PlanOffer {
  private isDue = false;
  private asking: AbortController | undefined;

  constructor(private readonly desk: Desk) {}

  /** Leaving plan mode in any other way ends it too. */
  get isOpen(): boolean {
    return this.desk.work.plan !== undefined && this.desk.session.permissions.mode === 'plan';
  }

  get note(): string | undefined {
    return this.isOpen ? `[The plan that the user asked for belongs in ${this.desk.work.plan?.path}.]` : undefined;
  }

  offerNext(): void {
    this.isDue = true;
  }

  withdraw(): void {
    this.isDue = false;
    this.asking?.abort();
  }

  step(): void {
    const { session, work } = this.desk;
    const { plan } = work;
    if (!plan || !this.isDue || this.asking) return;
    this.isDue = false;
    if (!existsSync(join(session.log.header.cwd, plan.path)))
      return session.notify('info', 'No plan is written yet, and plan mode is still on. Reply to go on.');
    const failed = (error: unknown) => session.notify('error', messageOf(error));
    void this.desk.holding(() => this.offer(plan).catch(failed));
  }

  private async offer(plan: Plan): Promise<void> {
    const { desk } = this;
    const { session } = desk;
    const asking = (this.asking = new AbortController());
    const question = `The plan is in ${plan.path}. What now?`;
    const settlement = await session.prompts.ask(
      { kind: 'clarify', title: 'Plan', question, choices: [ACCEPT, KEEP, LEAVE], choices_only: true },
      AbortSignal.any([asking.signal, session.untilInterrupted]),
    );
    this.asking = undefined;
    if (settlement.outcome !== 'answered' || desk.work.plan !== plan) return;
    const choice = settlement.answer.text;
    if (choice !== ACCEPT && choice !== LEAVE)
      return session.notify('info', 'Still in plan mode. Say what to change; /plan offers the plan again.');
    if (this.isOpen) session.choose({ mode: plan.earlier_mode });
    desk.work.plan = undefined;
    desk.save();
    if (choice === LEAVE) return session.notify('info', `Left plan mode. The plan stays in ${plan.path}.`);
    const message = `The user has accepted the plan in ${plan.path}. Read it again, since they may have edited it, and carry it out.`;
    desk.inject('plan', message, `Carry out ${plan.path}`);
  }
}
