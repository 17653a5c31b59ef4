import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { launch } from '../support/terminal.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const NO_KEY = { ANTHROPIC_API_KEY: undefined };

t.test('without a key the screen asks for one, masks it and saves it', async (t) => {
  const world = await makeWorld(t, { env: NO_KEY, replies: ['Hello.'] });
  const app = await launch(t, world);
  await app.sees('API key', 'try the demo');
  app.paste(`${DUMMY_KEY}\n`);
  await app.sees('•'.repeat(DUMMY_KEY.length));
  app.press('Enter');
  await app.seesNo('API key');
  await app.ask('hi');
  await app.sees('Hello.');
  const saved = join(world.hermesHome, '.env');
  t.match(readFileSync(saved, 'utf8'), DUMMY_KEY);
  t.equal(statSync(saved).mode & 0o777, 0o600);
  t.notMatch(app.raw, DUMMY_KEY);
});

t.test('a refused key is traced to its source and asked for again; the prompt is not lost', async (t) => {
  const world = await makeWorld(t, { env: { ANTHROPIC_API_KEY: 'a-wrong-dummy-key' }, replies: ['Hello.'] });
  const app = await launch(t, world, { args: ['-q', 'my prompt'] });
  await app.sees('was refused', 'ANTHROPIC_API_KEY');
  app.press('Esc');
  await app.hasDraft('my prompt');
  await app.idle();
  app.press('Enter');
  await app.sees('Key: ');
  app.type(DUMMY_KEY);
  app.press('Enter');
  await app.sees('Hello.');
  t.equal(world.model.requests.at(-1).messages.length, 1);
});

t.test('the demo, reached from the key question, fixes its bug with no key and no network', async (t) => {
  const world = await makeWorld(t, { env: NO_KEY });
  const app = await launch(t, world, { cols: 80, rows: 24 });
  await app.sees('try the demo');
  app.press('Ctrl+T');
  await app.hasDraft('Fix the failing test');
  t.match(app.statusBar, 'scripted demo');
  app.press('Enter');
  await app.approve('Make this edit?');
  await app.approve('$ node --test');
  await app.sees(/all \d+ tests pass/, 'exit 0');
  t.equal(await app.quit(), 0);
  t.same([app.text.trim(), world.model.requests], ['', []]);
});

t.test('--demo opens it directly', async (t) => {
  const app = await launch(t, await makeWorld(t, { env: NO_KEY }), { args: ['--demo'] });
  await app.sees('This is a scripted demo', 'Fix the failing test');
  t.equal(await app.quit(), 0);
});

t.test('a broken config gets one line on the main screen, and the prompt is printed', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'model: [unclosed\n' } });
  const app = await launch(t, world, { args: ['-q', 'my prompt'], ready: false, cols: 300 });
  t.equal(await app.exited(), 2);
  t.match(app.text.trim(), /^Not sent:\nmy prompt\nhermes-tui: .*config\.yaml.*$/);
});
