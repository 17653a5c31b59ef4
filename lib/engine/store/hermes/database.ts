import { on } from 'node:events';
import { realpathSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import * as z from 'zod';
import { messageOf } from '../../../base/errors.js';
import { stampOf } from '../../../base/stamp.js';
import { withTimeLimit } from '../../../base/waiting.js';
import { RequestError } from '../../../protocol/errors.js';
import type { Answer, Query } from './sqlite-worker.js';

const TIME_LIMIT_MS = 60_000;
const MAX_HEAP_MB = 512;

/** Hermes Agent's `state.db`, read on a thread that starts with the first query. */
export class Database {
  private worker: Worker | undefined;
  private asked = 0;
  private readonly columns = new Map<string, Set<string>>();

  constructor(readonly path: string) {}

  /** Changes with its content. Missing while it cannot be relied on. */
  get stamp(): string | undefined {
    const stamps = [this.file, `${this.file}-wal`].map(stampOf);
    return stamps.includes(undefined) ? undefined : stamps.join();
  }

  async all<Row>(row: z.ZodType<Row>, sql: string, values: Query['values'], signal: AbortSignal): Promise<Row[]> {
    try {
      const query = { id: ++this.asked, sql, values };
      const rows = await withTimeLimit(TIME_LIMIT_MS, signal, (limit) => this.ask(query, limit));
      return rows.flatMap((one) => row.safeParse(one).data ?? []);
    } catch (error) {
      this.close();
      signal.throwIfAborted();
      throw this.unreadable(messageOf(error));
    }
  }

  /** Hermes adds columns without a new schema version. The result gives a name as it is, or NULL for one that is missing. */
  async columnsOf(table: string, signal: AbortSignal): Promise<(name: string) => string> {
    let known = this.columns.get(table);
    if (!known) {
      const rows = await this.all(
        z.object({ name: z.string() }),
        'SELECT name FROM pragma_table_info(?)',
        [table],
        signal,
      );
      if (rows.length === 0) throw this.unreadable(`it has no table of ${table}`);
      this.columns.set(table, (known = new Set(rows.map(({ name }) => name))));
    }
    return (name) => (known.has(name) ? `${table}.${name}` : 'NULL');
  }

  close(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }

  /** The log lies beside the file itself, not beside a link to it. */
  private get file(): string {
    return realpathSync(this.path);
  }

  private unreadable(cause: string): RequestError {
    const fix = 'Your other sessions are not affected. If it lasts, run "hermes sessions repair"';
    return new RequestError('storage_unavailable', `Cannot read Hermes Agent's ${this.path} (${cause}). ${fix}.`);
  }

  private async ask(query: Query, signal: AbortSignal): Promise<unknown[]> {
    this.worker ??= new Worker(new URL('./sqlite-worker.js', import.meta.url), {
      workerData: this.file,
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
      execArgv: [],
      stdout: true,
      stderr: true,
    }).on('error', () => {});
    this.worker.postMessage(query);
    for await (const [answer] of on(this.worker, 'message', { signal }) as AsyncIterable<[Answer]>) {
      if (answer.id !== query.id) continue;
      if ('rows' in answer) return answer.rows;
      throw new Error(answer.problem);
    }
    throw new Error('its reader ended');
  }
}
