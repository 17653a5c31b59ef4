// What can be done to a gateway from outside.
import { once } from 'node:events';
import { connect } from 'node:net';
import { resolve } from 'node:path';
import { isLiving } from '../../base/processes.js';
import { UsageError } from '../../base/errors.js';
import type { Capability } from '../../protocol/capabilities.js';
import { encodeFrame } from '../../protocol/framing.js';
import { describeEngine } from '../../protocol/describe.js';
import { EXIT } from '../../protocol/conventions.js';
import { findEngine, liveEngines } from '../engines/live.js';
import { print } from '../output.js';

const NOT_RUNNING = 'No gateway is running; "hermes-tui gateway" starts one.';
// As systemctl and other service tools report it.
const EXIT_NOT_RUNNING = 3;

export async function showStatus(socket: string | undefined, json: boolean | undefined): Promise<number> {
  const engines = await liveEngines(socket);
  const hasGateway = engines.some(({ kind }) => kind === 'gateway');
  print(
    json
      ? JSON.stringify(engines)
      : [...(hasGateway ? [] : [NOT_RUNNING]), ...engines.map(describeEngine)].join('\n\n'),
  );
  return hasGateway ? EXIT.success : EXIT_NOT_RUNNING;
}

export async function stopGateway(socket: string | undefined): Promise<void> {
  const gateway = await onlyGateway(socket);
  if (gateway.identity && !isLiving(gateway.identity))
    throw new UsageError('That gateway runs in another container, or outside this one; stop it there.');
  // The connection closes when the process ends, which saves polling for that.
  const watch = connect(gateway.socket).resume();
  await once(watch, 'connect');
  process.kill(gateway.pid, 'SIGTERM');
  await once(watch, 'close').catch(() => {});
  print(`Stopped the gateway (process ${gateway.pid}).`);
}

export interface BridgeOptions {
  socket?: string;
  capabilities?: Capability[];
  session?: string | true;
}

/** Joins stdio to an engine's socket, until the engine's side closes. */
export async function bridge({ socket, capabilities, session }: BridgeOptions): Promise<number> {
  const path = socket
    ? resolve(socket)
    : session
      ? (await findEngine(session === true ? undefined : session))?.socket
      : (await onlyGateway()).socket;
  if (!path) throw new UsageError(`No live session matches. ${NOT_RUNNING}`);
  const stream = connect(path);
  await once(stream, 'connect').catch(() => {
    throw new UsageError(`Nothing answers at ${path}. ${NOT_RUNNING}`);
  });
  // It has no id, so it gets no answer; and it is ahead of all that the client sends.
  if (capabilities) stream.write(encodeFrame({ method: 'connection.restrict', params: { capabilities } }));
  process.stdin.pipe(stream).pipe(process.stdout, { end: false });
  process.stdout.on('error', () => stream.destroy());
  await once(stream, 'close').catch(() => {});
  return process.stdin.readableEnded ? EXIT.success : EXIT.failed;
}

async function onlyGateway(socket?: string) {
  const [gateway, another] = (await liveEngines(socket)).filter(({ kind }) => kind === 'gateway');
  if (!gateway) throw new UsageError(NOT_RUNNING);
  if (another) throw new UsageError(`Several gateways are running; choose one, as with --socket ${gateway.socket}.`);
  return gateway;
}
