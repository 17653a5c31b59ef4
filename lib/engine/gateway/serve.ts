import type { Duplex } from 'node:stream';
import * as z from 'zod';
import { ConfigError } from '../../config/config-error.js';
import { RequestError } from '../../protocol/errors.js';
import { encodeFrame, LineSplitter, MAX_REQUEST_BYTES } from '../../protocol/framing.js';
import { type Method, METHODS, type Params } from '../../protocol/methods.js';
import { messageOf } from '../../text/errors.js';
import { redact } from '../../text/redact.js';
import { type Handler, HANDLERS } from './handlers.js';
import type { Host } from './host.js';
import { Peer } from './peer.js';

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
export function serve(connection: Duplex, host: Host): Promise<void> {
  const peer = new Peer(host, connection);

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
      await dispatch(request.method, request.params ?? {}, peer, (result) => answer(id, { result }));
    } catch (error) {
      refuse(id, error);
    }
  }

  const oversized = () => refuse(null, new RequestError('invalid_request', 'The frame is over the 8 MiB limit.'));
  const lines = new LineSplitter(MAX_REQUEST_BYTES, (line) => void handle(line), oversized);
  const drop = () => connection.destroy();
  connection.on('data', (chunk: Buffer) => lines.push(chunk));
  connection.on('error', drop).on('end', drop);
  return new Promise((resolve) => connection.on('close', () => resolve(peer.leaveAll())));
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    throw new RequestError('parse_error', 'The line is not JSON.');
  }
}

function dispatch(name: string, params: unknown, peer: Peer, reply: (result: object) => void): void | Promise<void> {
  if (!Object.hasOwn(METHODS, name)) throw new RequestError('unknown_method', `There is no method "${name}".`);
  const method = name as Method;
  const parsed = METHODS[method].params.safeParse(params);
  const [issue] = parsed.error?.issues ?? [];
  if (issue) {
    const field = [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])].join('.');
    throw new RequestError('invalid_params', `${field || 'params'}: ${issue.message}`, field || undefined);
  }
  return (HANDLERS[method] as Handler<Method>)(parsed.data as Params<Method>, peer, reply);
}
