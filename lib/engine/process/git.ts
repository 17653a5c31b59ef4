import { findProgram, type Launch } from './launch.js';
import { runPiped } from './piped.js';

const MAX_OUTPUT = 256 * 1024 * 1024;

const RUNS_NOTHING = { 'core.fsmonitor': '', 'core.hooksPath': '/dev/null', 'core.quotePath': 'false' };

export interface GitOptions {
  input?: string;
  /** Exit codes besides 0 that are answers, not failures. */
  accept?: (exitCode: number) => boolean;
  maxOutput?: number;
  signal?: AbortSignal;
}

// Git's input and output are strings of bytes (latin1), so that a name or content that is not UTF-8 survives.
export const toBytes = (text: string) => Buffer.from(text).toString('latin1');
export const toText = (bytes: string) => Buffer.from(bytes, 'latin1').toString();
export const splitNul = (output: string) => output.split('\0').slice(0, -1);
export const joinNul = (records: string[]) => records.map((record) => `${record}\0`).join('');

export type Git = (args: string[], options?: GitOptions) => Promise<{ output: string; exitCode: number }>;

export interface GitPlace {
  cwd: string;
  /** The whole environment that git gets, besides PATH. */
  env: NodeJS.ProcessEnv;
  config?: Record<string, string>;
}

/** To be followed by a command of git's. */
export function gitLaunch({ cwd, env, config }: GitPlace, program = findProgram('git', process.env)): Launch {
  if (!program) throw new Error('git is not installed, or not on PATH');
  const settings = Object.entries({ ...RUNS_NOTHING, ...config }).flatMap(([key, value]) => {
    // Git would cut such a key short, and the setting would stay on.
    if (key.includes('=')) throw new Error(`the git setting ${key} cannot be switched off; rename it`);
    return ['-c', `${key}=${value}`];
  });
  // A partial clone fetches what it lacks, through a program that its settings name.
  const offline = { GIT_ALLOW_PROTOCOL: 'none', GIT_NO_LAZY_FETCH: '1' };
  const variables = { ...env, ...offline, PATH: '/usr/bin:/bin', LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0' };
  return { argv: [program, '--no-pager', ...settings], cwd, env: variables };
}

/** With `elsewhere`, it is the git of another machine. */
export function gitAt(
  place: GitPlace,
  lifetime: AbortSignal,
  elsewhere?: { program: string; run: typeof runPiped },
): Git {
  const git = gitLaunch(place, elsewhere?.program);
  const run = elsewhere?.run ?? runPiped;
  return async (args, { input = '', accept, maxOutput = MAX_OUTPUT, signal = lifetime } = {}) => {
    const overflow = new AbortController();
    const stop = AbortSignal.any([signal, overflow.signal]);
    let output = '';
    const collect = (bytes: string) => {
      output += bytes;
      if (output.length > maxOutput) overflow.abort(new Error('there is too much to go through'));
    };
    const launch = { ...git, argv: [...git.argv, ...args] };
    const { exitCode, stderr } = await run(launch, collect, stop, { input, encoding: 'latin1' });
    stop.throwIfAborted();
    if (exitCode === 0 || (exitCode !== undefined && accept?.(exitCode))) return { output, exitCode };
    throw new Error(`git ${args[0]} failed: ${stderr.trim().split('\n', 1)[0] || 'it was stopped'}`);
  };
}

/** For commands that only read the project's own repository. Those that read file contents need `filtersOff`. */
export function projectGit(cwd: string, signal: AbortSignal, config?: Record<string, string>): Git {
  const { HOME, XDG_CONFIG_HOME } = process.env;
  return gitAt({ cwd, env: { HOME, XDG_CONFIG_HOME, GIT_LITERAL_PATHSPECS: '1' }, config }, signal);
}

/** Git has no switch for all filters, so each that is configured is emptied by name. */
export async function filtersOff(git: Git): Promise<Record<string, string>> {
  const { output } = await git(['config', '-z', '--name-only', '--list']);
  const keys = output.split('\0').filter((key) => key.startsWith('filter.'));
  if (keys.some((key) => toText(key).includes('\ufffd')))
    throw new Error("a git filter's name is not UTF-8; rename it");
  return Object.fromEntries(keys.map((key) => [toText(key), '']));
}
