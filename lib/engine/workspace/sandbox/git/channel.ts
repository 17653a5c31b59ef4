// The engine's end of call.sh. The folder is the caller's to write, so nothing in it is trusted, and no link followed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, fstatSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '../../../../base/errors.js';
import { fillScript, shellQuote } from '../../../../base/escape.js';
import { watchChild } from '../../../process/children.js';
import type { Launch } from '../../../process/launch.js';
import { runPiped } from '../../../process/piped.js';
import { readReport } from '../../shell.js';
import CALL from './call.sh';

const { O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_RDWR, O_WRONLY } = constants;
const MOST_AT_ONCE = 16;
/** As git's own fatal errors have. */
const FAILED = 128;

export interface Call {
  cwd: string;
  args: string[];
  env: Record<string, string>;
  /** Runs a program on the caller's streams, and resolves with its exit status. */
  run(launch: Launch, readsInput: boolean): Promise<number>;
}

/** Resolves with the exit status, or with nothing to decline. What it throws is the caller's error message. */
type Handler = (call: Call) => Promise<number | undefined>;

/** Writes the script `name` into `folder`, and serves its calls. The result ends them, and never rejects. */
export async function openChannel(
  { folder, name, otherwise }: { folder: string; name: string; otherwise: string },
  handle: (call: Call, signal: AbortSignal) => ReturnType<Handler>,
  starting: AbortSignal,
): Promise<() => Promise<void>> {
  const script = fillScript(CALL, { FOLDER: shellQuote(folder), OTHERWISE: shellQuote(otherwise) });
  writeFileSync(join(folder, name), script, { mode: 0o700 });
  await runPiped({ argv: ['mkfifo', 'calls'], cwd: folder, env: { PATH: '/usr/bin:/bin' } }, () => {}, starting);
  starting.throwIfAborted();

  const closing = new AbortController();
  const serving = new Set<Promise<unknown>>();
  const calls = new Socket({ fd: openPipe(join(folder, 'calls'), O_RDWR), readable: true, writable: false });
  calls.on('error', () => {});
  calls.setEncoding('latin1').on('data', (text: string) => {
    for (const id of text.match(/^\w{6}$/gm) ?? []) {
      const handler: Handler =
        serving.size < MOST_AT_ONCE ? (call) => handle(call, closing.signal) : () => Promise.resolve(undefined);
      // A call whose pipes cannot be opened has nobody to answer.
      const served = serve(join(folder, `call.${id}`), handler, closing.signal).catch(() => {});
      serving.add(served);
      void served.then(() => serving.delete(served));
    }
  });
  return async () => {
    calls.destroy();
    closing.abort();
    await Promise.all(serving);
  };
}

async function serve(path: string, handle: Handler, signal: AbortSignal): Promise<void> {
  const opened: number[] = [];
  const open = (ending: string, mode: number) => opened[opened.push(openPipe(`${path}.${ending}`, mode)) - 1] as number;
  try {
    const reply = open('reply', O_WRONLY);
    const [input, output, errors] = [open('in', O_RDONLY), open('out', O_WRONLY), open('err', O_WRONLY)];
    const [cwd = '', count, ...rest] = readReport(path).split('\0').slice(0, -1);
    const args = rest.splice(0, Number(count));
    const env = Object.fromEntries(rest.map((entry) => [entry.split('=', 1)[0], entry.slice(entry.indexOf('=') + 1)]));

    let hasStarted = false;
    const start = (readsInput: boolean) => {
      if (!hasStarted) writeSync(reply, readsInput ? 'reading\n' : 'started\n');
      hasStarted = true;
    };
    const run = (launch: Launch, readsInput: boolean) => {
      start(readsInput);
      return runOn([readsInput ? input : 'ignore', output, errors], launch, signal);
    };
    const status = await handle({ cwd, args, env, run }).catch((error: unknown) => {
      // Once a program has had the pipe, a write to it could wait for ever.
      if (!hasStarted) writeSync(errors, `${messageOf(error).slice(0, 1000)}\n`);
      start(false);
      return FAILED;
    });
    writeSync(reply, `${status ?? 'declined'}\n`);
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}

function openPipe(path: string, mode: number): number {
  const descriptor = openSync(path, mode | O_NONBLOCK | O_NOFOLLOW);
  if (fstatSync(descriptor).isFIFO()) return descriptor;
  closeSync(descriptor);
  throw new Error(`${path} is not a pipe.`);
}

async function runOn(streams: (number | 'ignore')[], { argv, cwd, env }: Launch, signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  // It waits until the reaper knows of it, and leaves a shell as the leader, so that git is told to end and unlocks.
  const program = spawn('/bin/sh', ['-c', 'read -r _ <&3 && "$@" 3<&-; exit', 'sh', ...argv], {
    cwd,
    env,
    stdio: [...streams, 'pipe'],
    detached: true,
  });
  if (program.pid === undefined) throw (await once(program, 'error'))[0];
  const child = watchChild(program.pid);
  const goAhead = (program.stdio[3] as Socket).on('error', () => {});
  try {
    const [[status]] = await Promise.all([
      once(program, 'exit', { signal }),
      child.registered.then(() => goAhead.end('\n')),
    ]);
    return (status as number | null) ?? FAILED;
  } finally {
    child.end();
    goAhead.destroy();
  }
}
