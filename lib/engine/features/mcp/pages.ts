import { isRecord } from '../../../base/json.js';

export const MAX_LISTED = 5000;
const MAX_FRUITLESS_PAGES = 200;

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
