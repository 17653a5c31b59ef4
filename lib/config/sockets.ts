// Every engine of a profile has an entry in tui/sockets/: its socket, or a link to it.
import { lstatSync, mkdirSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { digest } from '../base/digest.js';
import { codeOf } from '../base/errors.js';
import type { Home } from './home.js';

// macOS allows 104 bytes and Linux 108. A longer path is silently cut short.
export const MAX_SOCKET_PATH_BYTES = 100;

export interface EngineEntry {
  kind: 'gateway' | 'private';
  pid: number;
  entry: string;
  socket: string;
}

export const entryPath = (home: Home, kind: EngineEntry['kind'], pid: number) => join(home.sockets, `${kind}-${pid}`);

export function listEngines(home: Pick<Home, 'sockets'>): EngineEntry[] {
  return namesIn(home.sockets).flatMap((name) => {
    const [, kind, pid] = /^(gateway|private)-(\d+)$/.exec(name) ?? [];
    const entry = join(home.sockets, name);
    return kind ? [{ kind: kind as EngineEntry['kind'], pid: Number(pid), entry, socket: targetOf(entry) }] : [];
  });
}

/** The path itself or, where the home lies too deep for a socket's address, a stand-in in a private folder. */
export function bindablePath(path: string): string {
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return path;
  const uid = process.getuid?.();
  const folder = `/tmp/hermes-tui-${uid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const status = lstatSync(folder);
  if (!status.isDirectory() || status.uid !== uid || status.mode & 0o077) {
    throw new Error(`${folder} is not private to you; remove it, or use a shorter HERMES_HOME.`);
  }
  return join(folder, `${digest(path, 16)}-${basename(path)}`);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw error;
  }
}

function targetOf(entry: string): string {
  try {
    return readlinkSync(entry);
  } catch {
    return entry;
  }
}
