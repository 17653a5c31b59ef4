import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from '../../engine/gateway/listen.js';
import { codeOf, UsageError } from '../../base/errors.js';
import { makeHost, nextEndingSignal, schedulerOf, shutDown } from '../wiring/engine.js';
import { warn } from '../output.js';

/** Hosts sessions until a signal. Turns under way then get time to end; a second signal cuts that short. */
export async function runGateway(socket: string | undefined): Promise<never> {
  const host = makeHost('gateway');
  const { config } = host.services;
  const signalled = nextEndingSignal();
  await config.refresh();
  host.listening = listen(host, socket && resolve(socket));
  const path = await host.listening.catch((error: unknown) => {
    throw codeOf(error)
      ? new UsageError(`Cannot listen (${String(error)}); choose another path with --socket.`)
      : error;
  });
  await schedulerOf(host)?.review();
  warn(`Gateway listening on ${path}`);
  // Its cron jobs run with nobody there to be told.
  for (const text of config.warnings) warn(text);

  await signalled;
  void schedulerOf(host)?.retire();
  warn('Draining; signal again to stop at once.');
  await Promise.race([host.drain(), sleep(config.settings['gateway.drain_timeout'] * 1000), nextEndingSignal()]);
  return shutDown(host);
}
