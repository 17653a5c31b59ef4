import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { announceSelf, isPresent } from '../../../base/presence.js';
import type { Home } from '../../../config/home.js';
import { worktreeHolding } from '../../../protocol/conventions.js';
import type { Row } from '../../../protocol/rows.js';
import { keyOf, RowStore, type StoredRow } from '../../store/rows.js';
import { sessionFile } from '../../store/sessions/session-log.js';
import { readTitle } from '../../store/sessions/titles.js';
import { reviewOf } from './place.js';
import { ENGINE_LOST } from './wanted.js';

const MAX_DONE = 100;
const DONE_STAYS_MS = 24 * 60 * 60 * 1000;

export interface Circumstances {
  isSeen: boolean;
  isUnmeasured: boolean;
  /** Its engine has it, and it has work ahead. */
  isAtWork: boolean;
}

/** The rows that outlast their engine: work to review, and work that ended with nobody looking. */
export class StoredRows {
  private readonly store: RowStore;

  constructor(private readonly home: Home) {
    this.store = new RowStore(home.rows);
  }

  /** What is to be stored of a live row. Undefined if nothing would be missed. */
  static recordOf(live: Row, { isSeen, isUnmeasured, isAtWork }: Circumstances): StoredRow | undefined {
    // A prompt ends with its engine.
    const wants = isAtWork || isSeen || live.wants?.prompt_id ? undefined : live.wants;
    const isDue = isUnmeasured || live.state === 'to_review' || live.changes !== undefined;
    const isNews = !isSeen && (live.kind !== 'cron' || wants !== undefined);
    if (!isDue && !isNews) return undefined;
    const state = isAtWork ? 'working' : wants ? 'needs_you' : isDue ? 'to_review' : 'done';
    const passing = isAtWork && { activity: undefined, progress: undefined };
    const row: Row = { ...live, ...passing, state, wants, live: false };
    return { version: 1, row, holder: isAtWork ? announceSelf() : undefined, is_unmeasured: isUnmeasured };
  }

  /** Without a record, it removes the row, unless another session has taken that over. */
  save(row: Row, record: StoredRow | undefined): void {
    if (record) this.store.write(record);
    else if (row.kind === 'cron' || this.find(row)) this.store.remove(keyOf(row));
  }

  find(session: Parameters<typeof keyOf>[0]): StoredRow | undefined {
    const isOwn = (stored: StoredRow) => stored.row.session_id === session.session_id;
    // A run that is opened again no longer knows its job.
    const isJobUnknown = session.kind === 'cron' && !session.work_id;
    const stored = isJobUnknown ? this.store.all().find(isOwn) : this.store.read(keyOf(session));
    return stored && isOwn(stored) ? afterDeath(stored) : undefined;
  }

  rows(): Row[] {
    return this.records().map(({ row, is_unmeasured }) => ({
      ...row,
      title: readTitle(this.home.sessions, row.session_id) ?? row.title,
      state: is_unmeasured && !row.wants ? 'working' : row.state,
    }));
  }

  /** Compares those that are due, and the `others`, with their base again. */
  async measure(others: (row: Row) => boolean = () => false): Promise<void> {
    for (const record of this.records()) {
      const { row, holder, is_unmeasured } = record;
      if (holder || !worktreeHolding(row.cwd) || !(is_unmeasured || others(row))) continue;
      const { isDue, changes } = await reviewOf(row.cwd);
      // Its session may have gone on meanwhile.
      if (!isDeepStrictEqual(this.find(row), record)) continue;
      const state = row.wants ? 'needs_you' : isDue ? 'to_review' : 'done';
      if (!is_unmeasured && state === row.state && isDeepStrictEqual(changes, row.changes)) continue;
      const since = is_unmeasured || state === row.state ? row.since : Date.now();
      this.store.write({ version: 1, row: { ...row, state, changes, since } });
    }
  }

  /** Takes a row off the list, but for changes that are still to review. False if there is no such row. */
  dismiss(id: string): boolean {
    const record = this.records().find(({ row, holder }) => row.id === id && !holder);
    if (!record) return false;
    const { row, is_unmeasured } = record;
    const isDue = is_unmeasured || row.state === 'to_review' || row.changes !== undefined;
    if (isDue) this.store.write({ ...record, row: { ...row, state: 'to_review', wants: undefined } });
    else this.store.remove(keyOf(row));
    return true;
  }

  private records(): StoredRow[] {
    const newestFirst = this.store.all().sort((a, b) => b.row.since - a.row.since);
    let done = 0;
    return newestFirst.flatMap((stored) => {
      const { state, since, session_id } = stored.row;
      const isOld = state === 'done' && (++done > MAX_DONE || Date.now() - since > DONE_STAYS_MS);
      if (!isOld && existsSync(sessionFile(this.home.sessions, session_id))) return afterDeath(stored);
      this.store.remove(keyOf(stored.row));
      return [];
    });
  }
}

function afterDeath(stored: StoredRow): StoredRow {
  if (!stored.holder || isPresent(stored.holder)) return stored;
  return { ...stored, holder: undefined, row: { ...stored.row, state: 'needs_you', wants: ENGINE_LOST } };
}
