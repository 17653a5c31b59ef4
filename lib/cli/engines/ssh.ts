import { spawn } from 'node:child_process';
import { Duplex } from 'node:stream';
import { shellQuote } from '../../base/escape.js';
import type { EngineHandle } from '../../client/session-link.js';
import { hangUp } from '../../client/sockets.js';
import { encodeFrame } from '../../protocol/framing.js';
import { tail } from '../../base/clip.js';
import { UsageError } from '../../base/errors.js';

export const MAX_COMPLAINT_LENGTH = 300;
export const NO_SSH = 'there is no ssh program; install an SSH client.';
const KEEP_ALIVE = ['-o', 'ServerAliveInterval=15', '-o', 'ServerAliveCountMax=3'];
const GREETING_ID = 'hermes-tui-greeting';

export interface Remote {
  host: string;
  /** How the remote shell starts the program. */
  program: string;
  args: string[];
}

/** Waits until the far engine answers, so that ssh has asked for any password before the screen takes the keyboard. */
export async function openRemote(remote: Remote): Promise<EngineHandle> {
  const { handle, greeted } = start(remote, true);
  const complaint = await greeted;
  if (complaint === undefined) return handle;
  throw new UsageError(`Cannot attach through ${remote.host}: ${complaint || 'the connection closed.'}`);
}

/** Under the screen, ssh may ask nothing and has no terminal to ask on. */
export function reopenRemote(remote: Remote): EngineHandle {
  return start(remote, false).handle;
}

export function spawnSsh({ host, program, args }: Remote, mayAsk: boolean) {
  const command = [program, ...args.map(shellQuote)].join(' ');
  const options = ['-T', ...KEEP_ALIVE, ...(mayAsk ? [] : ['-o', 'BatchMode=yes', '-o', 'ConnectTimeout=10'])];
  return spawn('ssh', [...options, '--', host, command], { detached: !mayAsk });
}

function start(remote: Remote, mayAsk: boolean) {
  const ssh = spawnSsh(remote, mayAsk);
  let complaint = '';
  ssh.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (complaint = tail(complaint + text, MAX_COMPLAINT_LENGTH)));
  ssh.stdin.on('error', () => {});

  const stream = new Duplex({
    read: () => ssh.stdout.resume(),
    write: (chunk: Buffer, _, done) => ssh.stdin.write(chunk, () => done()),
    final: (done) => ssh.stdin.end(done),
    destroy(error, done) {
      ssh.kill();
      done(error);
    },
  });
  // A start-up file of the remote shell may print things, so all before the answer to this is passed over.
  ssh.stdin.write(encodeFrame({ id: GREETING_ID, method: 'gateway.status' }));
  const greeted = new Promise<string | undefined>((resolve) => {
    let before: Buffer | undefined = Buffer.alloc(0);
    ssh.stdout.on('data', (chunk: Buffer) => {
      if (!before) {
        if (!stream.push(chunk)) ssh.stdout.pause();
        return;
      }
      before = Buffer.concat([before.subarray(-GREETING_ID.length - 32), chunk]);
      const at = before.indexOf(`{"jsonrpc":"2.0","id":"${GREETING_ID}"`);
      if (at === -1) return;
      stream.push(before.subarray(at));
      before = undefined;
      resolve(undefined);
    });
    ssh.on('error', () => (complaint = NO_SSH));
    ssh.on('close', (code) => {
      resolve(complaint + (code === 127 ? ' Name the program there with --remote-command.' : ''));
      stream.push(null);
    });
  });
  const stop = async () => (await hangUp(stream)) || stream.destroy();
  return { handle: { stream, where: { host: remote.host }, stop }, greeted };
}
