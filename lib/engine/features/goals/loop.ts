import { digest } from '../../../base/digest.js';
import type { Directive, StandingCard } from '../../../protocol/shapes.js';
import { countOf } from '../../../base/amounts.js';
import { clipMiddle } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import type { Capability } from '../../../protocol/capabilities.js';
import { looksLikeCommand } from '../../../protocol/conventions.js';
import { formatDuration } from '../../../base/duration.js';
import type { Loop } from '../../store/sessions/standing.js';
import type { Activity } from '../../agent/session/activity.js';
import { Judge } from './judge.js';
import type { WorkerHost, Worker } from './worker.js';

export const FIRST_BACK_OFF_MS = 60_000;
const LAST_BACK_OFF_MS = 900_000;
const MAX_SHOWN_OUTPUT = 4000;
const TIMESTAMPS = /\d{4}-\d\d-\d\dT?|\d{1,2}:\d\d(:\d\d(\.\d+)?)?(\s?[ap]m\b|Z)?/gi;

export type RunCommand = (line: string, capabilities: ReadonlySet<Capability>) => Promise<Directive>;

/** Runs a prompt or a slash command, and again one interval after each run has ended. */
export class LoopWorker implements Worker {
  private nextAt: number | undefined;
  /** A reply that the judge has yet to hold against `until`. */
  private unjudged: string | undefined;
  /** The loop whose run is under way, which a command may have replaced by the time it ends. */
  private running: Loop | undefined;
  private judge: Judge;

  constructor(
    private readonly host: WorkerHost,
    private readonly activity: Activity,
    private readonly dispatch: RunCommand,
    private readonly newJudge: () => Judge,
  ) {
    this.judge = newJudge();
  }

  get dueAt(): number | undefined {
    if (this.host.goal.isPressing) return undefined;
    return this.unjudged === undefined ? this.nextAt : 0;
  }

  get card(): StandingCard | undefined {
    const { loop } = this.host.work;
    if (!loop) return undefined;
    const runs = loop.times ? `${loop.runs} of ${countOf(loop.times, 'run')}` : countOf(loop.runs, 'run');
    const card = {
      kind: 'loop',
      text: loop.prompt,
      progress: `${runs}, every ${formatDuration(loop.interval_ms)}`,
    } as const;
    if (this.host.goal.isPressing) return { ...card, state: 'waiting', detail: 'for the goal' };
    return { ...card, state: 'active', detail: loop.until && `until ${loop.until}`, next_at: this.nextAt };
  }

  /** Sets or resumes it, to run as soon as it may. */
  begin(loop: Loop): void {
    this.host.work.loop = Object.assign(loop, { paused: undefined, resumed_at_run: loop.runs });
    this.nextAt = this.host.now();
    this.unjudged = undefined;
    this.judge = this.newJudge();
  }

  startClock(): void {
    const { loop } = this.host.work;
    if (loop) this.nextAt ??= this.host.now() + loop.interval_ms;
  }

  step(): void {
    const { host, unjudged } = this;
    const { loop } = host.work;
    if (!loop) return;
    if (unjudged !== undefined) return host.check('loop', (signal) => this.check(loop, unjudged, signal));
    this.nextAt = undefined;
    this.running = loop;
    const display = `Loop, run ${loop.runs + 1}: ${loop.prompt}`;
    if (looksLikeCommand(loop.prompt)) return void host.holding(() => this.runCommand(loop, display));
    const ending = loop.until ? `once this holds: ${loop.until}` : 'once there is no point in another run';
    const note = `[Run ${loop.runs + 1} of a loop that the user set. Write LOOP_COMPLETE on a line of its own ${ending}]`;
    host.inject('loop', `${loop.prompt}\n\n${note}`, display);
  }

  afterRun(reply: string): void {
    const { host } = this;
    const { loop } = host.work;
    if (!loop || loop !== this.running) return;
    loop.runs++;
    if (/^[ \t*`]*LOOP_COMPLETE[ \t*`.]*$/m.test(reply)) return this.end(loop, 'it reported that it is complete');
    if (loop.runs === loop.times) return this.end(loop, 'as many as you asked for');
    const gist = digest(reply.replace(TIMESTAMPS, '').replace(/\s+/g, ' ').trim());
    if (loop.backs_off)
      loop.interval_ms =
        gist === loop.last_reply ? Math.min(2 * loop.interval_ms, LAST_BACK_OFF_MS) : FIRST_BACK_OFF_MS;
    loop.last_reply = gist;
    this.nextAt = host.now() + loop.interval_ms;
    host.save();
    if (loop.until) this.unjudged = reply;
    else this.pauseAtBudget(loop);
  }

  private async runCommand(loop: Loop, display: string): Promise<void> {
    const { host } = this;
    const interruption = this.activity.untilInterrupted;
    try {
      const directive = await this.dispatch(loop.prompt, new Set(loop.capabilities));
      if (interruption.aborted) return host.pause('loop', 'you interrupted it');
      if (directive.type === 'exec') {
        host.notify('info', `${display}\n${clipMiddle(directive.output, MAX_SHOWN_OUTPUT)}`);
        return this.afterRun(directive.output);
      }
      if (host.work.loop !== loop || loop.paused) return;
      // The user got in while the command ran, so it is run again after them.
      if (this.activity.current) this.nextAt = host.now();
      else host.inject('loop', directive.message, display);
    } catch (error) {
      host.pause('loop', `${loop.prompt} failed: ${messageOf(error)}`);
    }
  }

  private async check(loop: Loop, output: string, signal: AbortSignal): Promise<void> {
    const goal = `Goal: this condition holds: ${loop.until}\nThe agent repeats this until it does: ${loop.prompt}`;
    const { verdict, reason } = await this.judge.rule(goal, output, signal);
    this.unjudged = undefined;
    if (verdict === 'done') this.end(loop, reason || 'its condition holds');
    else if (verdict === 'blocked') this.host.pause('loop', reason || 'the judge found it blocked');
    else this.pauseAtBudget(loop);
  }

  private pauseAtBudget({ runs, resumed_at_run }: Loop): void {
    const most = this.host.settings['loops.max_ticks'];
    if (most > 0 && runs - resumed_at_run >= most)
      this.host.pause('loop', `it has used its ${countOf(most, 'run')} (loops.max_ticks)`);
  }

  private end({ runs }: Loop, why: string): void {
    this.host.work.loop = undefined;
    this.host.notify('info', `Loop ended after ${countOf(runs, 'run')}: ${why.replace(/\.$/, '')}.`);
    this.host.save();
  }
}
