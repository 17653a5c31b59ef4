// Claims jobs under the store's lock, runs each in a fresh session, and records how it went.
import { Countdown } from '../../../base/countdown.js';
import { announceSelf } from '../../../base/presence.js';
import { RequestError } from '../../../protocol/errors.js';
import { describeHeldBack } from '../../../protocol/held-back.js';
import { clipEnd } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { redact } from '../../../base/secrets/redact.js';
import { localTime } from '../../../base/time.js';
import type { Services } from '../../agent/services.js';
import { newId } from '../../store/sessions/records.js';
import type { RunningWork } from '../../agent/running-work.js';
import type { OpenedSession, RunInNewSession, RunResult } from '../feature.js';
import { keepOutput } from './outputs.js';
import { type Content, cronFile, isRunning, type Job, type Run } from './store.js';

const MAX_AT_ONCE = 4;
const MAX_NEWS = 50;
const MAX_ANNOUNCED_LENGTH = 1500;
// After a smaller step back, a time of day that has had its run must not get another.
const CLOCK_RESET_MS = { interval: 60_000, cron: 3 * 60 * 60_000, once: Infinity };
const SILENT = '[SILENT]';
const BRIEF =
  '[This is a scheduled job. Nobody is here: whatever needs approval is refused, and no question is answered. ' +
  `Your last message is the report that the user reads. If there is nothing to report, answer only ${SILENT}.]`;

export type Ending = Run & { job: Job; text: string; isAtCap?: boolean };

/** What jobs need of the engine that runs them. */
export interface JobEngine {
  work: RunningWork;
  runInNewSession: RunInNewSession;
}

export class Runner {
  readonly file: ReturnType<typeof cronFile>;

  constructor(
    private readonly services: Services,
    private readonly engine: JobEngine,
    warn: (message: string) => void,
    private readonly now = Date.now,
  ) {
    this.file = cronFile(services.config.home, warn);
  }

  /** Starts what is due, as far as there is room, and returns the ends of those runs. */
  async fireDue(): Promise<Promise<Ending>[]> {
    await this.services.config.refresh();
    const needsCare = (job: Job) => isLost(job) || this.isMisplanned(job) || (this.hasRoom(0) && this.isDue(job));
    if (!this.file.read().jobs.some(needsCare)) return [];
    const { plan } = await import('./calendar.js');
    const claimed = await this.file.update((content) => {
      const now = this.now();
      const due: Job[] = [];
      for (const job of content.jobs.toSorted((a, b) => (a.next_run_at ?? 0) - (b.next_run_at ?? 0))) {
        if (isLost(job)) markLost(content, job);
        const fires = this.isDue(job) && this.hasRoom(due.length);
        if (!fires && !this.isMisplanned(job)) continue;
        try {
          if (fires) job.repeat.completed++;
          plan(job, now, this.zone, fires ? (job.next_run_at ?? now) : now);
          if (fires) due.push(this.claim(job));
        } catch (error) {
          // A schedule that was edited by hand must not hold up the other jobs.
          job.is_paused = true;
          announce(content, 'warning', `${titleOf(job)} is paused, for its schedule is wrong: ${messageOf(error)}`);
        }
      }
      return due;
    });
    return claimed.map((job) => this.start(job));
  }

  /** An extra run, which leaves the schedule and the count alone. Resolves once its session holds the engine. */
  async fireNow(id: string): Promise<{ ending: Promise<Ending> }> {
    const claimed = await this.file.update((content) => {
      const job = content.jobs.find((each) => each.id === id);
      if (!job) throw new RequestError('not_found', `Job ${id} has been removed.`);
      if (isRunning(job)) throw new RequestError('session_busy', `${titleOf(job)} is running already.`);
      if (isLost(job)) markLost(content, job);
      return this.claim(job);
    });
    return new Promise((resolve) => {
      const ending = this.start(claimed, () => resolve({ ending }));
      void ending.then(() => resolve({ ending }));
    });
  }

  stopRemoved(jobs: Job[]): void {
    for (const run of this.engine.work.list('cron'))
      if (!jobs.some(({ id }) => id === run.id)) run.stop('It was removed.');
  }

  private get zone(): string | undefined {
    return this.services.config.settings.timezone;
  }

  private hasRoom(claimed: number): boolean {
    const most = Math.min(this.services.config.settings['cron.max_parallel_jobs'] || MAX_AT_ONCE, MAX_AT_ONCE);
    return this.engine.work.list('cron').length + claimed < most;
  }

  private isDue({ is_paused, running, next_run_at }: Job): boolean {
    return !is_paused && !running && next_run_at !== null && next_run_at <= this.now();
  }

  /** The clock was set back, or the zone changed, since its next run was worked out. */
  private isMisplanned({ is_paused, schedule, planned, next_run_at }: Job): boolean {
    if (is_paused || next_run_at === null || next_run_at <= this.now()) return false;
    return (
      planned.at - this.now() > CLOCK_RESET_MS[schedule.kind] ||
      (schedule.kind === 'cron' && planned.zone !== this.zone)
    );
  }

  private claim(job: Job): Job {
    job.running = { holder: announceSelf(), started_at: this.now() };
    return job;
  }

  private start(job: Job, onOpen = () => {}): Promise<Ending> {
    const seconds = this.services.config.settings['cron.timeout'];
    return this.engine.work.run({ kind: 'cron', id: job.id, title: job.name }, async (signal, listing) => {
      const timer = new Countdown(seconds * 1000, () =>
        listing.work.stop(`It took over ${seconds} s, the limit in cron.timeout.`),
      );
      const ending = await this.perform(job, signal, (sessionId) => {
        listing.update({ workerSessionId: sessionId });
        onOpen();
      });
      timer.cancel();
      await this.record(ending).catch((error: unknown) => this.services.debugLog('Cannot record a cron run', error));
      return ending;
    });
  }

  private async perform(job: Job, signal: AbortSignal, onOpen: (sessionId: string) => void): Promise<Ending> {
    const { cwd, model, provider, toolsets, skills } = job;
    const started_at = job.running?.started_at ?? this.now();
    const prepare = async (session: OpenedSession) => {
      const backend = this.services.config.settings['terminal.backend'];
      if (job.backend && job.backend !== backend)
        throw new Error(
          `Nothing ran: it was made for terminal.backend ${job.backend}, which is ${backend} here. Save that in config.yaml, or edit the job's prompt.`,
        );
      // A variable in the shell of whichever engine happens to tick was not set for this job.
      if (session.permissions.bypassSource === 'shell') session.choose({ refuses_bypass: true });
      await this.file.update(({ jobs }) => {
        const running = jobs.find(({ id }) => id === job.id)?.running;
        if (running) running.session_id = session.id;
      });
      onOpen(session.id);
    };
    try {
      const title = `${job.name} (${localTime(started_at, this.zone)})`;
      const prompt = `${BRIEF}\n\n${job.prompt || 'Do what the loaded skills describe.'}`;
      const request = { cwd, model, provider, toolsets, skills, title, prompt, source: 'cron', isAttended: false };
      const result = await this.engine.runInNewSession({ ...request, onOpen: prepare }, signal);
      const { text, sessionId, isAtCap } = result;
      const status = statusOf(result);
      const hindrances = hindrancesIn(result);
      const stoppedBy: unknown = status === 'interrupted' && signal.reason;
      const failure =
        result.outcome === 'failed' ? result.reason : typeof stoppedBy === 'string' ? stoppedBy : undefined;
      // As the cause they come first, where a long report cannot push them out of the announcement.
      const cause = status === 'blocked' ? [failure, ...hindrances.splice(0)].filter(Boolean).join('\n') : failure;
      const report = redact([text.trim(), ...hindrances].filter(Boolean).join('\n\n'));
      return { job, started_at, status, session_id: sessionId, error: cause && redact(cause), text: report, isAtCap };
    } catch (error) {
      return { job, started_at, status: 'failed', error: redact(messageOf(error)), text: '' };
    }
  }

  private async record({ job: { id }, text, isAtCap, ...run }: Ending): Promise<void> {
    const { config, debugLog } = this.services;
    if (!this.file.read().jobs.some((job) => job.id === id)) return;
    const report = [run.error, text].filter(Boolean).join('\n\n');
    await keepOutput(config.home, id, report).catch((error: unknown) => debugLog('Cannot keep cron output', error));
    const { plan } = await import('./calendar.js');
    await this.file.update((content) => {
      const job = content.jobs.find((each) => each.id === id);
      if (!job) return;
      job.running = undefined;
      job.last_run = run;
      // A job that outlasts its period would otherwise never rest.
      const { next_run_at: next } = job;
      if (job.schedule.kind !== 'once' && next !== null && next > run.started_at && next <= this.now())
        plan(job, this.now(), this.zone, next);
      // Its next run would spend as much again.
      if (isAtCap) job.is_paused = true;
      if (run.status === 'ok' && (job.deliver === 'local' || text === SILENT)) return;
      const verb = {
        ok: 'ran',
        blocked: 'was blocked',
        failed: 'failed',
        interrupted: 'was interrupted',
        lost: 'was lost',
      }[run.status];
      const heading = `${titleOf(job)} ${verb} at ${localTime(run.started_at, this.zone)}; /cron show ${id} has it all.${isAtCap ? ` It is paused until /cron resume ${id}.` : ''}`;
      announce(
        content,
        run.status === 'ok' ? 'info' : 'warning',
        `${heading}\n${clipEnd(report, MAX_ANNOUNCED_LENGTH)}`,
      );
    });
  }
}

const titleOf = ({ name }: Job) => `Cron job "${name}"`;
const isLost = (job: Job) => job.running !== undefined && !isRunning(job);

/** It may have done half of its work, so it is not run again. */
function markLost(content: Content, job: Job): void {
  if (!job.running) return;
  const { started_at, session_id } = job.running;
  const error = 'Its engine ended in the middle of the run.';
  job.last_run = { started_at, session_id, status: 'lost', error };
  job.running = undefined;
  announce(content, 'warning', `${titleOf(job)} lost a run. ${error} /cron run ${job.id} tries again.`);
}

function announce(content: Content, level: 'info' | 'warning', text: string): void {
  content.news = [...content.news, { id: newId(), level, text: text.trim(), is_seen: false }].slice(-MAX_NEWS);
}

function statusOf({ outcome, heldBack }: RunResult): Run['status'] {
  if (outcome !== 'completed') return outcome;
  return heldBack ? 'blocked' : 'ok';
}

/** The model may not mention them, and the user can put them right by editing the job or with a rule. */
function hindrancesIn({ heldBack = [], omissions }: RunResult): string[] {
  return [...omissions, ...heldBack.map((work) => describeHeldBack(work, { hasYolo: false }))];
}
