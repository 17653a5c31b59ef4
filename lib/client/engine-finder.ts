import { type FSWatcher, watch } from 'node:fs';
import { makePrivateFolder } from '../base/folders.js';
import { type EngineEntry, listEngines } from '../config/sockets.js';
import { ConnectionLost } from './connection.js';

// A socket has its name a moment before it takes connections.
const RETRY_PAUSES_MS = [50, 250, 1000];

/** Joins each engine of a folder of sockets once: those that are there, and those that come. */
export class EngineFinder {
  private readonly met = new Set<string>();
  private readonly watcher: FSWatcher;
  private isClosed = false;

  constructor(
    private readonly folder: string,
    private readonly join: (engine: EngineEntry) => Promise<unknown>,
  ) {
    makePrivateFolder(folder);
    this.watcher = watch(folder, { persistent: false }, () => void this.look()).on('error', () => {});
  }

  /** Resolves once each new engine has answered or refused. */
  async look(): Promise<void> {
    const engines = this.isClosed ? [] : listEngines({ sockets: this.folder });
    for (const entry of this.met) if (!engines.some((engine) => engine.entry === entry)) this.met.delete(entry);
    await Promise.all(engines.filter(({ entry }) => !this.met.has(entry)).map((engine) => this.meet(engine, 0)));
  }

  close(): void {
    this.isClosed = true;
    this.watcher.close();
  }

  private async meet(engine: EngineEntry, tries: number): Promise<void> {
    if (this.isClosed) return;
    this.met.add(engine.entry);
    await this.join(engine).catch((error: unknown) => {
      const pause = error instanceof ConnectionLost && RETRY_PAUSES_MS[tries];
      if (pause) setTimeout(() => void this.meet(engine, tries + 1), pause).unref();
    });
  }
}
