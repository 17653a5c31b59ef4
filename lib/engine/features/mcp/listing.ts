// Reading a server's lists: through all their pages, and again when they change.
import { setTimeout as sleep } from 'node:timers/promises';
import { isRecord } from '../../../base/json.js';
import { waitAtMost } from '../../../base/waiting.js';

export const MAX_LISTED = 5000;
const MAX_FRUITLESS_PAGES = 200;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
const CATCH_UP_PATIENCE_MS = 400;

type Fields = Record<string, unknown>;

export interface Listing {
  items: Fields[];
  /** The server has more. */
  isCut: boolean;
  /** Some had no `key`, and are left out. */
  hasNameless: boolean;
}

/** Follows a list's cursors, however small its pages. The list is in each page's `field`, and `key` names an item. */
export async function readPages(
  pageAt: (cursor: unknown) => Promise<Fields>,
  field: string,
  key: string,
): Promise<Listing> {
  const items = new Map<string, Fields>();
  const cursors = new Set<unknown>();
  let cursor: unknown;
  let fruitless = 0;
  let isCut = false;
  let hasNameless = false;
  do {
    cursors.add(cursor);
    const page = await pageAt(cursor);
    const before = items.size;
    for (const item of [page[field] ?? []].flat()) {
      if (!isRecord(item) || typeof item[key] !== 'string' || !item[key]) hasNameless = true;
      else if (items.size < MAX_LISTED) items.set(item[key], item);
      else isCut = true;
    }
    if (items.size === before) fruitless++;
    cursor = page.nextCursor || undefined;
  } while (!cursors.has(cursor) && fruitless < MAX_FRUITLESS_PAGES && !isCut);
  return { items: [...items.values()], isCut: isCut || !cursors.has(cursor), hasNameless };
}

/** Lists again when a server announces a change: at once, and then ever more slowly for as long as it keeps on. */
export class Relister {
  private isStale = false;
  private isRunning = false;
  private listing: Promise<void> = Promise.resolve();
  private pause = new AbortController();

  /** `list` must not reject. */
  constructor(private readonly list: () => Promise<void>) {}

  announce(): void {
    this.isStale = true;
    if (!this.isRunning) void this.run();
  }

  /** A call that changed the list should be followed by a request that has the new one. */
  async catchUp(): Promise<void> {
    const current = async () => {
      await this.listing;
      if (!this.isStale) return;
      this.pause.abort();
      await sleep(0);
      await this.listing;
    };
    if (this.isRunning) await waitAtMost(CATCH_UP_PATIENCE_MS, current());
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    for (let pauseMs = FIRST_PAUSE_MS; this.isStale; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      this.isStale = false;
      this.pause = new AbortController();
      await (this.listing = this.list());
      await sleep(pauseMs, undefined, { signal: this.pause.signal, ref: false }).catch(() => {});
    }
    this.isRunning = false;
  }
}
