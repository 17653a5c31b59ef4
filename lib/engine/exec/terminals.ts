import type { ProcessInfo } from '../../protocol/shapes.js';

interface Terminal {
  type(keys: string): void;
  end(): void;
  /** Only a background process is listed. */
  readonly info?: ProcessInfo;
}

/** The commands that one session has running, by the id of their call or process. */
export class Terminals {
  readonly open = new Map<string, Terminal>();

  get processes(): ProcessInfo[] {
    return [...this.open.values()].flatMap(({ info }) => info ?? []);
  }

  /** False if nothing by that id is running. */
  type(id: string, keys: string): boolean {
    this.open.get(id)?.type(keys);
    return this.open.has(id);
  }

  /** Ends the background processes, and counts them. */
  stopAll(): number {
    const running = [...this.open.values()].filter(({ info }) => info?.state === 'running');
    for (const terminal of running) terminal.end();
    return running.length;
  }
}
