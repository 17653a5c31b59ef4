// A private engine: serves the client that started it, and whoever joins, until nobody and nothing needs it.
import { Socket } from 'node:net';
import { serve } from '../engine/gateway/serve.js';
import { makeHost, nextEndingSignal, shutDown } from './wiring/engine.js';

const CLIENT_DESCRIPTOR = 3;

void main();

async function main(): Promise<void> {
  const demo = process.argv.includes('--demo') ? (await import('./wiring/demo.js')).setUpDemo() : undefined;
  const host = makeHost('private', demo);
  const deserted = new Promise<void>((resolve) => host.on('change', () => host.isDeserted && resolve()));
  const served = serve(new Socket({ fd: CLIENT_DESCRIPTOR, allowHalfOpen: true }), host, { isOwner: true });

  // Without a socket the session still works; it just cannot be joined.
  host.listening = import('../engine/gateway/listen.js').then(({ listen }) => listen(host));
  host.listening.catch((error: unknown) => host.services.debugLog('Cannot listen', error));
  // Nobody could find the demo's sessions again.
  await Promise.race([demo ? served : deserted, nextEndingSignal()]);
  await shutDown(host);
}
