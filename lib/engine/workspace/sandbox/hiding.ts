// How bubblewrap hides a path: under something that nobody inside may open, so that it never passes for empty.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import { holdsSecret } from '../../../base/secrets/redact.js';
import type { SandboxRequest } from './confinement.js';
import { isFolder, outermost, realPaths } from './places.js';

/** Bubblewrap reads the whole table of mounts for each file that it covers. Beyond these, their folders are hidden. */
const MOST_FILES = { inWorkspace: 200, outside: 32 };
/** It takes 9,000 arguments. */
const MOST_PATHS = 1500;

/** The lines of `.npmrc` that say where and how to install. Any other may be a credential. */
const PLAIN_SETTING = /^(?![^=]*(auth|token|pass|key|secret|otp))[@\w:.-]+\s*=[^@?]*$/i;

export interface Hiding {
  /** What cannot be opened. */
  paths: string[];
  /** Bubblewrap's arguments, which go after all other mounts. */
  mounts: string[];
}

/** `needed` are the paths that must stay in reach, so that no folder above one is hidden in place of its files. */
export function hide(hidden: string[], needed: string[], request: SandboxRequest): Hiding {
  const { workspace, userHome, sessionFolder, rules } = request;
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
  // Yarn stops if it cannot open this file.
  const npmrc = realPaths([join(userHome, '.npmrc')]).find((path) => files.includes(path) && !rules.guard(path));
  const cover = (path: string) => ['--perms', '0000', '--tmpfs', path];
  const exact = paths.filter((path) => !inTheirPlace.has(path));
  const mounts = [
    ...exact.map((path) =>
      folders.includes(path)
        ? [...cover(path), '--remount-ro', path]
        : ['--ro-bind', path === npmrc ? withoutCredentials(path, sessionFolder) : standIn, path],
    ),
    ...paths
      .filter((path) => inTheirPlace.has(path))
      .map((path) => [...cover(path), ...(isWithin(workspace, path) ? ['--remount-ro', path] : [])]),
  ];
  return { paths: paths.filter((path) => path !== npmrc), mounts: mounts.flat() };
}

function withoutCredentials(npmrc: string, sessionFolder: string): string {
  const copy = join(sessionFolder, 'npmrc');
  let lines: string[] = [];
  try {
    lines = readFileSync(npmrc, 'utf8').split(/\r?\n|\r/);
  } catch {
    // The command could not have read it either.
  }
  const kept = lines.filter((line) => PLAIN_SETTING.test(line) && !holdsSecret(line));
  const text = ['; The sandbox has left out all that may be a credential.', ...kept, ''].join('\n');
  if (!existsSync(copy) || readFileSync(copy, 'utf8') !== text) writeFileSync(copy, text);
  return copy;
}
