import { once } from 'node:events';
import { lstatSync, rmSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname } from 'node:path';
import { makePrivateFolder } from '../../base/folders.js';
import { isRunning } from '../../base/processes.js';
import { acquireLock, LockHeld } from '../../base/lock.js';
import { bindablePath, entryPath, listEngines, MAX_SOCKET_PATH_BYTES } from '../../config/sockets.js';
import { RequestError } from '../../protocol/errors.js';
import { codeOf } from '../../base/errors.js';
import type { Host } from './host.js';
import { serve } from './serve.js';

const MAX_CONNECTIONS = 1000;

/** Lets other clients of the same user join this engine, until the process exits. Resolves with the socket's path. */
export async function listen(host: Host, chosenPath?: string): Promise<string> {
  const { home } = host.services.config;
  makePrivateFolder(home.sockets);
  const entry = entryPath(home, host.kind, process.pid);
  const path = chosenPath ?? bindablePath(host.kind === 'gateway' ? home.gatewaySocket : entry);
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES)
    throw refusal(`${path} is too long for a socket; choose a shorter path.`);

  for (const other of listEngines(home)) {
    // With a reused pid, the entry of a killed engine would be in the way.
    if (other.pid !== process.pid && isRunning(other.pid)) continue;
    // A container's pids are not ours: they may be unknown here, or the same.
    if (await answers(other.socket)) {
      if (other.entry === entry) throw refusal(`${entry} belongs to an engine in another container; try again.`);
      continue;
    }
    rmSync(other.entry, { force: true });
    if (other.kind === 'private') rmSync(other.socket, { force: true });
  }
  const release = host.kind === 'gateway' ? await claim(path) : undefined;

  const server = createServer({ allowHalfOpen: true }, (connection) => void serve(connection, host));
  server.maxConnections = MAX_CONNECTIONS;
  // The socket must never exist with wider permissions, not even until a chmod.
  const mask = process.umask(0o177);
  try {
    server.listen(path);
  } finally {
    process.umask(mask);
  }
  await once(server, 'listening');
  server.on('error', (error) => host.services.debugLog('The socket failed', error));
  if (path !== entry) symlinkSync(path, entry);
  process.on('exit', () => {
    for (const made of [entry, path]) rmSync(made, { force: true });
    release?.();
  });
  return path;
}

/** Takes the path from a gateway that died, but from no live one, and from nothing that is not a socket. */
async function claim(path: string): Promise<() => void> {
  makePrivateFolder(dirname(path));
  let release: () => void;
  try {
    release = acquireLock(`${path}.lock`);
  } catch (error) {
    if (!(error instanceof LockHeld)) throw error;
    throw refusal(`A gateway is already running on ${path} (process ${error.pid}); "hermes-tui gateway stop" ends it.`);
  }
  const existing = lstatSync(path, { throwIfNoEntry: false });
  if (existing && (!existing.isSocket() || (await answers(path)))) {
    release();
    throw refusal(`${path} is in use by something else; choose another path.`);
  }
  rmSync(path, { force: true });
  return release;
}

function answers(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = connect(path, () => {
      probe.destroy();
      resolve(true);
    });
    probe.on('error', (error) => resolve(!['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes(codeOf(error) ?? '')));
  });
}

function refusal(message: string): RequestError {
  return new RequestError('storage_unavailable', message);
}
