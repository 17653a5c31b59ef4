// Version 1 kept a git tree from before and after each turn, and beside each what a git tree cannot say.
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { makePrivateFolder } from '../../../base/folders.js';
import { Journal, type Step } from './journal.js';
import type { Objects } from './objects.js';
import { type Entry, Hash, LINK, writeListing } from './tree.js';

const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
const Snapshot = z.object({ tree: Hash, details: Hash });
const Details = z.object({ uncovered: z.array(z.string()), modes: z.array(z.tuple([z.string(), z.number()])) });
const Stored = z.object({
  id: z.string().regex(/^[\w-]+$/),
  at: z.number(),
  session: z.string(),
  label: z.string(),
  before: Snapshot,
  after: Snapshot.optional(),
  late: z.boolean().optional(),
  missed: z.array(z.string()).default([]),
});

interface Target {
  folder: string;
  objects: Objects;
  journalOf(id: string): string;
}

/** Until `commit`, it can be cut short and run again. */
export async function fromVersion1(store: Target, stored: unknown[], commit: () => Promise<unknown>): Promise<void> {
  const { folder, objects } = store;
  const git = join(folder, 'git');
  if (existsSync(join(git, 'objects')) && !existsSync(objects.folder)) renameSync(join(git, 'objects'), objects.folder);
  makePrivateFolder(join(folder, 'turns'));
  const converted = new Map<string, string>();
  const convert = ({ tree, details }: z.infer<typeof Snapshot>) => {
    const { uncovered, modes } = Details.parse(JSON.parse(readFileSync(join(git, 'details', details), 'utf8')));
    return convertTree(objects, tree, [...modes, ...uncovered.map((path): Detail => [path, undefined])], converted);
  };

  for (const { before, after, late, missed, ...header } of stored.flatMap(
    (each) => Stored.safeParse(each).data ?? [],
  )) {
    const { at } = header;
    const isUnchanged = before.tree === after?.tree && before.details === after.details;
    const steps: Step[] = missed.length > 0 ? [{ kind: 'gap', n: 0, at, names: missed }] : [];
    try {
      if (!isUnchanged) {
        const tree = await convert(before);
        const ending = after && { after: await convert(after), end: at };
        steps.push({ kind: 'base', n: 1, at, tree });
        steps.push({ kind: 'span', n: 2, at, ranFrom: at, before: tree, isLoose: late, ...ending });
      }
    } catch {
      // Its contents have gone, which must not shut out the others.
      continue;
    }
    const journal = Journal.create(store.journalOf(header.id), header);
    journal.write(...steps);
    journal.close();
  }
  await commit();
  rmSync(git, { recursive: true, force: true });
}

/** A path with its permissions, or with none if it was left out. */
type Detail = [path: string, mode: number | undefined];

async function convertTree(objects: Objects, hash: string, details: Detail[], converted: Map<string, string>) {
  const key = JSON.stringify([hash, details]);
  const known = converted.get(key);
  if (known) return known;
  const rows = hash === EMPTY_TREE ? '' : objects.get(hash).toString('latin1');
  const entries = new Map<string, Entry>();
  for (const [, mode, name = '', raw = ''] of rows.matchAll(/(\d+) ([^\0]+)\0([^]{20})/g)) {
    const usual = mode === '120000' ? LINK : mode === '100755' ? 0o755 : 0o644;
    const kind = mode === '40000' ? 'folder' : 'file';
    entries.set(name, { kind, hash: Buffer.from(raw, 'latin1').toString('hex'), mode: usual });
  }
  const below = new Map<string, Detail[]>();
  for (const [path, mode] of details) {
    const [name = '', ...rest] = path.split('/');
    const entry = entries.get(name);
    if (rest.length > 0) {
      if (!below.has(name)) below.set(name, []);
      below.get(name)?.push([rest.join('/'), mode]);
      if (!entry) entries.set(name, { kind: 'folder', hash: EMPTY_TREE, mode: 0 });
    } else if (!entry) entries.set(name, { kind: 'unheld', hash: '', mode: 0 });
    else entry.mode = mode ?? entry.mode;
  }
  for (const [name, entry] of entries) {
    if (entry.kind === 'folder') entry.hash = await convertTree(objects, entry.hash, below.get(name) ?? [], converted);
  }
  const listing = await writeListing(objects, entries);
  converted.set(key, listing);
  return listing;
}
