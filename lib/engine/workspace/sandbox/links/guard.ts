// A file with a hard link is one file under two names, so a write in the workspace could change what lies outside it.
// Installed packages, whose links only save space, get copies of their own. A link that somebody may have meant is
// kept, and read-only.
import { lstatSync, statfsSync } from 'node:fs';
import { relative } from 'node:path';
import { countOf, grouped } from '../../../../base/amounts.js';
import { isWithin } from '../../../../base/paths.js';
import { abortable } from '../../../../base/waiting.js';
import type { SandboxRequest } from '../confinement.js';
import type { Guarded } from '../guarded.js';
import { LinkFinder } from './finder.js';
import { giveOwnCopy } from './own-copy.js';

/** More than these are a tree that was copied as links. */
const MOST_MEANT = 50;
/** Each is a mount. */
const MOST_READ_ONLY = 200;
const MOST_NAMED = 5;
const MOST_REMEMBERED = 4;
const COPIES_AT_A_TIME = 8;

interface Site {
  finder: LinkFinder;
  /** Commands take turns. It never rejects. */
  turn: Promise<unknown>;
  /** The inodes of files that could not be copied. */
  stuck: Set<string>;
}

const sites = new Map<string, Site>();
/** By session. */
const told = new WeakMap<object, string>();

/** Resolves with what must be read-only to the command. The model is told of it, and of copies. */
export async function guardLinks(request: SandboxRequest, guarded: Guarded, signal: AbortSignal): Promise<string[]> {
  const { workspace, readOnlyPaths = [] } = request;
  // Git replaces files, and writes into none.
  if (request.git || readOnlyPaths.includes(workspace)) return [];
  const site = sites.get(workspace) ?? {
    finder: new LinkFinder(request.arrivals.home),
    turn: Promise.resolve(),
    stuck: new Set<string>(),
  };
  sites.delete(workspace);
  sites.set(workspace, site);
  for (const oldest of sites.keys()) if (sites.size > MOST_REMEMBERED) sites.delete(oldest);
  const guarding = site.turn.then(() => guard(site, request, guarded, signal));
  site.turn = guarding.catch(() => {});
  const paths = await abortable(guarding, signal);

  const names = paths.slice(0, MOST_NAMED).map((path) => relative(workspace, path));
  const text = `Hard links lead out of ${names.join(', ')}${paths.length > MOST_NAMED ? ' and more' : ''}, so the sandbox keeps that read-only. To change it, use a file tool or leave_sandbox: true`;
  if (paths.length > MOST_READ_ONLY) throw new Error(`Nothing ran. ${text}`);
  if (paths.length > 0 && told.get(request.network) !== text) {
    told.set(request.network, text);
    request.caller.onBlocked(text);
  }
  return paths;
}

async function guard({ finder, stuck }: Site, request: SandboxRequest, guarded: Guarded, signal: AbortSignal) {
  const { workspace, readOnlyPaths = [] } = request;
  const closed = [...readOnlyPaths, ...guarded.readOnly, ...guarded.hidden].filter(
    (path) => path !== workspace && isWithin(workspace, path),
  );
  const find = () => finder.find(guarded.listings, closed, signal);
  const installOf = (path: string) => finder.installed.find((folder) => isWithin(folder, path));
  let shared = await find();
  const isTree = shared.filter(({ path }) => !installOf(path)).length > MOST_MEANT;
  const toCopy = shared.filter(({ path, inode }) => !stuck.has(inode) && (isTree || installOf(path)));
  if (toCopy.length > 0) {
    const failed = await copyAll(
      toCopy.map(({ path }) => path),
      request,
      signal,
    );
    for (const { path, inode } of toCopy) if (failed.has(path)) stuck.add(inode);
    finder.forget();
    shared = await find();
  }
  return [...new Set(shared.map(({ path }) => installOf(path) ?? path))];
}

/** Resolves with those that were not copied. Half of the disk's free space is left alone. */
async function copyAll(paths: string[], { workspace, caller }: SandboxRequest, signal: AbortSignal) {
  const failed = new Set(paths);
  const bytes = paths.reduce((sum, path) => sum + (lstatSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);
  const { bavail, bsize } = statfsSync(workspace);
  if (bytes > (bavail * bsize) / 2) return failed;
  const waiting = paths.values();
  const copyNext = async () => {
    for (const path of waiting) {
      if (signal.aborted) return;
      await giveOwnCopy(path).then(
        () => failed.delete(path),
        () => {},
      );
    }
  };
  await Promise.all(Array.from({ length: COPIES_AT_A_TIME }, copyNext));
  signal.throwIfAborted();
  const copied = paths.length - failed.size;
  if (copied > 0)
    caller.onBlocked(
      `The workspace got its own copy of ${countOf(copied, 'hard-linked file')} (up to ${grouped(Math.ceil(bytes / 1e6))} MB), so that no command changes a package store or another folder`,
    );
  return failed;
}
