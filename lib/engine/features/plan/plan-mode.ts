import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import type { Clock } from '../../../base/time.js';
import type { TurnOutcome } from '../../../protocol/values.js';
import type { Standing } from '../../store/sessions/standing.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Choices, Permissions } from '../../agent/approvals/permissions.js';
import type { Prompts } from '../../agent/prompts.js';
import type { TurnQueue } from '../../agent/session/turn-queue.js';
import type { Activity } from '../../agent/session/activity.js';
import type { SessionWork, Work } from '../../agent/running-work.js';
import type { Notify } from '../../agent/feed.js';
import { lastEntry } from '../../agent/conversation.js';
import { pathRequestedBy } from './request.js';

const ACCEPT = 'Accept, and carry it out';
const KEEP = 'Keep planning';
const LEAVE = 'Leave plan mode';

type Plan = NonNullable<Standing['plan']>;

interface PlanParts {
  log: SessionLog;
  permissions: Permissions;
  prompts: Prompts;
  turns: TurnQueue;
  activity: Activity;
  work: SessionWork;
  clock: Clock;
  notify: Notify;
  choose(changes: Partial<Choices>): void;
}

/** Offers the plan after each turn of a /plan, until it is accepted or left. */
export class PlanMode {
  /** Called once the question has been settled. */
  onSettled = () => {};
  /** The plan whose acceptance may end a plan mode that was on before it. */
  mayEndPlanMode: string | undefined;
  private stored: Plan | undefined;
  private isDue = false;
  private question: Work | undefined;

  constructor(private readonly parts: PlanParts) {
    this.stored = lastEntry(parts.log.entries, 'standing')?.work.plan;
  }

  /** Leaving plan mode in any other way ends it too. */
  get current(): Plan | undefined {
    return this.parts.permissions.mode === 'plan' ? this.stored : undefined;
  }

  now(): number {
    return this.parts.clock.now();
  }

  /** Plan mode begins once the message of a /plan is submitted. */
  onInput(text: string): void {
    this.withdraw();
    const path = pathRequestedBy(text);
    if (!path) return;
    const mode = this.parts.permissions.chosenMode;
    const before = mode === 'plan' && path === this.mayEndPlanMode ? null : mode;
    this.save({ path, earlier_mode: this.current ? this.current.earlier_mode : before });
    this.parts.choose({ mode: 'plan' });
  }

  /** Ends plan mode, however it began, and says so. */
  leave(): string {
    const { permissions } = this.parts;
    const plan = this.current;
    this.withdraw();
    this.parts.choose({ mode: plan && plan.earlier_mode !== 'plan' ? plan.earlier_mode : null });
    if (plan) this.save(undefined);
    this.onSettled();
    const kept = plan && this.isWritten(plan) ? ` The plan stays in ${plan.path}.` : '';
    return `Left plan mode for ${permissions.mode}.${kept}`;
  }

  afterTurn(outcome: TurnOutcome): void {
    if (this.stored && !this.current) this.save(undefined);
    if (this.current && outcome === 'completed') this.offerNext();
  }

  offerNext(): void {
    this.isDue = true;
  }

  withdraw(): void {
    this.isDue = false;
    this.question?.stop();
  }

  /** The session must be free. */
  offerIfDue(): void {
    const { work, notify } = this.parts;
    const plan = this.current;
    if (!plan || !this.isDue || this.question) return;
    this.isDue = false;
    if (!this.isWritten(plan))
      return notify('info', 'No plan is written yet, and plan mode is still on. Reply to go on.');
    work
      .run({ kind: 'question', title: `Accept ${plan.path}?` }, (signal, listing) => {
        this.question = listing.work;
        return this.offer(plan, signal);
      })
      .catch((error: unknown) => notify('error', messageOf(error)))
      .finally(() => this.onSettled());
  }

  /** On the far side it goes by what the model has written, so that no question waits for the link. */
  private isWritten(plan: Plan): boolean {
    const { log, permissions } = this.parts;
    const { far, folder } = permissions.workspace;
    if (!far) return existsSync(join(folder, plan.path));
    const seen = log.branch.flatMap((entry) => (entry.type === 'tool_result' && entry.seen_files) || []);
    return seen.findLast(({ path }) => path.endsWith(`/${plan.path}`))?.version !== undefined;
  }

  private async offer(plan: Plan, withdrawn: AbortSignal): Promise<void> {
    const { prompts, activity, turns, notify } = this.parts;
    const question = `The plan is in ${plan.path}. What now?`;
    const settlement = await prompts.ask(
      { kind: 'clarify', title: 'Plan', question, choices: [ACCEPT, KEEP, LEAVE], choices_only: true },
      AbortSignal.any([withdrawn, activity.untilInterrupted]),
    );
    this.question = undefined;
    if (settlement.outcome !== 'answered' || this.stored !== plan) return;
    const choice = settlement.answer.text;
    if (choice !== ACCEPT && choice !== LEAVE)
      return notify('info', 'Still in plan mode. Say what to change; /plan offers the plan again.');
    if (this.current) this.parts.choose({ mode: plan.earlier_mode });
    this.save(undefined);
    if (choice === LEAVE) return notify('info', `Left plan mode. The plan stays in ${plan.path}.`);
    const message = `The user has accepted the plan in ${plan.path}. Read it again, since they may have edited it, and carry it out.`;
    turns.inject(message, `Carry out ${plan.path}`);
  }

  /** It shares its record with the goals. */
  private save(plan: Plan | undefined): void {
    const { log } = this.parts;
    this.stored = plan;
    log.append({ type: 'standing', work: { gates: [], ...lastEntry(log.entries, 'standing')?.work, plan } });
  }
}
