import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type PipedResult, runPiped } from '../process/piped.js';

// Sorting costs ripgrep its threads, but keeps pages stable and lets a search stop once its page is full.
const ALWAYS = ['--no-config', '--no-follow', '--hidden', '--sort=path', '--color=never', '--null'];

// A path ends in NUL and may hold line breaks, except in a notice about a binary file.
const PATH_RECORD = /\.\/(?<path>[^\0]*)\0/gy;
const LINE_RECORD =
  /\.\/(?:(?<binary>[^\0]*?): (?<notice>(?:binary file matches|WARNING: stopped searching)[^\0\n]*?)|(?<path>[^\0]*)\0(?<rest>[^\n]*?))\r?\n/gy;

export interface RipgrepRequest {
  flags: string[];
  folder: string;
  /** A file in `folder`, or `.`. */
  name: string;
  /** Whether the flags ask for nothing but paths. */
  isPathsOnly: boolean;
  /** What lies in `.git` counts too. */
  withGit?: boolean;
  /** A file that this refuses need not be searched. */
  accepts?: (path: string) => boolean;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** `local` is the file that was searched, which for a far one is a copy that lasts only until this returns. */
export type OnRecord = (path: string, rest: string, local: string) => void;

/** Gives `onRecord` each path, relative to the folder, with the rest of its line. */
export async function runRipgrep(request: RipgrepRequest, onRecord: OnRecord): Promise<PipedResult> {
  const { flags, folder, name, isPathsOnly, env, signal } = request;
  // Inside a repository this flag would also apply the .gitignore files above it.
  const outsideGit = isInRepository(folder) ? [] : ['--no-require-git'];
  const { rgPath } = await import('@vscode/ripgrep');
  const argv = [
    rgPath,
    ...ALWAYS,
    ...outsideGit,
    ...flags,
    ...(request.withGit ? [] : ['--glob=!.git']),
    '--',
    `./${name}`,
  ];
  const record = isPathsOnly ? PATH_RECORD : LINE_RECORD;
  let unread = '';
  const onText = (text: string) => {
    unread += text;
    let end = 0;
    for (const { 0: whole, groups } of unread.matchAll(record)) {
      if (signal.aborted) return;
      const path = groups?.binary ?? groups?.path ?? '';
      onRecord(path, groups?.notice ?? groups?.rest ?? '', `${folder}/${path}`);
      end += whole.length;
    }
    unread = unread.slice(end);
  };
  return runPiped({ argv, cwd: folder, env }, onText, signal);
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (folder !== dirname(folder) && isInRepository(dirname(folder)));
}

/** Matches as a glob of ripgrep's does. It takes a path relative to the searched folder. */
export async function globMatcher(glob: string): Promise<(path: string) => boolean> {
  const { default: picomatch } = await import('picomatch/posix.js');
  // To ripgrep, round brackets and bars are plain characters, as in app/(shop)/*.tsx.
  const plain = glob.replace(/\\.|[()|"]/gs, (piece) => (piece.length > 1 ? piece : `\\${piece}`));
  const whole = glob.includes('/') ? plain.replace(/^\//, '').replace(/\/$/, '/**') : `**/${plain}`;
  try {
    return picomatch(whole, { dot: true, posix: true, strictBrackets: true, flags: 's' });
  } catch (cause) {
    throw new Error(`"${glob}" is not a valid glob. Check its brackets and braces.`, { cause });
  }
}
