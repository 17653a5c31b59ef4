import type { Clock } from '../../../base/time.js';
import { messageOf } from '../../../base/errors.js';
import type { Notify } from '../../agent/feed.js';
import type { SkillsFeature } from '../skills/index.js';
import type { Curator } from './curator.js';

const IDLE_MS = 2 * 60 * 60 * 1000;

interface CurationParts {
  skills: SkillsFeature['skills'];
  notify: Notify;
  clock: Clock;
  /** The skills and bundles that scheduled jobs name, which the curator leaves alone. */
  namedByJobs(): Promise<string[]>;
  /** Undefined during a turn. */
  idleSince(): number | undefined;
}

/** Gives the curator its turn when a session has been idle. */
export class Curation {
  private isClosed = false;
  private cancelTimer: (() => void) | undefined;

  constructor(private readonly parts: CurationParts) {}

  async noteActivity(): Promise<void> {
    if ((await this.parts.skills.current()).skills.length > 0) this.curateAfter(IDLE_MS);
  }

  close(): void {
    this.isClosed = true;
    this.cancelTimer?.();
  }

  async curator(): Promise<Curator> {
    const { skills, clock } = this.parts;
    const [{ Curator }, ledger] = await Promise.all([import('./curator.js'), skills.ledger(() => clock.now())]);
    return new Curator(ledger, async () => {
      const names = await this.parts.namedByJobs();
      const { bundles } = await skills.current();
      return [...names, ...bundles.flatMap((bundle) => (names.includes(bundle.name) ? bundle.skills : []))];
    });
  }

  private curateAfter(ms: number): void {
    this.cancelTimer?.();
    if (this.isClosed) return;
    this.cancelTimer = this.parts.clock.after(ms, () =>
      this.curate().catch((error: unknown) => this.parts.notify('warning', `The curator failed: ${messageOf(error)}`)),
    );
  }

  private async curate(): Promise<void> {
    const { skills, notify, clock } = this.parts;
    const idleMs = clock.now() - (this.parts.idleSince() ?? clock.now());
    if (idleMs < IDLE_MS) return this.curateAfter(Math.min(IDLE_MS, IDLE_MS - idleMs));
    const { report, nextInMs } = await (await this.curator()).runIfDue();
    if (nextInMs !== undefined) this.curateAfter(nextInMs);
    if (!report || this.isClosed) return;
    notify('info', `Curator: ${report}`);
    await skills.rescan();
  }
}
