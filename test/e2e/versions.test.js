import { once } from 'node:events';
import { chmodSync, mkdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import t from 'tap';
import { startGateway } from '../support/gateway.js';
import { writeFiles } from '../support/scratch.js';
import { launch } from '../support/terminal.js';
import { makeWorld, PROGRAM } from '../support/world.js';

/** A home whose gateway is a real one, behind a relay that changes its status and precedes each event with a new kind. */
async function otherRelease(t, status) {
  const far = await makeWorld(t, { replies: ['First.', 'Second.'] });
  const gateway = await startGateway(t, far);
  await (await gateway.open()).turn('one');
  const methods = new Set();
  const relay = createServer((client) => {
    const engine = connect(gateway.socket);
    const send = (frame) => client.writable && client.write(`${JSON.stringify(frame)}\n`);
    client.pipe(engine).on('close', () => client.end());
    for (const input of [client, engine]) {
      const lines = createInterface({ input }).on('error', () => {});
      lines.on('line', (line) => {
        const frame = JSON.parse(line);
        if (input === client) return methods.add(frame.method);
        if (frame.result?.protocol_version) Object.assign(frame.result, status);
        if (frame.params) send({ ...frame, params: { ...frame.params, type: 'novel.event', payload: null } });
        return send(frame);
      });
    }
  });
  const world = await makeWorld(t);
  mkdirSync(join(world.hermesHome, 'tui/sockets'), { recursive: true });
  await once(relay.listen(join(world.hermesHome, `tui/sockets/gateway-${gateway.pid}`)), 'listening');
  t.teardown(() => relay.close());
  return { world, methods };
}

t.test('an engine that names no version is joined, and events of unknown kinds are passed over', async (t) => {
  const { world } = await otherRelease(t, { protocol_version: undefined });
  const app = await launch(t, world, { args: ['attach'] });
  await app.sees('First.');
  await app.ask('two');
  await app.sees('Second.');
  t.equal(await app.quit(), 0);
});

t.test('another version is refused before anything is asked of it, with both sides and the fix', async (t) => {
  const { world, methods } = await otherRelease(t, { protocol_version: 2, version: '9.0.0' });
  const app = await launch(t, world, { args: ['attach'], ready: false, cols: 300 });
  t.equal(await app.exited(), 2);
  await app.sees(
    /engine at \S+ is hermes-tui 9.0.0, which speaks protocol 2; this is hermes-tui [\d.]+, which speaks protocol 1/,
  );
  await app.sees('Upgrade hermes-tui here');
  t.same([...methods], ['gateway.status']);
});

t.test('over SSH the message names the host to upgrade', async (t) => {
  const { world } = await otherRelease(t, { protocol_version: 0, version: '0.0.1' });
  writeFiles(world.root, { 'bin/ssh': '#!/bin/sh\nfor command; do :; done\nexec sh -c "$command"\n' });
  chmodSync(join(world.root, 'bin/ssh'), 0o755);
  const app = await launch(t, world, {
    args: ['attach', '--ssh', 'far', '--remote-command', `${process.execPath} ${PROGRAM}`],
    env: { PATH: `${world.root}/bin:${world.env.PATH}` },
    ready: false,
    cols: 300,
  });
  t.equal(await app.exited(), 2);
  await app.sees('The engine on far is hermes-tui 0.0.1', 'Upgrade hermes-tui on far, and restart its gateway.');
});
