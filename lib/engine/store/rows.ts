// What is left of a session's row once no engine holds it: one small file for each.
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { digest } from '../../base/digest.js';
import { makePrivateFolder } from '../../base/folders.js';
import { jsonIn } from '../../base/json.js';
import { worktreeHolding } from '../../protocol/conventions.js';
import { Row } from '../../protocol/rows.js';

const StoredRow = z.object({
  version: z.literal(1),
  row: Row,
  /** The engine that was at work on it. If that has gone, it died. */
  holder: z.string().optional(),
  /** Its worktree has not been compared with its base since its last turn. */
  is_unmeasured: z.boolean().optional(),
});
export type StoredRow = z.infer<typeof StoredRow>;

/** A worktree has one row, that of the session that worked there last. So has a cron job. */
export function keyOf({
  kind,
  work_id,
  cwd,
  session_id,
}: Pick<Row, 'kind' | 'work_id' | 'cwd' | 'session_id'>): string {
  return digest(kind === 'cron' && work_id ? `cron ${work_id}` : (worktreeHolding(cwd) ?? session_id), 16);
}

/** Synchronous, so that a row's writes keep their order, and the last is made before its engine exits. */
export class RowStore {
  constructor(readonly folder: string) {}

  all(): StoredRow[] {
    makePrivateFolder(this.folder);
    return readdirSync(this.folder).flatMap((name) => (name.endsWith('.json') && this.read(name.slice(0, -5))) || []);
  }

  /** One that is damaged, or of a newer format, is passed over. */
  read(key: string): StoredRow | undefined {
    try {
      return StoredRow.parse(jsonIn(readFileSync(this.pathOf(key), 'utf8')));
    } catch {
      return undefined;
    }
  }

  write(stored: StoredRow): void {
    const temporary = join(this.folder, `${process.pid}.tmp`);
    makePrivateFolder(this.folder);
    writeFileSync(temporary, `${JSON.stringify(stored)}\n`, { mode: 0o600 });
    renameSync(temporary, this.pathOf(keyOf(stored.row)));
  }

  remove(key: string): void {
    rmSync(this.pathOf(key), { force: true });
  }

  private pathOf(key: string): string {
    return join(this.folder, `${key}.json`);
  }
}
