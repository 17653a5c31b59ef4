// What git itself may do that a command may not. No other program runs with these rights.
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isFolder } from '../../../../base/folders.js';
import { expandTilde, isWithin } from '../../../../base/paths.js';
import { isBeside, type LocalGit } from '../../../policy/local-git.js';
import { PROTECTED_FOLDERS } from '../../../policy/protected-paths.js';
import { splitNul, toText } from '../../../process/git.js';
import type { SandboxRequest } from '../confinement.js';
import { realPaths } from '../places.js';
import { PROTECTED_NAMES } from '../survey.js';
import type { Repository } from './repository.js';

const RUNS_COMMANDS = /^\s*(x|exec)\s/m;

/** Links are resolved as far as it exists. */
function realTarget(path: string): string {
  return realPaths([path])[0] ?? join(realTarget(dirname(path)), basename(path));
}

/** Throws where the files have changed, since the command was judged, in a way that would have asked. */
export function checkTargets(local: LocalGit, cwd: string, { gitFolder }: Repository, workspace: string): string[] {
  const todo = join(gitFolder, 'rebase-merge/git-rebase-todo');
  if (local.verb === 'rebase' && existsSync(todo) && RUNS_COMMANDS.test(readFileSync(todo, 'utf8')))
    throw new Error('git did not run: the rebase under way runs commands, which the sandbox cannot confine.');
  return local.targets.flatMap(({ value }) => {
    const path = realTarget(resolve(cwd, value));
    if (local.verb === 'worktree add' && isBeside(workspace, path) && !existsSync(path)) {
      mkdirSync(path);
      return path;
    }
    const isProtected = relative(workspace, path)
      .toLowerCase()
      .split('/')
      .some((name) => PROTECTED_NAMES.some((each) => each.toLowerCase() === name));
    if (isProtected || !isWithin(workspace, path))
      throw new Error(`git did not run: the sandbox keeps ${value} from being changed.`);
    return [];
  });
}

/** What is committed is git's business, though the sandbox hides it or no checkpoint holds it. The rest stays guarded. */
export async function accessFor(
  repository: Repository,
  { hidden, checksOut, made }: { hidden: string[]; checksOut: boolean; made: string[] },
  { workspace, readOnlyPaths = [] }: SandboxRequest,
): Promise<Partial<SandboxRequest>> {
  const { top, gitFolder, commonFolder, git } = repository;
  const names = [...hidden, ...readOnlyPaths].flatMap((path) => (isWithin(top, path) && relative(top, path)) || []);
  const listing =
    names.length > 0 && (await git(['ls-tree', '-z', '--name-only', 'HEAD', '--', ...names], { accept: () => true }));
  const tracked = splitNul(toText(listing ? listing.output : '')).map((name) => join(top, name));
  const isTracked = (path: string) => tracked.some((each) => isWithin(path, each));

  const folders = [...new Set([commonFolder, gitFolder])];
  const isOwn = (path: string) => folders.some((folder) => isWithin(path, folder)) && isWithin(workspace, path);
  const mayReplace = (path: string) => checksOut && isWithin(top, path) && basename(path) !== '.git';
  return {
    writablePaths: [...folders, ...made],
    readOnlyPaths: [
      ...readOnlyPaths.filter((path) => !isTracked(path) && !isWithin(path, top)),
      join(commonFolder, 'hooks'),
    ],
    git: {
      folders,
      tree: checksOut ? top : undefined,
      mayRead: isTracked,
      mayWrite: (path) => isOwn(path) || mayReplace(path),
    },
  };
}

/** A setting that makes git pass over these where they are untracked, on top of what the user has it ignore. */
export function ignoring(
  paths: string[],
  { top, settings }: Repository,
  env: NodeJS.ProcessEnv,
  folder: string,
): string {
  const named = settings.get('core.excludesfile');
  const usual = join(env.XDG_CONFIG_HOME || `${env.HOME}/.config`, 'git/ignore');
  const own = named ? resolve(top, expandTilde(named, env.HOME)) : usual;
  const isReadable = statSync(own, { throwIfNoEntry: false })?.isFile();
  const lines = paths
    .filter((path) => isWithin(top, path))
    .map((path) => `/${relative(top, path).replace(/[^\w/.\u0080-\uffff-]/g, '\\$&')}`);
  const file = join(folder, 'ignore');
  writeFileSync(file, [isReadable ? readFileSync(own, 'utf8') : '', ...lines, ''].join('\n'));
  return `core.excludesFile=${file}`;
}

/** A stash must take away neither the folders that hold protected names, nor the project's rules. */
export function keptFromStash(workspace: string): string[] {
  const isHeld = (path: string) =>
    /^\.(hermes|claude)$/.test(basename(path)) || (isFolder(path) && readdirSync(path).length === 0);
  return PROTECTED_FOLDERS.map((name) => join(workspace, name)).filter(isHeld);
}

/** Those of the hidden files that git would have taken. */
export async function leftOut(hidden: string[], { top, git }: Repository): Promise<string[]> {
  const names = hidden.flatMap((path) => (isWithin(top, path) && relative(top, path)) || []);
  if (names.length === 0) return [];
  return splitNul(toText((await git(['ls-files', '-z', '--others', '--exclude-standard', '--', ...names])).output));
}
