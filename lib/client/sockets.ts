import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Result } from '../protocol/methods.js';
import { Connection } from './connection.js';
import type { EngineHandle } from './session-link.js';

const STATUS_PATIENCE_MS = 5000;
const CLOSE_PATIENCE_MS = 3000;

export function connectTo(socket: string): EngineHandle {
  const stream = connect(socket);
  return { stream, where: { socket }, stop: () => hangUp(stream) };
}

/** Ends our side, and waits for the engine to have left our sessions. False if it did not in time. */
export function hangUp(stream: Duplex): Promise<boolean> {
  return new Promise((resolve) => {
    if (stream.destroyed) return resolve(true);
    const timer = setTimeout(resolve, CLOSE_PATIENCE_MS, false);
    stream.end().once('close', () => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

/** Undefined if no engine answers there. */
export async function statusAt(socket: string): Promise<Result<'gateway.status'> | undefined> {
  const stream = connect(socket).setTimeout(STATUS_PATIENCE_MS, () => stream.destroy());
  const connection = new Connection(stream, { onEvent() {}, onClose() {} });
  return connection
    .request('gateway.status', {})
    .catch(() => undefined)
    .finally(() => stream.destroy());
}
