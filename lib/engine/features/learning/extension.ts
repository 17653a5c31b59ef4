import { messageOf } from '../../../base/errors.js';
import type { Extension } from '../../agent/session/extension.js';
import type { Session } from '../../agent/session/session.js';
import { Skills } from '../skills/extension.js';
import { type Clock, SYSTEM_CLOCK } from '../../../base/time.js';
import type { Curator } from './curator.js';

const IDLE_MS = 2 * 60 * 60 * 1000;

export interface LearningOptions {
  /** The skills and bundles that scheduled jobs name, which the curator leaves alone. */
  namedByJobs?: () => string[] | Promise<string[]>;
  clock?: Clock;
}

/** A session's background passes, and the curator's turn when the session has been idle. */
export class Learning implements Extension {
  private readonly lifetime = new AbortController();
  private readonly clock: Clock;
  private pass: Promise<void> | undefined;
  private cancelTimer: (() => void) | undefined;

  constructor(
    private readonly session: Session,
    private readonly options: LearningOptions = {},
  ) {
    this.clock = options.clock ?? SYSTEM_CLOCK;
  }

  async beforeTurn(): Promise<void> {
    if ((await this.session.extension(Skills).current()).skills.length > 0) this.curateAfter(IDLE_MS);
  }

  hasWork(): boolean {
    return this.pass !== undefined;
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    this.cancelTimer?.();
    await this.pass;
  }

  async curator(): Promise<Curator> {
    const { session, options, clock } = this;
    const [{ Curator }, { Ledger }] = await Promise.all([
      import('./curator.js'),
      import('../skills/library/ledger.js'),
    ]);
    const namedByJobs = async () => {
      const names = (await options.namedByJobs?.()) ?? [];
      const { bundles } = await session.extension(Skills).current();
      return [...names, ...bundles.flatMap(({ name, skills }) => (names.includes(name) ? skills : []))];
    };
    const warn = (message: string) => session.notify('warning', message);
    return new Curator(new Ledger(session.services.config.home, warn, () => clock.now()), namedByJobs);
  }

  /** Starts a pass whose report comes as a notice, and says so. An interrupt ends it. */
  inBackground(name: string, work: (signal: AbortSignal) => Promise<string>): string {
    if (this.pass) return `${name} did not start: another pass is running. Wait for its report, or /stop it.`;
    const { session, lifetime } = this;
    const stopped = AbortSignal.any([lifetime.signal, session.untilInterrupted]);
    this.pass = work(stopped)
      .then(
        (report) => session.notify('info', `${name}: ${report}`),
        (error: unknown) =>
          session.notify('warning', `${name} ${stopped.aborted ? 'was stopped.' : `failed: ${messageOf(error)}`}`),
      )
      .finally(() => {
        this.pass = undefined;
        session.publishState();
      });
    return `${name} is running in the background, and will report here.`;
  }

  private curateAfter(ms: number): void {
    this.cancelTimer?.();
    if (this.lifetime.signal.aborted) return;
    this.cancelTimer = this.clock.after(ms, () =>
      this.curate().catch((error: unknown) =>
        this.session.notify('warning', `The curator failed: ${messageOf(error)}`),
      ),
    );
  }

  private async curate(): Promise<void> {
    const { session } = this;
    const idleMs = session.state.running ? 0 : this.clock.now() - (session.log.entries.at(-1)?.at ?? 0);
    if (idleMs < IDLE_MS) return this.curateAfter(Math.min(IDLE_MS, IDLE_MS - idleMs));
    const { report, nextInMs } = await (await this.curator()).runIfDue();
    if (nextInMs !== undefined) this.curateAfter(nextInMs);
    if (!report || this.lifetime.signal.aborted) return;
    session.notify('info', `Curator: ${report}`);
    await session.extension(Skills).rescan();
  }
}
