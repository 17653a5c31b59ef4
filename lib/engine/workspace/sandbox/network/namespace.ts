// A network with nothing but a loopback interface. Two open descriptors keep it, so no process has to.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { timeLimit } from '../../../../base/waiting.js';
import { systemProgram } from '../programs.js';

export const PATIENCE_MS = 10_000;
/** With --dev, bubblewrap would nest a second user namespace, from which an ordinary user cannot join the network. */
const NEW_NETWORK = ['--unshare-user', '--unshare-net', '--dev-bind', '/', '/'];

export interface Namespace {
  /** The start of an argv that runs a program in it. */
  enter: string[];
  close(): void;
}

export async function openNamespace(): Promise<Namespace> {
  const [bwrap, nsenter] = [systemProgram('bwrap', 'bubblewrap'), systemProgram('nsenter', 'util-linux')];
  const maker = spawn(bwrap, [...NEW_NETWORK, '/bin/sh', '-c', 'echo $$; read -r _'], {
    cwd: '/',
    env: {},
    signal: timeLimit(PATIENCE_MS),
  });
  let complaint = '';
  maker.stderr.on('data', (text) => (complaint ||= String(text).trim()));
  maker.stdin.on('error', () => {});
  const failure = once(maker, 'close').then(() => Promise.reject(new Error(complaint || 'bwrap made no network')));
  try {
    const [pid] = await Promise.race([once(maker.stdout, 'data'), failure]);
    const descriptors = ['user', 'net'].map((kind) => openSync(`/proc/${Number(String(pid))}/ns/${kind}`, 'r'));
    const [user, net] = descriptors.map((descriptor) => `/proc/${process.pid}/fd/${descriptor}`);
    return {
      enter: [nsenter, '--preserve-credentials', `--user=${user}`, `--net=${net}`, '--'],
      close: () => descriptors.splice(0).forEach((descriptor) => closeSync(descriptor)),
    };
  } finally {
    maker.stdin.end();
  }
}
