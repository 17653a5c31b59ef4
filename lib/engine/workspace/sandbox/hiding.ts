// How bubblewrap hides a path: under something that nobody inside may open, so that it never passes for empty.
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFolder } from '../../../base/folders.js';
import { isWithin } from '../../../base/paths.js';
import type { SandboxRequest } from './confinement.js';
import type { SettingsFile } from './package-settings.js';
import { outermost } from './places.js';

/** Bubblewrap reads the whole table of mounts for each file that it covers. Beyond these, their folders are hidden. */
const MOST_FILES = { inWorkspace: 200, outside: 32 };
/** It takes 9,000 arguments. */
const MOST_PATHS = 1500;

export interface Hiding {
  /** What cannot be opened. */
  paths: string[];
  /** Bubblewrap's arguments, which go after all other mounts. */
  mounts: string[];
}

/** `needed` are the paths that must stay in reach, so that no folder above one is hidden in place of its files. */
export function hide(hidden: string[], needed: string[], request: SandboxRequest, settings: SettingsFile[]): Hiding {
  const { workspace, sessionFolder, rules } = request;
  const folders = hidden.filter(isFolder);
  const files = hidden.filter((path) => !folders.includes(path));
  const surplus = [
    ...files.filter((path) => isWithin(workspace, path)).slice(MOST_FILES.inWorkspace),
    ...files.filter((path) => !isWithin(workspace, path)).slice(MOST_FILES.outside),
  ];
  const inTheirPlace = new Set(
    [...new Set(surplus.map((path) => dirname(path)))].filter(
      (folder) => !needed.some((path) => isWithin(folder, path)) && !rules.shows(folder),
    ),
  );
  const paths = outermost([...hidden, ...inTheirPlace]);
  if (paths.length > MOST_PATHS) {
    throw new Error(`Nothing ran: the sandbox cannot hide ${paths.length} paths. Ask with leave_sandbox: true.`);
  }

  const standIn = join(sessionFolder, 'hidden');
  if (!existsSync(standIn)) writeFileSync(standIn, 'The sandbox hides this file.\n', { mode: 0 });
  // A package manager needs the rest of its settings.
  const copies = new Map(
    settings.flatMap(({ path, standIn: copy }) => (copy && !rules.guard(path) ? [[path, copy]] : [])),
  );
  const cover = (path: string) => ['--perms', '0000', '--tmpfs', path];
  const exact = paths.filter((path) => !inTheirPlace.has(path));
  const mounts = [
    ...exact.map((path) =>
      folders.includes(path)
        ? [...cover(path), '--remount-ro', path]
        : ['--ro-bind', copies.get(path) ?? standIn, path],
    ),
    ...paths
      .filter((path) => inTheirPlace.has(path))
      .map((path) => [...cover(path), ...(isWithin(workspace, path) ? ['--remount-ro', path] : [])]),
  ];
  return { paths: paths.filter((path) => !copies.has(path)), mounts: mounts.flat() };
}
