import type { StandingCard } from '../../../protocol/shapes.js';
import { countOf } from '../../../base/amounts.js';
import { formatDuration } from '../../../base/duration.js';
import type { Goal } from '../../store/sessions/standing.js';
import type { Terminals } from '../../workspace/terminals.js';
import type { Gates } from './gates.js';
import { Judge, type Verdict } from './judge.js';
import type { WorkerHost, Worker } from './worker.js';

const GATE_RETRIES = 3;
const LONGEST_WAIT_MS = 30 * 60_000;
const USUAL_WAIT_MS = 60_000;
// The end of a process that is not our child raises no event.
const LOOK_EVERY_MS = 2000;

const HOW_TO_WORK =
  'Take the next concrete steps. End your reply with the evidence that the goal is met, or with what remains, ' +
  'or with what you need from the user.';

interface Wait {
  step: 'wait';
  what: string;
  until: number;
  lookAt: number;
  isOver?: () => boolean;
}

/** None of it is stored: a reopened goal rests until the user's next message, or /goal resume. */
type Next = { step: 'check'; reply: string } | { step: 'turn'; news: string; label: string } | Wait;

export function describeGoal({ text, contract, subgoals }: Goal): string {
  const criteria = subgoals.map((subgoal, index) => `${index + 1}. ${subgoal}`);
  return [`Goal: ${text}`, ...contract, ...(criteria.length > 0 ? ['These must be met too:', ...criteria] : [])].join(
    '\n',
  );
}

/** After each turn: the gates, then the judge, then another turn. */
export class GoalWorker implements Worker {
  private next: Next | undefined;
  private detail: string | undefined = 'goes on after your next message';
  private judge: Judge;
  private gateFailures = new Map<string, number>();
  private waits = 0;

  constructor(
    private readonly host: WorkerHost,
    private readonly gates: Gates,
    private readonly terminals: Terminals,
    private readonly newJudge: () => Judge,
  ) {
    this.judge = newJudge();
  }

  get dueAt(): number | undefined {
    return this.next && (this.next.step === 'wait' ? this.next.lookAt : 0);
  }

  get isParked(): boolean {
    return this.next?.step === 'wait';
  }

  /** Active, and not parked. */
  get isPressing(): boolean {
    const { goal } = this.host.work;
    return goal !== undefined && !goal.paused && !this.isParked;
  }

  get card(): StandingCard | undefined {
    const { next, host } = this;
    const { goal } = host.work;
    if (!goal) return undefined;
    const card = {
      kind: 'goal',
      text: goal.text,
      progress: `${goal.turns} of ${countOf(this.budget, 'turn')}`,
    } as const;
    if (next?.step !== 'wait') return { ...card, state: 'active', detail: this.detail };
    return { ...card, state: 'waiting', detail: `for ${next.what}`, next_at: next.isOver ? undefined : next.until };
  }

  get note(): string | undefined {
    const { goal } = this.host.work;
    return goal && !goal.paused
      ? `[You are working towards the user's standing goal.\n${describeGoal(goal)}]`
      : undefined;
  }

  /** Sets or resumes it with a whole budget, and returns the message of its first turn. */
  begin(goal: Goal): string {
    this.host.work.goal = { ...goal, turns: 0, paused: undefined };
    this.next = this.detail = undefined;
    this.judge = this.newJudge();
    this.gateFailures.clear();
    this.waits = 0;
    return this.message(goal, '');
  }

  clear(): void {
    this.host.work.goal = this.next = undefined;
    this.host.work.gates = [];
  }

  goOn(news = '', label = 'going on'): void {
    this.next = { step: 'turn', news, label };
  }

  waitFor(what: string, ms: number, isOver?: () => boolean): void {
    const now = this.host.now();
    this.next = { step: 'wait', what, until: now + ms, lookAt: now + (isOver ? LOOK_EVERY_MS : ms), isOver };
  }

  afterTurn(reply: string): void {
    if (!this.isParked) this.next = { step: 'check', reply };
  }

  step(): void {
    const { next, host } = this;
    const { goal } = host.work;
    if (!goal || !next) return;
    if (next.step === 'check') return host.check('goal', (signal) => this.check(goal, next.reply, signal));
    if (next.step === 'wait') {
      if (next.isOver?.()) this.goOn(`The wait for ${next.what} is over: it has ended.`, 'the wait is over');
      else if (host.now() < next.until) next.lookAt = host.now() + LOOK_EVERY_MS;
      else
        this.goOn(
          `The wait for ${next.what} is over${next.isOver ? ', though it still runs' : ''}.`,
          'the wait is over',
        );
      return;
    }
    if (goal.turns >= this.budget)
      return host.pause('goal', `it has used its ${countOf(this.budget, 'turn')} (goals.max_turns)`);
    this.next = undefined;
    this.detail = next.label;
    host.inject('goal', this.message(goal, next.news), `Goal, turn ${goal.turns + 1} of ${this.budget}: ${next.label}`);
  }

  private get budget(): number {
    return this.host.settings['goals.max_turns'];
  }

  private message(goal: Goal, news: string): string {
    const gates = this.host.work.gates.map(({ command }) => `This is run after your turn, and must pass: ${command}`);
    return [[describeGoal(goal), ...gates].join('\n'), news, HOW_TO_WORK].filter(Boolean).join('\n\n');
  }

  private async check(goal: Goal, reply: string, signal: AbortSignal): Promise<void> {
    const { work } = this.host;
    try {
      for (const gate of work.gates) {
        this.show(`running ${gate.command}`);
        const failure = await this.gates.run(gate, signal);
        if (failure) return this.failGate(goal, gate.command, failure);
        this.gateFailures.delete(gate.command);
      }
      this.show('judging');
      const passed = work.gates.map(({ command }) => `This check has just passed: ${command}`);
      this.follow(goal, await this.judge.rule([describeGoal(goal), ...passed].join('\n'), reply, signal));
    } finally {
      this.detail = undefined;
    }
  }

  private show(detail: string): void {
    this.detail = detail;
    this.host.publish();
  }

  private failGate(goal: Goal, command: string, failure: string): void {
    const count = (this.gateFailures.get(command) ?? 0) + 1;
    this.gateFailures.set(command, count);
    goal.turns++;
    if (count > GATE_RETRIES) return this.host.pause('goal', `the gate \`${command}\` failed ${count} times in a row`);
    this.goOn(failure, `the gate \`${command}\` failed`);
    this.host.save();
  }

  private follow(goal: Goal, ruling: Verdict): void {
    const { host } = this;
    const { verdict, reason } = ruling;
    if (verdict === 'wait') return this.park(ruling);
    this.waits = 0;
    goal.turns++;
    if (verdict === 'blocked') return host.pause('goal', reason || 'the judge found it blocked');
    if (verdict === 'continue') this.goOn(reason && `It is not met yet: ${reason}`, reason || undefined);
    else {
      this.clear();
      host.notify('info', `Goal met in ${countOf(goal.turns, 'turn')}. ${reason}`.trim());
    }
    host.save();
  }

  private park({ process: id, seconds }: Verdict): void {
    // Waits cost no turn, so they need a limit of their own.
    if (++this.waits > this.budget)
      return this.host.pause('goal', `it has waited ${countOf(this.budget, 'time')} in a row`);
    const isOver = () => !this.terminals.processes.some((each) => each.id === id && each.state === 'running');
    if (!isOver()) return this.waitFor(`process ${id}`, LONGEST_WAIT_MS, isOver);
    const ms = seconds ? Math.min(Math.ceil(seconds) * 1000, LONGEST_WAIT_MS) : USUAL_WAIT_MS;
    this.waitFor(formatDuration(ms), ms);
  }
}
