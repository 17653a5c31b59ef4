// Tells whether a command waits for input. No event reports that, so its processes are examined when it falls quiet.
import { closeSync, constants, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs';
import { builtIn } from '../../base/built-in.js';
import { codeOf } from '../../base/errors.js';
import { findProgram } from '../process/launch.js';
import { followersOf } from './followers.js';
import type { InputMode } from './typed-secrets.js';

type CallKind = 'read' | 'select' | 'poll' | 'epoll';
export const CALLS: Partial<Record<string, Record<CallKind, number[]>>> = {
  x64: { read: [0, 17, 19, 275], select: [23, 270], poll: [7, 271], epoll: [232, 281, 441] },
  arm64: { read: [63, 65, 67, 76], select: [72], poll: [73], epoll: [22, 441] },
};
const MOST_DESCRIPTORS = 1024;
const READABLE = 1;
export const LOOKS_LIKE_PROMPT = /[:?>\])$#] ?$/;
const STTY_PATIENCE_MS = 2000;

/** `likely` is a guess from the prompt, where the system will not say: on macOS, and of a program such as sudo. */
export type Waiting = 'yes' | 'likely' | 'no';

export function checkWaiting(pid: number, device: string, openLine: string): Waiting {
  const findings =
    process.platform === 'linux' ? followersOf(pid).map((each) => examine(each.pid, device)) : ['unknown'];
  if (findings.includes('reading')) return 'yes';
  if (!findings.includes('unknown') || !LOOKS_LIKE_PROMPT.test(openLine)) return 'no';
  return inputMode(device) === 'password' ? 'yes' : 'likely';
}

/** When in doubt, what is typed counts as secret. */
export function inputMode(device: string): InputMode {
  try {
    const settings = withOpen(device, (terminal) =>
      builtIn('node:child_process').execFileSync(findProgram('stty', {}) ?? 'stty', ['-a'], {
        stdio: [terminal, 'pipe', 'ignore'],
        env: { PATH: process.env.PATH },
        encoding: 'utf8',
        timeout: STTY_PATIENCE_MS,
      }),
    );
    return inputModeIn(settings);
  } catch {
    return 'raw';
  }
}

/** From what `stty -a` prints. */
export function inputModeIn(printed: string): InputMode {
  const settings = printed.split(/\s+/);
  if (settings.includes('echo')) return 'echo';
  return settings.includes('icanon') ? 'password' : 'raw';
}

function examine(pid: number, device: string): 'reading' | 'busy' | 'unknown' {
  const calls = CALLS[process.arch];
  if (!calls) return 'unknown';
  try {
    // Inside bubblewrap the terminal is also called /dev/console.
    const names = [device, '/dev/tty', '/dev/console'];
    const isTerminal = (descriptor: number) => names.includes(linkOf(`/proc/${pid}/fd/${descriptor}`));
    const threads = readdirSync(`/proc/${pid}/task`);
    return threads.some((thread) => awaited(`/proc/${pid}/task/${thread}`, calls).some(isTerminal))
      ? 'reading'
      : 'busy';
  } catch (error) {
    return ['EACCES', 'EPERM'].includes(codeOf(error) ?? '') ? 'unknown' : 'busy';
  }
}

/** The descriptors from which a thread is waiting to read. */
function awaited(thread: string, calls: Record<CallKind, number[]>): number[] {
  const [call = '', ...words] = readFileSync(`${thread}/syscall`, 'latin1').split(' ');
  const [first = 0, second = 0] = words.map(Number);
  const is = (kind: CallKind) => calls[kind].includes(Number(call));
  if (is('read')) return [first];
  if (is('epoll')) {
    const watches = readFileSync(`${thread}/fdinfo/${first}`, 'latin1').matchAll(/^tfd: +(\d+) events: +(\w+)/gm);
    return [...watches].filter(([, , events = '']) => parseInt(events, 16) & READABLE).map(([, fd]) => Number(fd));
  }
  if (is('select') && second !== 0) {
    const bits = memoryOf(thread, second, Math.ceil(Math.min(first, MOST_DESCRIPTORS) / 8));
    return upTo(bits.length * 8).filter((fd) => bits.readUInt8(fd >> 3) & (1 << (fd & 7)));
  }
  if (!is('poll')) return [];
  const list = memoryOf(thread, first, Math.min(second, MOST_DESCRIPTORS) * 8);
  return upTo(list.length / 8).flatMap((n) => (list.readUInt16LE(n * 8 + 4) & READABLE ? list.readInt32LE(n * 8) : []));
}

const upTo = (length: number) => Array.from({ length }, (_, index) => index);

function memoryOf(thread: string, address: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  withOpen(`${thread}/mem`, (memory) => readSync(memory, bytes, 0, length, address));
  return bytes;
}

function linkOf(path: string): string {
  try {
    return readlinkSync(path);
  } catch {
    return '';
  }
}

function withOpen<Result>(path: string, use: (descriptor: number) => Result): Result {
  // The engine leads a session without a terminal, and would otherwise adopt this one.
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOCTTY);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
