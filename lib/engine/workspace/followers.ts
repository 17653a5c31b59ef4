// The processes that a command has started: those in its leader's process session.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { builtIn } from '../../base/built-in.js';

/** Past this many new processes, all of /proc is searched. */
const MOST_YOUNGER = 200;
const LISTENING = '0A';
/** The kernel's flag for a process that runs no more code. A sandbox's first one then still has its mounts to undo. */
const EXITING = 0x4;

export interface Follower {
  pid: number;
  name: string;
}

/** With `after`, only processes younger than that one are looked at, so that a short command is not held up. */
export function followersOf(leader: number, after = Infinity): Follower[] {
  if (process.platform !== 'linux') return byProcessGroup(leader);
  const younger = after < Infinity ? newestProcess() - after : -1;
  const candidates =
    younger > 0 && younger < MOST_YOUNGER
      ? Array.from({ length: younger }, (_, index) => after + 1 + index)
      : readdirSync('/proc').map(Number);
  return candidates.flatMap((pid) => (pid > 0 && pid !== leader ? (asFollower(pid, leader) ?? []) : []));
}

export const newestProcess = () => Number(textOf('/proc/loadavg').split(' ')[4]);

/** False if its folder has been removed or moved since, or another group has the terminal. Known on Linux only. */
export function isStoppedIn(pid: number, folder: string): boolean {
  const stat = textOf(`/proc/${pid}/stat`);
  const [state, , , , , foreground] = stat.slice(stat.lastIndexOf(') ') + 2).split(' ');
  return (
    state === 'T' && Number(foreground) === pid && orNothing(() => readlinkSync(`/proc/${pid}/cwd`), '') === folder
  );
}

export function stillFollows({ pid }: Follower, leader: number): boolean {
  return process.platform === 'linux' && asFollower(pid, leader) !== undefined;
}

/** The TCP ports on which they listen. Known on Linux only. */
export function listeningPorts(followers: Follower[]): number[] {
  const ports = followers.flatMap(({ pid }) =>
    portsIn(textOf(`/proc/${pid}/net/tcp`) + textOf(`/proc/${pid}/net/tcp6`), new Set(openFilesOf(pid))),
  );
  return [...new Set(ports)];
}

/** Those of the kernel's table on which one of these open files listens. */
export function portsIn(table: string, sockets: Set<string>): number[] {
  const ports = table.split('\n').flatMap((row) => {
    const [, address = '', , state, , , , , , inode] = row.trim().split(/\s+/);
    return state === LISTENING && sockets.has(`socket:[${inode}]`) ? parseInt(address.slice(-4), 16) : [];
  });
  return [...new Set(ports)];
}

function asFollower(pid: number, leader: number): Follower | undefined {
  const stat = textOf(`/proc/${pid}/stat`);
  const nameEnd = stat.lastIndexOf(') ');
  const [, , , session, , , flags] = stat.slice(nameEnd + 2).split(' ');
  if (Number(flags) & EXITING || Number(session) !== leader) return undefined;
  return { pid, name: stat.slice(stat.indexOf('(') + 1, nameEnd) };
}

/** A shell without job control leaves its jobs in its own group. */
function byProcessGroup(leader: number): Follower[] {
  const { stdout } = builtIn('node:child_process').spawnSync('/usr/bin/pgrep', ['-l', '-g', String(leader)], {
    env: {},
  });
  const rows = [...String(stdout).matchAll(/^(\d+) (.*)/gm)];
  return rows.flatMap(([, pid, name = '']) =>
    Number(pid) === leader ? [] : { pid: Number(pid), name: basename(name) },
  );
}

function openFilesOf(pid: number): string[] {
  return orNothing(() => readdirSync(`/proc/${pid}/fd`), []).map((descriptor) =>
    orNothing(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`), ''),
  );
}

const textOf = (path: string) => orNothing(() => readFileSync(path, 'utf8'), '');

/** A process may end at any moment. */
function orNothing<Value>(look: () => Value, nothing: Value): Value {
  try {
    return look();
  } catch {
    return nothing;
  }
}
