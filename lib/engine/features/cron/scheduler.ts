// All of cron that an engine loads at its start. Until the profile has had a job, it only waits for the folder.
import { existsSync, type FSWatcher, watch } from 'node:fs';
import { basename } from 'node:path';
import { makePrivateFolder } from '../../../base/folders.js';
import type { Services } from '../../agent/services.js';
import type { Role } from './roster.js';
import type { Ticker, TickerEngine } from './ticker.js';

export class Scheduler {
  private loading: Promise<Ticker> | undefined;
  private watcher: FSWatcher | undefined;
  private hadScreen = false;
  private isStopped = false;

  constructor(
    private readonly services: Services,
    private readonly engine: TickerEngine & { isGateway: boolean; isDraining(): boolean },
  ) {}

  ticker(): Promise<Ticker> {
    return (this.loading ??= import('./ticker.js').then(
      ({ Ticker }) => new Ticker(this.services, this.engine, () => this.role),
    ));
  }

  /** Cheap, so it can be called whenever a viewer may have come or gone. */
  noticeViewers(): void {
    if (this.hadScreen === this.hasScreen) return;
    this.hadScreen = !this.hadScreen;
    void this.review();
  }

  async review(): Promise<void> {
    if (this.role) this.awaitFolder();
    if (this.loading || (this.role && existsSync(this.services.config.home.cron))) await (await this.ticker()).review();
  }

  /** Hands the ticking over. Runs under way go on. */
  async retire(): Promise<void> {
    this.isStopped = true;
    this.watcher?.close();
    await this.review();
  }

  private get hasScreen(): boolean {
    return this.engine.screens().length > 0;
  }

  /** One-shot mode and the slash worker attend nothing, so their engines never tick. */
  private get role(): Role | undefined {
    if (this.isStopped || this.engine.isDraining()) return undefined;
    return this.engine.isGateway ? 'gateway' : this.hasScreen ? 'screen' : undefined;
  }

  private awaitFolder(): void {
    if (this.watcher) return;
    const { config, debugLog } = this.services;
    const complain = (error: unknown) => debugLog('Cannot watch for cron jobs', error);
    try {
      makePrivateFolder(config.home.own);
      this.watcher = watch(config.home.own, { persistent: false }, (_, name) => {
        if (name === basename(config.home.cron)) void this.review();
      }).on('error', complain);
    } catch (error) {
      complain(error);
    }
  }
}
