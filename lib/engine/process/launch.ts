import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** What to start. A wrapper is a function from one of these to another. */
export interface Launch {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Relative entries of PATH are skipped, since a project could supply the program. */
export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
  return (env.PATH ?? '/usr/bin:/bin')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

/** The start of an argv, to be followed by `-c`. Without --norc, bash reads .bashrc when it sees SSH_CLIENT. */
export function findShell(env: NodeJS.ProcessEnv): [string, ...string[]] {
  const bash = findProgram('bash', env);
  return bash ? [bash, '--norc'] : ['/bin/sh'];
}

function isExecutable(path: string): boolean {
  try {
    // Most folders lack it, and an error is slow to make.
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
