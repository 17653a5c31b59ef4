// What the user's own git runs, or takes settings from, although it lies among a project's ordinary files.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isFolder } from '../../../../base/folders.js';
import { stampOf } from '../../../../base/stamp.js';
import { realPaths } from '../places.js';
import { hooksIn, repositoryAt } from './repository.js';

const MOST_REMEMBERED = 500;
export const POINTS_ELSEWHERE = /hookspath|\[\s*include/i;

const known = new Map<string, { watched: string[]; stamp: string | undefined; paths: string[] }>();

function stampAll(paths: string[]): string | undefined {
  const stamps = paths.map(stampOf);
  return stamps.includes(undefined) ? undefined : stamps.join();
}

function pointsElsewhere(file: string): boolean {
  try {
    return (
      lstatSync(file).isSymbolicLink() ||
      (lstatSync(file).isFile() && POINTS_ELSEWHERE.test(readFileSync(file, 'utf8')))
    );
  } catch {
    return false;
  }
}

/** The tops of all repositories that a path lies in. */
export function topsAround(path: string): string[] {
  const above = dirname(path) === path ? [] : topsAround(dirname(path));
  return existsSync(join(path, '.git')) ? [path, ...above] : above;
}

/** For the repositories whose tops are given. Some of the paths may not exist yet. */
export async function findGitCode(tops: string[], userHome: string, signal: AbortSignal): Promise<string[]> {
  const paths = [];
  if (known.size > MOST_REMEMBERED) known.clear();
  for (const top of new Set(tops)) paths.push(...(await codeOf(top, userHome, signal)));
  return [...new Set(paths)].filter((path) => !tops.includes(path) && !/\/\.git(\/|$)/.test(path));
}

async function codeOf(top: string, userHome: string, signal: AbortSignal): Promise<string[]> {
  const last = known.get(top);
  if (last?.stamp !== undefined && last.stamp === stampAll(last.watched)) return last.paths;

  const entry = join(top, '.git');
  const files = [join(entry, 'config'), join(userHome, '.gitconfig'), join(userHome, '.config/git/config')];
  // Most repositories point nowhere, and git need not be asked about those.
  const mustAsk = !isFolder(entry) || files.some(pointsElsewhere);
  const asking = mustAsk ? repositoryAt(top, { HOME: userHome }, signal).catch(() => undefined) : undefined;
  const { commonFolder = entry, hooksFolder = join(entry, 'hooks'), included = [] } = (await asking) ?? {};
  signal.throwIfAborted();
  // Husky's own scripts, in .husky/_, run the user's from the folder above.
  const hooks = basename(hooksFolder) === '_' ? dirname(hooksFolder) : hooksFolder;
  const paths = [
    hooks,
    ...included,
    ...realPaths([hooks, ...included, ...hooksIn(hooksFolder).map((name) => join(hooksFolder, name))]),
  ];
  const watched = [...files, join(commonFolder, 'config'), hooksFolder, ...included];
  known.set(top, { watched, stamp: stampAll(watched), paths });
  return paths;
}
