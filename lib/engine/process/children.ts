// Process lifetime. Node has no parent-death signal, so a small shell outside the engine does all the ending.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { waitAtMost } from '../../base/waiting.js';
import { builtIn } from '../../base/built-in.js';
import { shellQuote } from '../../base/escape.js';
import { identify } from '../../base/processes.js';
import REAPER_SCRIPT from './reaper.sh';

const EXIT_PATIENCE_MS = 1000;
const JOB_CHECK_MS = 2000;

const watched = new Set<number>();
const lastTasks = new Set<string>();
let reaper: ChildProcess | undefined;
let identity: { of: ChildProcess; text: string | undefined } | undefined;

export interface WatchedChild {
  /** Settles once the reaper is sure to learn of the child. Until then the child must do nothing. */
  readonly registered: Promise<void>;
  /** Ends the child and all that it started: TERM, then KILL. Returns at once. */
  end(): void;
  /** It may outlive the engine. */
  forget(): void;
  /** For a child that has exited: what it left running may go on until `lifetime` aborts. */
  endWith(lifetime: AbortSignal): void;
}

/** Call before opening a PTY: node-pty's descriptors are inheritable, and the reaper would hold them open. */
export function ensureReaper(): ChildProcess {
  if (reaper) return reaper;
  const { spawn } = builtIn('node:child_process');
  const started = spawn('/bin/sh', ['-c', REAPER_SCRIPT, 'reaper', existsSync('/proc/self/stat') ? 'proc' : 'ps'], {
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  reaper = started;
  started.once('error', () => {
    if (reaper === started) reaper = undefined;
  });
  started.once('exit', (_code, signal) => {
    if (reaper !== started) return;
    reaper = undefined;
    if (signal && watched.size > 0) ensureReaper();
  });
  // A failed write is reported to its callback.
  started.stdin?.on('error', () => {});
  (started.stdin as Socket | null)?.unref();
  started.unref();
  for (const pid of watched) started.stdin?.write(`watch ${pid}\n`);
  for (const task of lastTasks) started.stdin?.write(`${task}\n`);
  return started;
}

/** `pid` must lead its own process session. */
export function watchChild(pid: number): WatchedChild {
  const registered = tellReaper(`watch ${pid}`);
  watched.add(pid);
  const end = () => {
    if (watched.delete(pid)) tellReaper(`end ${pid}`).catch(() => signalGroup(pid, 'SIGKILL'));
  };
  const endWith = (lifetime: AbortSignal) => {
    if (lifetime.aborted || !signalGroup(pid, 0)) return end();
    // Once the group is empty its number may go to a stranger, so it must not stay on the reaper's list.
    const check = setInterval(() => signalGroup(pid, 0) || finish(), JOB_CHECK_MS).unref();
    const finish = () => {
      clearInterval(check);
      lifetime.removeEventListener('abort', finish);
      end();
    };
    lifetime.addEventListener('abort', finish);
  };
  const forget = () => {
    if (watched.delete(pid)) tellReaper(`forget ${pid}`).catch(() => {});
  };
  return { registered, end, forget, endWith };
}

/** Makes sure that a temporary folder goes even if the engine is killed before it can remove it. */
export function removeAtExit(folder: string): void {
  if (!folder.includes('\n')) tellReaper(`remove ${folder}`).catch(() => {});
}

/** Likewise for folders that must go only if they are empty. */
export function removeIfEmptyAtExit(folders: string[], isWanted: boolean): void {
  const lines = folders.flatMap((folder) => (folder.includes('\n') ? [] : `${isWanted ? 'prune' : 'spare'} ${folder}`));
  if (lines.length > 0) tellReaper(lines.join('\n')).catch(() => {});
}

/** Has a program run once all children have ended, if a file is left whose path has this start. */
export function runAtExitIfLeft(start: string, argv: string[]): void {
  const task = `finally if_left ${[start, ...argv].map(shellQuote).join(' ')}`;
  if (lastTasks.has(task) || task.includes('\n')) return;
  tellReaper(task).catch(() => {});
  lastTasks.add(task);
}

export function reaperIdentity(): string | undefined {
  const of = ensureReaper();
  if (identity?.of !== of) identity = { of, text: of.pid === undefined ? undefined : identify(of.pid) };
  return identity.text;
}

/** For an orderly exit. If the wait runs out, the reaper finishes the job alone. */
export async function endAllChildren(): Promise<void> {
  const leaving = reaper;
  if (!leaving) return;
  reaper = undefined;
  watched.clear();
  const exited = once(leaving, 'exit');
  leaving.stdin?.end();
  await waitAtMost(EXIT_PATIENCE_MS, exited);
}

function tellReaper(line: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = () =>
      reject(new Error('Nothing ran: the helper that ends child processes is not running. Try again.'));
    const { stdin } = ensureReaper();
    if (stdin) stdin.write(`${line}\n`, (error) => (error ? fail() : resolve()));
    else fail();
  });
}

/** False if the group has ended. */
function signalGroup(pid: number, signal: 'SIGKILL' | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}
