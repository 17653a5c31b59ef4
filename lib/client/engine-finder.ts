import { watch } from 'node:fs';
import { makePrivateFolder } from '../base/folders.js';
import { type EngineEntry, listEngines } from '../config/sockets.js';
import { ConnectionLost } from './connection.js';

// A socket has its name a moment before it takes connections.
const RETRY_PAUSES_MS = [50, 250, 1000];

/** The engines that run on one machine. */
export interface EngineFolder {
  list(): EngineEntry[];
  /** Returns what ends the watch. */
  watch(onChange: () => void): () => void;
}

export function folderOfEngines(sockets: string): EngineFolder {
  makePrivateFolder(sockets);
  return {
    list: () => listEngines({ sockets }),
    watch(onChange) {
      const watcher = watch(sockets, { persistent: false }, onChange).on('error', () => {});
      return () => watcher.close();
    },
  };
}

/** Joins each engine of a folder of sockets once: those that are there, and those that come. */
export class EngineFinder {
  private readonly met = new Set<string>();
  private readonly stopWatching: () => void;
  private isClosed = false;

  constructor(
    private readonly folder: EngineFolder,
    private readonly join: (engine: EngineEntry) => Promise<unknown>,
  ) {
    this.stopWatching = folder.watch(() => void this.look());
  }

  /** Resolves once each new engine has answered or refused. */
  async look(): Promise<void> {
    const engines = this.isClosed ? [] : this.folder.list();
    for (const entry of this.met) if (!engines.some((engine) => engine.entry === entry)) this.met.delete(entry);
    await Promise.all(engines.filter(({ entry }) => !this.met.has(entry)).map((engine) => this.meet(engine, 0)));
  }

  close(): void {
    this.isClosed = true;
    this.stopWatching();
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
