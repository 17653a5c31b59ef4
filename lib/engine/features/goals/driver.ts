import type { Input, StandingCard } from '../../../protocol/shapes.js';
import { messageOf } from '../../../base/errors.js';
import { lastEntry, type TurnEnd } from '../../agent/conversation.js';
import type { Standing } from '../../store/sessions/standing.js';
import type { Clock } from '../../../base/time.js';
import type { Config } from '../../../config/config.js';
import type { Settings } from '../../../config/settings.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Feed, Notify } from '../../agent/feed.js';
import type { TurnQueue } from '../../agent/session/turn-queue.js';
import type { Activity } from '../../agent/session/activity.js';
import type { Listing, SessionWork } from '../../agent/running-work.js';
import type { Meter } from '../../agent/model/meter.js';
import type { Terminals } from '../../workspace/terminals.js';
import { GoalWorker } from './goal.js';
import { HeartbeatWorker } from './heartbeat.js';
import { LoopWorker, type RunCommand } from './loop.js';
import { type Kind, NAMES, type WorkerHost } from './worker.js';
import type { Gates } from './gates.js';
import type { Judge } from './judge.js';

/** In order of precedence. */
const KINDS: Kind[] = ['goal', 'loop', 'heartbeat'];

/** What standing work needs of the engine around its session. */
export interface Engine {
  clock: Clock;
  isDraining(): boolean;
  runCommand: RunCommand;
}

interface DriverParts {
  config: Config;
  log: SessionLog;
  feed: Feed;
  turns: TurnQueue;
  activity: Activity;
  running: SessionWork;
  meter: Meter;
  terminals: Terminals;
  gates: Gates;
  engine: Engine;
  notify: Notify;
  newJudge: () => Judge;
  isPlanning(): boolean;
  publishState(): void;
  refreshConfig(): Promise<void>;
}

/** Gives the session, whenever it is free, to the standing work that is due. */
export class Driver implements WorkerHost {
  readonly work: Standing;
  readonly gates: Gates;
  readonly goal: GoalWorker;
  readonly loop: LoopWorker;
  readonly heartbeat = new HeartbeatWorker(this);
  readonly notify: Notify;
  private readonly clock: Clock;
  private readonly listings = new Map<Kind, Listing>();
  /** Work found in the log rests until somebody is there to see it, or a command starts it. */
  private isAwake = false;
  private isClosed = false;
  private holds = 0;
  private injected: { kind: Kind; inputId: string } | undefined;
  private checking: { kind: Kind; stop: AbortController } | undefined;
  private cancelTimer: (() => void) | undefined;

  constructor(private readonly parts: DriverParts) {
    const { log, gates, terminals, activity, engine, newJudge, notify } = parts;
    this.work = structuredClone(lastEntry(log.entries, 'standing')?.work ?? { gates: [] });
    this.gates = gates;
    this.goal = new GoalWorker(this, gates, terminals, newJudge);
    this.loop = new LoopWorker(this, activity, engine.runCommand, newJudge);
    this.notify = notify;
    this.clock = engine.clock;
  }

  get settings(): Settings {
    return this.parts.config.settings;
  }

  get cards(): StandingCard[] {
    return KINDS.flatMap((kind) => {
      const { card } = this[kind];
      if (!card) return [];
      const paused = this.work[kind]?.paused;
      if (!paused && !this.parts.isPlanning()) return [card];
      return [{ ...card, state: paused ? 'paused' : 'waiting', detail: paused ?? 'for the plan', next_at: undefined }];
    });
  }

  /** Whether turns would be started here at all: not so in a one-shot run or a slash worker's own engine. */
  get mayRun(): boolean {
    return this.isAwake && !this.isClosed && this.parts.feed.isAttended && !this.parts.engine.isDraining();
  }

  now(): number {
    return this.clock.now();
  }

  /** A turn that ended badly would have paused the work, had the program lived to see it. */
  recover(): void {
    const last = this.parts.log.entries.findLast(({ type }) => type === 'standing' || type === 'turn_end');
    if (last?.type === 'turn_end' && last.outcome !== 'completed') this.pauseAll('the last turn did not finish');
  }

  wake(): void {
    if (this.isClosed) return;
    if (this.parts.feed.hasAttendant) this.rouse();
    this.publish();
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
    const { log } = this.parts;
    // The plan shares this record.
    const plan = lastEntry(log.entries, 'standing')?.work.plan;
    log.append({ type: 'standing', work: { ...structuredClone(this.work), plan } });
    this.publish();
  }

  publish(): void {
    this.relist();
    this.parts.publishState();
  }

  /** Nothing starts until this has settled. */
  async holding<Outcome>(task: () => Promise<Outcome>): Promise<Outcome> {
    this.holds++;
    try {
      return await task();
    } finally {
      this.holds--;
      this.advance();
      if (!this.isClosed) this.publish();
    }
  }

  afterTurn({ input_id }: Input, { outcome, text }: TurnEnd): void {
    if (outcome === 'failed') return this.pauseAll('a turn failed');
    if (outcome === 'interrupted') return this.pauseAll('a turn was interrupted');
    const kind = this.injected?.inputId === input_id ? this.injected.kind : undefined;
    if (kind === 'loop') return this.loop.afterRun(text);
    if (kind === 'heartbeat') return this.heartbeat.startClock();
    if (!this.parts.isPlanning() && this.mayRun && this.active.includes('goal')) this.goal.afterTurn(text);
  }

  giveWay(): void {
    this.checking?.stop.abort();
  }

  advance(): void {
    this.cancelTimer?.();
    this.relist();
    const { activity, turns } = this.parts;
    const isFree = this.holds === 0 && !activity.current && turns.inbox.queued.length === 0;
    if (!isFree || this.parts.isPlanning() || !this.mayRun) return;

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
    this.notify('warning', `${NAMES[kind]} paused: ${item.paused}. /${kind} resume goes on.`);
    this.save();
  }

  private pauseAll(reason: string): void {
    for (const kind of KINDS) this.pause(kind, reason);
  }

  inject(kind: Kind, text: string, display: string): void {
    this.injected = { kind, inputId: this.parts.turns.inject(text, display) };
  }

  check(kind: Kind, task: (signal: AbortSignal) => Promise<void>): void {
    const stop = new AbortController();
    void this.parts.activity.occupy(`Checking the ${kind}`, async (interruption) => {
      this.checking = { kind, stop };
      const abort = () => stop.abort();
      interruption.addEventListener('abort', abort);
      try {
        await this.parts.refreshConfig();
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
    return this.goal.note ? [this.goal.note] : [];
  }

  close(): void {
    this.isClosed = true;
    this.relist();
    this.cancelTimer?.();
  }

  private get active(): Kind[] {
    return KINDS.filter((kind) => this.work[kind] && !this.work[kind].paused);
  }

  /** Brings the list of running work into line. Stopping an entry pauses it. */
  private relist(): void {
    for (const kind of KINDS) {
      const title = this[kind].card?.text;
      if (title === undefined || this.isClosed || !this.active.includes(kind)) {
        this.listings.get(kind)?.end();
        this.listings.delete(kind);
        continue;
      }
      const isPending =
        this.holds > 0 || this.parts.activity.current || (this.isAwake && this[kind].dueAt !== undefined);
      const details = { kind, title, isDormant: !isPending };
      const listing =
        this.listings.get(kind) ?? this.parts.running.add(details, () => this.pause(kind, 'you stopped it'));
      this.listings.set(kind, listing);
      listing.update(details);
    }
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
      if (this.parts.meter.isCapReached)
        this.pause(kind, 'the spending cap is reached; /usage shows it, and /topup allows more');
      else this[kind].step();
    } catch (error) {
      this.pause(kind, messageOf(error));
    }
    this.advance();
  }
}
