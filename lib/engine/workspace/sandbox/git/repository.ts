// What git says about a repository. None of these questions makes it run a program.
import { accessSync, constants, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expandTilde } from '../../../../base/paths.js';
import { type Git, gitAt, splitNul, toText } from '../../../process/git.js';

export interface Repository {
  top: string;
  gitFolder: string;
  /** What its worktrees share. */
  commonFolder: string;
  hooksFolder: string;
  /** The files that its settings include, whether or not they exist. */
  included: string[];
  /** The last value of each. */
  settings: Map<string, string>;
  git: Git;
}

/** Missing where there is none, or it is bare. */
export async function repositoryAt(
  cwd: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Repository | undefined> {
  const where = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const found = await gitAt({ cwd, env }, signal)(where, { accept: () => true });
  const [top, gitFolder, commonFolder, ...more] = toText(found.output).trimEnd().split('\n');
  if (found.exitCode !== 0 || !top || !gitFolder || !commonFolder || more.length > 0) return undefined;

  const git = gitAt(
    { cwd: top, env: { ...env, GIT_DIR: gitFolder, GIT_WORK_TREE: top, GIT_LITERAL_PATHSPECS: '1' } },
    signal,
  );
  const records = splitNul(toText((await git(['config', '-z', '--show-origin', '--list'])).output));
  const all = records.flatMap((origin, at) => {
    const [key = '', ...lines] = records[at + 1]?.split('\n') ?? [];
    return at % 2 === 0 ? { file: origin.replace(/^file:/, ''), key, value: lines.join('\n') } : [];
  });
  const pathOf = (from: string, value: string) => resolve(from, expandTilde(value, env.HOME));
  // The last is our own, which switches hooks off for these questions.
  const hooks = all.filter(({ key }) => key === 'core.hookspath').at(-2)?.value;
  return {
    top,
    gitFolder,
    commonFolder,
    hooksFolder: hooks ? pathOf(top, hooks) : join(commonFolder, 'hooks'),
    included: all
      .filter(({ key }) => /^include(if\..*)?\.path$/s.test(key))
      .map(({ file, value }) => pathOf(resolve(top, file, '..'), value)),
    settings: new Map(all.map(({ key, value }) => [key, value])),
    git,
  };
}

export function hooksIn(folder: string): string[] {
  const canRun = (name: string) => {
    try {
      accessSync(join(folder, name), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  };
  try {
    return readdirSync(folder).filter((name) => /^[a-z][a-z\d-]+$/.test(name) && canRun(name));
  } catch {
    return [];
  }
}
