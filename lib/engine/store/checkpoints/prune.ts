// Applies the caps on count, age and size, and clears away the contents that no checkpoint needs.
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { LockHeld } from '../../../base/lock.js';
import { type Checkpoint, hasChanges, Journal, overlap, spansOf } from './journal.js';
import type { CheckpointStore } from './store.js';
import { readListing } from './tree.js';

const DAY_MS = 24 * 60 * 60 * 1000;
// These cost no space, and let /undo tell a turn that changed nothing from one whose checkpoint is gone.
const MAX_UNCHANGED = 200;
const LITTLE_BYTES = 20 * 1024 * 1024;
const MAX_USAGE_LINES = 5000;
const AT_A_TIME = 200;

export async function prune(store: CheckpointStore, signal: AbortSignal): Promise<void> {
  const settings = store.settings();
  const all = store.list();
  const stores = store.neighbours().map(({ folder }) => ({ folder, at: lastUseOf(folder) }));
  // Ages count up to a sure time: a clock that has leapt ahead gets a day to be put right before it is believed.
  const yesterday = Date.now() - DAY_MS;
  const lastSureUse = [...all, ...stores].reduce((last, { at }) => (at <= yesterday ? Math.max(last, at) : last), 0);
  const oldest = lastSureUse - settings['checkpoints.retention_days'] * DAY_MS;

  const fresh = all.filter(({ at }) => at >= oldest);
  const changed = fresh.filter(hasChanges);
  const newest = changed.slice(0, settings['checkpoints.max_snapshots']);
  // Other sessions must not push out a session's last turn.
  const lasts = [...new Map(changed.toReversed().map((each) => [each.session, each])).values()];
  const kept = new Set([
    ...withRivals([...newest, ...lasts.sort((a, b) => b.at - a.at).slice(0, newest.length)], all),
    ...fresh.filter((each) => !hasChanges(each)).slice(0, MAX_UNCHANGED),
  ]);
  for (const checkpoint of all) if (!kept.has(checkpoint)) drop(store, checkpoint);
  if (fresh.length < all.length || isSweepDue(store)) await sweep(store, signal);
  // Nothing else would ever clear the store of a workspace that is no longer used.
  for (const { folder, at } of stores)
    if (at < oldest && lastUseOf(folder) < oldest) await rm(folder, { recursive: true });
}

/** Without what others did at the same time, their changes would pass for a command's. */
function withRivals(kept: Checkpoint[], all: Checkpoint[]): Checkpoint[] {
  const spans = kept.flatMap(spansOf).filter(({ isLoose }) => !isLoose);
  const isRival = ({ steps }: Checkpoint) =>
    steps.some((step) => spans.some((span) => overlap(span, { ...step, end: step.end ?? step.at })));
  return all.filter((each) => kept.includes(each) || isRival(each));
}

/** One that is still being written stays. */
function drop(store: CheckpointStore, { id }: Checkpoint): boolean {
  const journal = Journal.takeOver(store.journalOf(id));
  if (journal) rmSync(store.journalOf(id), { force: true });
  journal?.close();
  return journal !== undefined;
}

/** A store that has gone is never old. */
const lastUseOf = (folder: string) => statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
const usageOf = ({ usageFile }: CheckpointStore) => readFileSync(usageFile, { encoding: 'utf8', flag: 'a+' });

/** A sweep costs as much as the project is large, so it waits until there is enough to gain. */
function isSweepDue(store: CheckpointStore): boolean {
  const [swept = 0, ...added] = usageOf(store).split('\n').map(Number);
  const growth = added.reduce((sum, bytes) => sum + (bytes || 0), 0);
  const isOverCap = growth > 0 && swept + growth > store.maxTotalBytes;
  return isOverCap || growth > swept + LITTLE_BYTES || added.length > MAX_USAGE_LINES;
}

/** It holds the lock only for moments, and gives up if anybody has written since it began. */
async function sweep(store: CheckpointStore, signal: AbortSignal): Promise<void> {
  const usage = usageOf(store);
  const { needed, bytes } = await findNeeded(store, signal);
  const whileQuiet = (work: () => void) => {
    const release = store.lock('exclusive');
    try {
      if (usageOf(store) !== usage) throw new LockHeld(undefined);
      work();
    } finally {
      release();
    }
  };
  try {
    for (const start of await readdir(store.objects.folder).catch(() => [])) {
      const folder = join(store.objects.folder, start);
      const waste = (await readdir(folder)).filter((rest) => !needed.has(start + rest));
      signal.throwIfAborted();
      if (waste.length > 0) whileQuiet(() => waste.forEach((rest) => rmSync(join(folder, rest), { force: true })));
    }
    whileQuiet(() => writeFileSync(store.usageFile, `${bytes}\n`));
  } catch (error) {
    if (!(error instanceof LockHeld)) throw error;
  }
}

/** Drops the checkpoints for which the cap on size leaves no room. The newest outlasts it. */
async function findNeeded(store: CheckpointStore, signal: AbortSignal) {
  const { objects, latest } = store;
  const needed = new Set<string>();
  const listed = new Set<string>();
  let bytes = 0;
  const add = async (trees: string[], files: string[], admit: (more: number) => boolean) => {
    const [found, opened] = [new Set([...trees, ...files]), new Set(trees)];
    for (const hash of opened) {
      if (listed.has(hash) || objects.sizeOf(hash) === 0) continue;
      await breathe(undefined, { signal });
      for (const entry of readListing(objects, hash).values()) {
        if (entry.hash) found.add(entry.hash);
        if (entry.kind === 'folder') opened.add(entry.hash);
      }
    }
    let more = 0;
    for (const [index, hash] of [...found].filter((each) => !needed.has(each)).entries()) {
      if (index % AT_A_TIME === 0) await breathe(undefined, { signal });
      more += objects.sizeOf(hash);
    }
    if (!admit(more)) return;
    bytes += more;
    for (const hash of found) needed.add(hash);
    for (const hash of opened) listed.add(hash);
  };

  await add(latest ? [latest] : [], [], () => true);
  const all = store.list();
  const newest = all.find(hasChanges);
  for (const checkpoint of all.filter((each) => hasChanges(each) || store.isGoingOn(each))) {
    const { steps } = checkpoint;
    const trees = steps.flatMap((step) =>
      step.kind === 'base' ? step.tree : step.kind === 'span' ? [step.before, step.after ?? step.before] : [],
    );
    const files = steps.flatMap((step) =>
      step.kind === 'edit' ? [step.from, step.to].flatMap((side) => side?.hash ?? []) : [],
    );
    await add(
      trees,
      files,
      (more) => checkpoint === newest || bytes + more <= store.maxTotalBytes || !drop(store, checkpoint),
    );
  }
  return { needed, bytes };
}
