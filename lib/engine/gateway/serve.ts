import type { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import * as z from 'zod';
import { waitAtMost } from '../../base/waiting.js';
import { ConfigError } from '../../config/config-error.js';
import { RequestError } from '../../protocol/errors.js';
import { encodeFrame, LineSplitter, MAX_REQUEST_BYTES } from '../../protocol/framing.js';
import { messageOf } from '../../base/errors.js';
import { redact } from '../../base/secrets/redact.js';
import type { Host } from './host.js';
import { Peer } from './peer.js';
import { route } from './route.js';

const MAX_UNREAD_ANSWERS = 32 * 1024 * 1024;
const MAX_OPEN_REQUESTS = 1000;
const LAST_ANSWERS_MS = 60_000;
const HANG_UP_MS = 500;
const FLUSH_MS = 2000;

const RequestId = z.union([z.string(), z.number(), z.null()]);
type RequestId = z.infer<typeof RequestId>;
const Identified = z.object({ id: RequestId });
const Request = z.object({
  jsonrpc: z.literal('2.0'),
  id: RequestId.optional(),
  method: z.string(),
  params: z.unknown().optional(),
});

/** Speaks JSON-RPC to one client, whose requests run concurrently. Resolves once it has gone and left its sessions. */
export async function serve(connection: Duplex, host: Host, { isOwner = false } = {}): Promise<void> {
  const peer = new Peer(host, connection, isOwner);
  const open = new Set<Promise<void>>();

  function answer(id: RequestId | undefined, body: object): void {
    if (id !== undefined && connection.writable) connection.write(encodeFrame({ id, ...body }));
  }

  function refuse(id: RequestId | undefined, error: unknown): void {
    if (error instanceof RequestError) return answer(id, { error: error.toWire() });
    if (error instanceof ConfigError) return refuse(id, new RequestError('invalid_config', error.message));
    const { debugLog, config } = host.services;
    debugLog('Request failed', error);
    refuse(id, new RequestError('internal_error', `${redact(messageOf(error))} (details in ${config.home.log})`));
  }

  async function handle(line: string): Promise<void> {
    let id: RequestId | undefined = null;
    try {
      const frame = parseJson(line);
      id = Identified.safeParse(frame).data?.id ?? null;
      const request = Request.safeParse(frame).data;
      if (!request) throw new RequestError('invalid_request', 'A request needs "jsonrpc": "2.0" and a method.');
      id = request.id;
      if (open.size > MAX_OPEN_REQUESTS)
        throw new RequestError('session_busy', 'Too many requests are open; wait for answers.');
      await route(request.method, request.params ?? {}, peer, (result) => answer(id, { result }));
    } catch (error) {
      refuse(id, error);
    }
  }

  function take(line: string): void {
    const handling = handle(line).finally(() => open.delete(handling));
    open.add(handling);
  }

  const oversized = () => refuse(null, new RequestError('invalid_request', 'The frame is over the 8 MiB limit.'));
  const lines = new LineSplitter(MAX_REQUEST_BYTES, take, oversized);
  connection.on('data', (chunk: Buffer) => {
    lines.push(chunk);
    // A client that asks without reading the answers waits for itself alone.
    if (connection.writableLength > MAX_UNREAD_ANSWERS) connection.pause().once('drain', () => connection.resume());
  });
  connection.on('error', () => connection.destroy());

  host.connections++;
  await new Promise((resolve) => connection.on('end', resolve).on('close', resolve));
  // A script may close its side as soon as it has asked. The engine's own client does so only when it is gone.
  if (!isOwner && !connection.destroyed) await waitAtMost(LAST_ANSWERS_MS, Promise.all(open));
  const leaving = peer.leaveAll();
  // A client kills an engine of its own that is slow to hang up, and with it whatever else runs there.
  if (host.sessions.some((session) => session.workAhead.length > 0)) await waitAtMost(HANG_UP_MS, leaving);
  else await leaving;
  connection.end();
  await waitAtMost(FLUSH_MS, finished(connection, { readable: false }));
  connection.destroy();
  host.connections--;
  host.keeper.reviewAll();
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    throw new RequestError('parse_error', 'The line is not JSON.');
  }
}
