import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { makePrivateFolder } from '../../base/folders.js';
import type { Args } from '../../protocol/commands.js';
import { writeAtomically } from '../../base/atomic-write.js';
import { findHome, type Home } from '../../config/home.js';
import { acquireLock, LockHeld } from '../../base/lock.js';
import { countOf } from '../../base/amounts.js';
import { columns } from '../../base/columns.js';
import { oneLine } from '../../base/sanitize.js';
import { localTime } from '../../base/time.js';
import { UsageError } from '../../base/errors.js';
import { homeFiles } from './home-files.js';
import { liveEngines } from '../engines/live.js';
import { print } from '../output.js';

const KEPT = ['config.yaml', '.env', 'memories', 'tui'];
const MANIFEST = 'snapshot.json';
const Manifest = z.object({ version: z.literal(1), label: z.string(), at: z.number(), files: z.number() });
const USUALLY_KEPT = 20;

export async function backup(args: Args<'snapshot'>): Promise<void> {
  if (args.verb === 'list') list();
  else if (args.verb === 'create') create(args.label ?? '');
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

function create(label: string): void {
  const home = findHome();
  print(`Made snapshot ${take(home, oneLine(label))} in ${home.snapshots}. It holds your keys.`);
}

/** Files made since stay, and so does a session that is open. What is replaced goes into a snapshot of its own first. */
async function restore(id: string): Promise<void> {
  const home = findHome();
  if (!idsIn(home).includes(id) || !manifestOf(home, id))
    throw new UsageError(`There is no readable snapshot ${id}; "hermes-tui backup" lists them.`);
  if ((await liveEngines()).some(({ kind }) => kind === 'gateway'))
    throw new UsageError('A gateway is running; "hermes-tui gateway stop" ends it first.');
  const safety = take(home, `before restoring ${id}`);
  const source = { root: join(home.snapshots, id) };
  let open = 0;
  for (const path of homeFiles(source, KEPT)) {
    const target = join(home.root, path);
    makePrivateFolder(dirname(target));
    try {
      const release = acquireLock(`${target}.lock`);
      await writeAtomically(
        target,
        readFileSync(join(source.root, path)),
        existsSync(target) ? undefined : 0o600,
      ).finally(release);
    } catch (error) {
      if (!(error instanceof LockHeld)) throw error;
      open++;
    }
  }
  print(`Restored ${id}${open > 0 ? `, but for ${open} in use` : ''}. The state before is snapshot ${safety}.`);
}

function prune(keep: number): void {
  const home = findHome();
  const old = idsIn(home).slice(keep);
  for (const id of old) rmSync(join(home.snapshots, id), { recursive: true });
  print(`Deleted ${countOf(old.length, 'snapshot')}; ${idsIn(home).length} kept.`);
}

function take(home: Home, label: string): string {
  const at = Date.now();
  const id = new Date(at)
    .toISOString()
    .replace(/[-:.Z]/g, '')
    .replace('T', '_');
  // It gets its name last, so that a half-made one is never listed.
  const staging = join(home.snapshots, `.${id}`);
  const paths = homeFiles(home, KEPT);
  makePrivateFolder(staging);
  try {
    for (const path of paths) {
      mkdirSync(dirname(join(staging, path)), { recursive: true });
      copyFileSync(join(home.root, path), join(staging, path));
    }
    writeFileSync(join(staging, MANIFEST), JSON.stringify({ version: 1, label, at, files: paths.length }));
    renameSync(staging, join(home.snapshots, id));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return id;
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
