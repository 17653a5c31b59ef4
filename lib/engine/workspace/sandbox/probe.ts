import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { timeLimit } from '../../../base/waiting.js';
import { messageOf, codeOf } from '../../../base/errors.js';
import { privateFolder, removeFolder } from '../../process/private-folder.js';
import { type Namespace, openNamespace, PATIENCE_MS } from './network/namespace.js';
import { systemProgram } from './programs.js';
import { trialInSeatbelt } from './seatbelt.js';
import { seccompFilter } from './seccomp.js';
import WITH_FILTER from './bubblewrap.sh';

const ISOLATION = '--unshare-all --share-net --cap-drop ALL --seccomp 9 --ro-bind / / --dev /dev --proc /proc'.split(
  ' ',
);

/** The start of an argv that isolates a program in the network that `enter` joins, and lets it write nothing. */
export function bareBubblewrap(folder: string, enter: string[]): string[] {
  if (enter.length === 0) throw new Error('Nothing ran: the sandbox has no network of its own.');
  const bwrap = systemProgram('bwrap', 'bubblewrap');
  const filterFile = join(folder, 'seccomp');
  // Once only, since another command may be reading it.
  if (!existsSync(filterFile)) {
    const filter = seccompFilter();
    if (!filter) throw new Error(`it does not support ${process.arch} processors`);
    writeFileSync(filterFile, filter);
  }
  return ['/bin/sh', '-c', WITH_FILTER, filterFile, ...enter, bwrap, ...ISOLATION];
}

/** Why there is no sandbox, if there is none. Being installed is not enough: containers often forbid namespaces. */
export async function probe(): Promise<string | undefined> {
  let folder: string | undefined;
  let network: Namespace | undefined;
  try {
    folder = privateFolder();
    if (process.platform !== 'darwin') network = await openNamespace();
    const { argv, cwd, env } = network
      ? { argv: [...bareBubblewrap(folder, network.enter), '/bin/sh', '-c', ':'], cwd: '/', env: {} }
      : trialInSeatbelt(folder);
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
    network?.close();
    if (folder) removeFolder(folder);
  }
}
