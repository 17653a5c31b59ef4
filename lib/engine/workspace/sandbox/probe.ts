import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { timeLimit } from '../../../base/waiting.js';
import { messageOf, codeOf } from '../../../base/errors.js';
import { findProgram } from '../../process/launch.js';
import { privateFolder, removeFolder } from '../../process/private-folder.js';
import { trialInSeatbelt } from './seatbelt.js';
import { seccompFilter } from './seccomp.js';
import WITH_FILTER from './bubblewrap.sh';

const PATIENCE_MS = 10_000;
/** Elsewhere on PATH, as in a project's virtual environment, a sandboxed command could have put its own. */
const SYSTEM_FOLDERS = ['/usr/bin', '/bin', '/usr/local/bin', '/run/current-system/sw/bin'];
const ISOLATION = '--unshare-all --cap-drop ALL --seccomp 9 --ro-bind / / --dev /dev --proc /proc'.split(' ');

/** The start of an argv that isolates a program and lets it write nothing. The filter goes into `folder`. */
export function bareBubblewrap(folder: string): string[] {
  const onPath = process.env.PATH?.split(delimiter) ?? SYSTEM_FOLDERS;
  const PATH = SYSTEM_FOLDERS.filter((system) => onPath.includes(system)).join(delimiter);
  const bwrap = findProgram('bwrap', { PATH });
  if (!bwrap) throw new Error('bwrap is not in a system folder on PATH; install the bubblewrap package');
  const filter = seccompFilter();
  if (!filter) throw new Error(`it does not support ${process.arch} processors`);
  const filterFile = join(folder, 'seccomp');
  writeFileSync(filterFile, filter);
  return ['/bin/sh', '-c', WITH_FILTER, filterFile, bwrap, ...ISOLATION];
}

/** Why there is no sandbox, if there is none. Being installed is not enough: containers often forbid namespaces. */
export async function probe(): Promise<string | undefined> {
  let folder: string | undefined;
  try {
    folder = privateFolder();
    const { argv, cwd, env } =
      process.platform === 'darwin'
        ? trialInSeatbelt(folder)
        : { argv: [...bareBubblewrap(folder), '/bin/sh', '-c', ':'], cwd: '/', env: {} };
    const trial = spawn(argv[0] ?? '', argv.slice(1), {
      cwd,
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
      signal: timeLimit(PATIENCE_MS),
    });
    let complaint = '';
    trial.stderr.on('data', (text) => (complaint ||= String(text).trim()));
    const [status] = await once(trial, 'close');
    return status === 0 ? undefined : complaint || 'a trial run failed';
  } catch (error) {
    return codeOf(error) === 'ABORT_ERR' ? 'a trial run did not end' : messageOf(error);
  } finally {
    if (folder) removeFolder(folder);
  }
}
