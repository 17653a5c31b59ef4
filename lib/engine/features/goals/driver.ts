import type { Input, StandingCard } from '../../../protocol/shapes.js';
import { messageOf } from '../../../base/errors.js';
import { lastEntry } from '../../agent/context/conversation.js';
import { INJECTED } from '../../agent/session/inbox.js';
import type { Session } from '../../agent/session/session.js';
import type { TurnEnd } from '../../agent/turn/turn.js';
import { newId } from '../../store/sessions/records.js';
import type { Standing } from '../../store/sessions/standing.js';
import { type Clock, SYSTEM_CLOCK } from '../../../base/time.js';
import type { Surroundings } from './extension.js';
import { GoalWorker } from './goal.js';
import { HeartbeatWorker } from './heartbeat.js';
import { LoopWorker } from './loop.js';
import { PlanOffer } from './plan.js';
import { type Desk, type Kind, NAMES } from './worker.js';

/** In order of precedence. */
const KINDS: Kind[] = ['goal', 'loop', 'heartbeat'];

/** Gives the session, whenever it is free, to the standing work that is due. */
export class Driver implements Desk {
  readonly work: Standing;
  readonly goal = new GoalWorker(this);
  readonly loop = new LoopWorker(this);
  readonly heartbeat = new HeartbeatWorker(this);
  readonly plan = new PlanOffer(this);
  private readonly clock: Clock;
  /** Work found in the log rests until somebody is there to see it, or a command starts it. */
  private isAwake = false;
  private isClosed = false;
  private holds = 0;
  private checking: { kind: Kind; stop: AbortController } | undefined;
  private cancelTimer: (() => void) | undefined;

  constructor(
    readonly session: Session,
    readonly surroundings: Surroundings,
  ) {
    this.clock = surroundings.clock ?? SYSTEM_CLOCK;
    this.work = structuredClone(lastEntry(session.log.entries, 'standing')?.work ?? { gates: [] });
  }

  get cards(): StandingCard[] {
    return KINDS.flatMap((kind) => {
      const { card } = this[kind];
      if (!card) return [];
      const paused = this.work[kind]?.paused;
      if (!paused && !this.plan.isOpen) return [card];
      return [{ ...card, state: paused ? 'paused' : 'waiting', detail: paused ?? 'for the plan', next_at: undefined }];
    });
  }

  get hasWork(): boolean {
    const isPending = (kind: Kind) => this[kind].dueAt !== undefined;
    return this.holds > 0 || (this.isAwake && this.active.some(isPending));
  }

  /** Whether turns would be started here at all: not so in a one-shot run or a slash worker's own engine. */
  get mayRun(): boolean {
    return this.isAwake && !this.isClosed && this.session.feed.isAttended && !this.surroundings.isDraining();
  }

  now(): number {
    return this.clock.now();
  }

  /** A turn that ended badly would have paused the work, had the program lived to see it. */
  recover(): void {
    const last = this.session.log.entries.findLast(({ type }) => type === 'standing' || type === 'turn_end');
    if (last?.type === 'turn_end' && last.outcome !== 'completed') this.pauseAll('the last turn did not finish');
  }

  wake(): void {
    if (this.isClosed) return;
    if (this.session.feed.hasAttendant) this.rouse();
    this.session.publishState();
    this.advance();
  }

  /** After a command has changed it. */
  changed(kind: Kind): void {
    if (this.checking?.kind === kind) this.checking.stop.abort();
    if (this.active.includes(kind)) this.rouse();
    this.save();
    this.advance();
  }

  save(): void {
    if (this.isClosed) return;
    this.session.log.append({ type: 'standing', work: structuredClone(this.work) });
    this.session.publishState();
  }

  /** Nothing starts until this has settled. */
  async holding<Outcome>(task: () => Promise<Outcome>): Promise<Outcome> {
    this.holds++;
    try {
      return await task();
    } finally {
      this.holds--;
      this.advance();
      if (!this.isClosed) this.session.publishState();
    }
  }

  afterTurn({ input_id }: Input, { outcome, text, reason }: TurnEnd): void {
    if (this.work.plan && !this.plan.isOpen) {
      this.work.plan = undefined;
      this.save();
    }
    if (outcome === 'failed') return this.pauseAll('a turn failed');
    if (outcome === 'interrupted') return this.pauseAll(reason ? 'an approval expired' : 'a turn was interrupted');
    if (input_id.startsWith(`${INJECTED}loop`)) return this.loop.afterRun(text);
    if (input_id.startsWith(`${INJECTED}heartbeat`)) return this.heartbeat.startClock();
    if (this.plan.isOpen) this.plan.offerNext();
    else if (this.mayRun && this.active.includes('goal')) this.goal.afterTurn(text);
  }

  giveWay(): void {
    this.checking?.stop.abort();
    this.plan.withdraw();
  }

  advance(): void {
    this.cancelTimer?.();
    if (this.isClosed || this.holds > 0) return;
    const { running, pending } = this.session.state;
    if (running || pending.length > 0) return;
    if (this.plan.isOpen) return this.plan.step();
    if (!this.mayRun) return;

    const wanted = this.active.flatMap((kind) => {
      const { dueAt } = this[kind];
      return dueAt === undefined ? [] : [{ kind, dueAt }];
    });
    const due = wanted.find(({ dueAt }) => dueAt <= this.now());
    if (due) return this.step(due.kind);
    const soonest = Math.min(...wanted.map(({ dueAt }) => dueAt));
    if (soonest < Infinity) this.cancelTimer = this.clock.after(soonest - this.now(), () => this.advance());
  }

  pause(kind: Kind, reason: string): void {
    const item = this.work[kind];
    if (!item || item.paused || this.isClosed) return;
    item.paused = reason.replace(/\.$/, '');
    if (this.checking?.kind === kind) this.checking.stop.abort();
    this.session.notify('warning', `${NAMES[kind]} paused: ${item.paused}. /${kind} resume goes on.`);
    this.save();
  }

  pauseAll(reason: string): void {
    for (const kind of KINDS) this.pause(kind, reason);
  }

  inject(kind: Kind | 'plan', text: string, display: string): void {
    this.session.turns.submit(`${INJECTED}${kind}-${newId()}`, text, { display });
  }

  check(kind: Kind, task: (signal: AbortSignal) => Promise<void>): void {
    const stop = new AbortController();
    void this.session.occupy(async (interruption) => {
      this.checking = { kind, stop };
      const abort = () => stop.abort();
      interruption.addEventListener('abort', abort);
      try {
        await this.session.refreshConfig();
        await task(stop.signal);
      } catch (error) {
        if (!stop.signal.aborted) this.pause(kind, messageOf(error));
      }
      interruption.removeEventListener('abort', abort);
      this.checking = undefined;
      if (interruption.aborted) this.pauseAll('you interrupted it');
    });
  }

  restate(): string[] {
    return [this.goal.note, this.plan.note].filter((note) => note !== undefined);
  }

  close(): void {
    this.isClosed = true;
    this.cancelTimer?.();
    this.plan.withdraw();
  }

  private get active(): Kind[] {
    return KINDS.filter((kind) => this.work[kind] && !this.work[kind].paused);
  }

  /** What was missed while the session was closed is not made up for. */
  private rouse(): void {
    if (this.isAwake) return;
    this.isAwake = true;
    this.loop.startClock();
    this.heartbeat.startClock();
  }

  private step(kind: Kind): void {
    try {
      if (this.session.meter.isCapReached) this.pause(kind, 'the spending cap is reached; /topup raises it');
      else this[kind].step();
    } catch (error) {
      this.pause(kind, messageOf(error));
    }
    this.advance();
  }
}
