import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../../exec/launch.js';
import { type PipedResult, runPiped } from '../../exec/piped.js';

// Sorting costs ripgrep its threads, but keeps pages stable and lets a search stop once its page is full.
const ALWAYS = ['--no-config', '--no-follow', '--hidden', '--sort=path', '--color=never', '--null'];

export interface RipgrepRequest {
  flags: string[];
  folder: string;
  /** A file in `folder`, or `.`. */
  name: string;
  /** What ends each record of the output. */
  separator: '\n' | '\0';
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

export async function runRipgrep(request: RipgrepRequest, onRecord: (record: string) => void): Promise<PipedResult> {
  const { flags, folder, name, separator, env, signal } = request;
  // Inside a repository this flag would also apply the .gitignore files above it.
  const outsideGit = isInRepository(folder) ? [] : ['--no-require-git'];
  const argv = [await findRipgrep(env), ...ALWAYS, ...outsideGit, ...flags, '--glob=!.git', '--', `./${name}`];
  let partial = '';
  const onText = (text: string) => {
    const records = (partial + text).split(separator);
    partial = records.pop() ?? '';
    for (const record of records) if (!signal.aborted) onRecord(record);
  };
  return runPiped({ argv, cwd: folder, env }, onText, signal);
}

async function findRipgrep(env: NodeJS.ProcessEnv): Promise<string> {
  const bundled = await import('@vscode/ripgrep').catch(() => undefined);
  const path = bundled?.rgPath ?? findProgram('rg', env);
  if (!path) throw new Error('ripgrep (rg) is not installed. Use grep or find in the terminal instead.');
  return path;
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (folder !== dirname(folder) && isInRepository(dirname(folder)));
}
