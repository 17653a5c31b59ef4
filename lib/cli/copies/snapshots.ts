import { constants, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { copyFile, mkdir, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { makePrivateFolder } from '../../base/folders.js';
import type { Args } from '../../protocol/commands.js';
import { findHome, type Home } from '../../config/home.js';
import { LockHeld } from '../../base/lock.js';
import { countOf } from '../../base/amounts.js';
import { columns } from '../../base/columns.js';
import { oneLine } from '../../base/sanitize.js';
import { localTime } from '../../base/time.js';
import { messageOf, UsageError } from '../../base/errors.js';
import { liveEngines } from '../engines/live.js';
import { print } from '../output.js';
import { causeOf, listNotes, type Note, Notes } from './notes.js';
import { configOf, filesBelow, profileFiles } from './profile-files.js';
import { putBack } from './put-back.js';
import { withStaging } from './staging.js';

const MANIFEST = 'snapshot.json';
const Manifest = z.object({
  version: z.literal(1),
  label: z.string(),
  at: z.number(),
  files: z.number(),
  left_out: Notes.default([]),
});
const USUALLY_KEPT = 20;

export async function backup(args: Args<'snapshot'>): Promise<void> {
  if (args.verb === 'list') list();
  else if (args.verb === 'create') await create(args.label ?? '');
  else if (args.verb === 'restore') await restore(args.id);
  else prune(args.keep ?? USUALLY_KEPT);
}

function list(): void {
  const home = findHome();
  const rows = idsIn(home).map((id) => {
    const manifest = manifestOf(home, id);
    return manifest
      ? [id, localTime(manifest.at), countOf(manifest.files, 'file'), manifest.label]
      : [id, 'damaged, or from a newer version'];
  });
  print(columns(rows) || 'There are no snapshots; "create [label]" makes one.');
}

async function create(label: string): Promise<void> {
  const home = findHome();
  const { id, leftOut } = await take(home, oneLine(label));
  print(`${listNotes('Left out', leftOut)}Made snapshot ${id} in ${home.snapshots}. It holds your keys.`);
}

/** Files made since stay, and so does a session that is open. What is replaced goes into a snapshot of its own first. */
async function restore(id: string): Promise<void> {
  const home = findHome();
  const manifest = idsIn(home).includes(id) && manifestOf(home, id);
  if (!manifest) throw new UsageError(`There is no readable snapshot ${id}; "hermes-tui backup" lists them.`);
  if ((await liveEngines()).some(({ kind }) => kind === 'gateway'))
    throw new UsageError('A gateway is running; "hermes-tui gateway stop" ends it first.');
  const safety = await take(home, `before restoring ${id}`);
  const before = `The state before is snapshot ${safety.id}.`;
  const folder = join(home.snapshots, id);
  const { files, leftOut: failed } = filesBelow(
    folder,
    readdirSync(folder).filter((name) => name !== MANIFEST),
  );
  const inUse: Note[] = [];
  for (const file of files) {
    const { path } = file;
    if (safety.leftOut.some((note) => note.path === path) && existsSync(join(home.root, path)))
      failed.push({ path, why: 'what is there now could not be saved first' });
    else
      await putBack(file, home.root).catch((error: unknown) => {
        if (error instanceof LockHeld) inUse.push({ path, why: 'in use' });
        else failed.push({ path, why: messageOf(error) });
      });
  }
  const notes = listNotes('Not in the snapshot', manifest.left_out) + listNotes('Not restored', [...inUse, ...failed]);
  if (failed.length === 0)
    return print(`${notes}Restored ${id}${inUse.length > 0 ? `, but for ${inUse.length} in use` : ''}. ${before}`);
  print(notes.trimEnd());
  throw new UsageError(`${countOf(failed.length, 'file')} of ${id} could not be restored; the rest is back. ${before}`);
}

function prune(keep: number): void {
  const home = findHome();
  const old = idsIn(home).slice(keep);
  for (const id of old) rmSync(join(home.snapshots, id), { recursive: true });
  print(`Deleted ${countOf(old.length, 'snapshot')}; ${idsIn(home).length} kept.`);
}

async function take(home: Home, label: string): Promise<{ id: string; leftOut: Note[] }> {
  const at = Date.now();
  const id = new Date(at)
    .toISOString()
    .replace(/[-:.Z]/g, '')
    .replace('T', '_');
  // It gets its name last, so that a half-made one is never listed.
  const staging = join(home.snapshots, `.${id}`);
  const { files, leftOut } = profileFiles(await configOf(home));
  makePrivateFolder(staging);
  await withStaging([staging], async () => {
    let count = 0;
    for (const { path, source, stats } of files) {
      const copy = join(staging, path);
      try {
        await mkdir(dirname(copy), { recursive: true });
        await copyFile(source, copy, constants.COPYFILE_FICLONE);
        await utimes(copy, stats.atime, stats.mtime);
        count++;
      } catch (error) {
        leftOut.push({ path, why: causeOf(error) });
        await rm(copy, { force: true });
      }
    }
    await writeFile(
      join(staging, MANIFEST),
      JSON.stringify({ version: 1, label, at, files: count, left_out: leftOut }),
    );
    await rename(staging, join(home.snapshots, id));
  });
  return { id, leftOut };
}

/** Newest first. */
function idsIn({ snapshots }: Home): string[] {
  return (existsSync(snapshots) ? readdirSync(snapshots) : [])
    .filter((name) => /^\d{8}_\d+$/.test(name))
    .sort()
    .reverse();
}

function manifestOf({ snapshots }: Home, id: string) {
  try {
    return Manifest.parse(JSON.parse(readFileSync(join(snapshots, id, MANIFEST), 'utf8')));
  } catch {
    return undefined;
  }
}
