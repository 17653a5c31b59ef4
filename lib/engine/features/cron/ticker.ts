// An engine's watch over the jobs: it fires them while it is first on the roster, and tells its screens of every run.
import { existsSync, type FSWatcher, rmSync, watch } from 'node:fs';
import { messageOf } from '../../../base/errors.js';
import type { Services } from '../../agent/services.js';
import { SYSTEM_CLOCK } from '../../../base/time.js';
import type { Notify } from '../../agent/feed.js';
import { currentTicker, enlist, type Role } from './roster.js';
import { type JobEngine, Runner } from './runner.js';
import type { Job, News } from './store.js';

// Timers stand still during a suspend and ignore the clock being set, and a killed ticker leaves no word.
const LONGEST_SLEEP_MS = 30_000;

export interface TickerEngine extends JobEngine {
  /** How to tell each session that somebody attends. */
  screens(): Notify[];
}

export class Ticker {
  readonly runner: Runner;
  private entry: string | undefined;
  private watcher: FSWatcher | undefined;
  private cancelSleep = () => {};
  private latest = Promise.resolve();
  private isQueued = false;
  /** The news that was in the store at the last look, while a screen was open. */
  private knownNews: Set<string> | undefined;
  private readonly warnings = new Set<string>();
  private lastFailure: string | undefined;

  constructor(
    private readonly services: Services,
    private readonly engine: TickerEngine,
    /** Undefined while this engine should not tick. */
    private readonly role: () => Role | undefined,
    private readonly clock = SYSTEM_CLOCK,
  ) {
    this.runner = new Runner(services, engine, (message) => this.warn(message), clock.now);
  }

  /** Looks at everything afresh. Looks never overlap, and those asked for during one become a single one. */
  review(): Promise<void> {
    if (this.isQueued) return this.latest;
    this.isQueued = true;
    return (this.latest = this.latest.then(async () => {
      this.isQueued = false;
      this.cancelSleep();
      try {
        await this.look();
        this.lastFailure = undefined;
      } catch (error) {
        if (messageOf(error) !== this.lastFailure) this.warn(`Cron jobs cannot run: ${messageOf(error)}`);
        this.lastFailure = messageOf(error);
        this.sleep(LONGEST_SLEEP_MS);
      }
    }));
  }

  private get screens(): Notify[] {
    return this.engine.screens();
  }

  private async look(): Promise<void> {
    const { home } = this.services.config;
    const role = this.role();
    const lookedAt = this.clock.now();
    if (!role || (this.entry && !existsSync(this.entry))) this.standDown();
    if (!role || !existsSync(home.cron)) return;
    this.entry ??= enlist(home, role);
    this.watcher ??= this.watchStore();
    if (currentTicker(home)?.path === this.entry) {
      // A run that ends makes room for another.
      for (const ending of await this.runner.fireDue()) void ending.then(() => this.review());
    }
    const { jobs, news } = this.runner.file.read();
    this.runner.stopRemoved(jobs);
    await this.announce(news);
    this.sleepUntilDue(jobs, lookedAt);
  }

  private watchStore(): FSWatcher | undefined {
    const { config, debugLog } = this.services;
    try {
      // The lock and temporary files are left out, or a write that fails would wake its own retry.
      const onChange = (_: string, name: string | null) => {
        if (name === null || name === 'jobs.json' || name.startsWith('ticker-')) void this.review();
      };
      return watch(config.home.cron, { persistent: false }, onChange).on('error', () => this.standDown());
    } catch (error) {
      debugLog('Cannot watch the cron jobs', error);
      return undefined;
    }
  }

  private standDown(): void {
    this.watcher?.close();
    if (this.entry) rmSync(this.entry, { force: true });
    this.watcher = this.entry = this.knownNews = undefined;
  }

  /** What was due before this look is running, or waits for room, or is another engine's to fire. */
  private sleepUntilDue(jobs: Job[], lookedAt: number): void {
    const live = jobs.filter((job) => job.running || (!job.is_paused && job.next_run_at !== null));
    if (live.length === 0 && this.watcher) return;
    const soonest = Math.min(...live.map(({ next_run_at }) => next_run_at ?? 0).filter((at) => at > lookedAt));
    this.sleep(Math.max(0, Math.min(LONGEST_SLEEP_MS, soonest - this.clock.now())));
  }

  private sleep(ms: number): void {
    this.cancelSleep = this.clock.after(ms, () => void this.review());
  }

  private async announce(news: News[]): Promise<void> {
    const { screens, knownNews } = this;
    this.knownNews = screens.length > 0 ? new Set(news.map(({ id }) => id)) : undefined;
    if (screens.length === 0) return;
    this.showWarnings();
    // Another engine's screen may have marked it seen a moment ago.
    const fresh = news.filter(({ id, is_seen }) => (knownNews ? !knownNews.has(id) : !is_seen));
    for (const { level, text } of fresh) for (const notify of screens) notify(level, text);
    if (fresh.every(({ is_seen }) => is_seen)) return;
    await this.runner.file.update((content) => {
      for (const item of content.news) item.is_seen ||= fresh.some(({ id }) => id === item.id);
    });
  }

  private warn(message: string): void {
    this.services.debugLog(message);
    this.warnings.add(message);
    if (this.screens.length > 0) this.showWarnings();
  }

  private showWarnings(): void {
    for (const message of this.warnings) for (const notify of this.screens) notify('warning', message);
    this.warnings.clear();
  }
}
