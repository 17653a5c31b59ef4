import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openTerminal } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

t.test('after the first turn of a new install, both processes have kept their compiled code', async (t) => {
  const world = await makeWorld(t, { replies: ['Hello.'] });
  for (const folder of ['bin', 'dist']) {
    const filter = (path) => !path.includes('.v8-cache');
    cpSync(new URL(`../../${folder}`, import.meta.url), join(world.root, folder), { recursive: true, filter });
  }
  const app = openTerminal(t, world, [process.execPath, join(world.root, 'bin/hermes-tui.js')]);
  await app.ready();
  await app.ask('hi');
  await app.sees('Hello.');
  for (const name of ['chat', 'engine']) {
    const cache = join(world.root, `dist/${name}.v8-cache`);
    await until(() => existsSync(cache));
    t.match(readFileSync(cache, 'latin1').slice(0, 2), /^1 /, name);
  }
  t.equal(await app.quit(), 0);
});
