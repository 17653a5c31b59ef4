// A command that may outlive the program. A terminal would hang up on it, so it writes to a file, which we follow.
import { once } from 'node:events';
import { closeSync, fstatSync, ftruncateSync, mkdtempSync, openSync, readSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { builtIn } from '../../base/built-in.js';
import { watchChild } from '../process/children.js';
import type { Launch } from '../process/launch.js';
import { removeFolder } from '../process/private-folder.js';
import type { Running } from './pty.js';
import GO_AHEAD from '../process/go-ahead.sh';

const FOLLOW_MS = 100;
const MOST_AT_ONCE = 1024 * 1024;
/** Past this, the file starts again. */
const LARGEST_FILE = 64 * 1024 * 1024;

export async function openKept({ argv, cwd, env }: Launch): Promise<Running> {
  const folder = mkdtempSync(join(tmpdir(), 'hermes-tui-kept-'));
  const file = join(folder, 'output.log');
  const descriptor = openSync(file, 'a+', 0o600);
  const program = builtIn('node:child_process').spawn('/bin/sh', ['-c', GO_AHEAD, 'sh', 'server', ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', descriptor, descriptor],
  });
  const { pid } = program;
  if (pid === undefined) {
    closeSync(descriptor);
    removeFolder(folder);
    throw (await once(program, 'error'))[0];
  }
  program.unref();
  program.stdin?.on('error', () => {});
  const child = watchChild(pid);

  const decoder = new StringDecoder();
  let listener: ((text: string) => void) | undefined;
  let position = 0;
  const follow = () => {
    const { size } = fstatSync(descriptor);
    position = Math.min(size, Math.max(position, size - MOST_AT_ONCE));
    if (position === size) return;
    const bytes = Buffer.allocUnsafe(size - position);
    listener?.(decoder.write(bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, position))));
    position = size;
    if (size > LARGEST_FILE) ftruncateSync(descriptor, (position = 0));
  };
  const following = setInterval(follow, FOLLOW_MS).unref();

  let isOver = false;
  let markOver!: () => void;
  const over = new Promise<void>((resolve) => (markOver = resolve));
  const leave = () => {
    if (isOver) return;
    isOver = true;
    clearInterval(following);
    closeSync(descriptor);
    markOver();
  };
  const end = () => {
    if (isOver) return;
    follow();
    leave();
    // It may have been spared.
    child.forget();
    watchChild(pid).end();
    removeFolder(folder);
  };
  const returned = new Promise<number>((resolve) =>
    program.once('exit', (code, signal) => {
      if (!isOver) follow();
      resolve(code ?? 128 + (signal ? constants.signals[signal] : 0));
    }),
  );
  await child.registered.catch((error: unknown) => {
    end();
    throw error;
  });
  return {
    pid,
    startedAfter: pid,
    returned,
    exited: over,
    kept: { file, spare: () => child.forget(), leave },
    write() {},
    begin(onText) {
      listener = onText;
      program.stdin?.end('\n');
    },
    end,
  };
}
