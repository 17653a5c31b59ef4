import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { launch, QUESTION_HAS_FOCUS } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const run = (command) => call('terminal', { command });

t.test('Shift+Tab reaches plan mode before the message does, and a question can be answered', async (t) => {
  const world = await makeWorld(t, { replies: [run('touch A'), 'Done.'] });
  const app = await launch(t, world);
  app.type('\x1b[Z\x1b[Zgo\r');
  await app.sees('touch A · blocked', 'Done.');
  t.match(app.statusBar, 'plan');
  await app.idle();
  await app.ask('/approvals off');
  await app.sees(QUESTION_HAS_FOCUS);
  app.press('y');
  await app.sees('Saved off');
  await app.until(() => app.statusBar.includes('config.yaml'));
});

t.test('!command shows its whole output and asks no model', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'approvals:\n  deny: ["touch *"]\n' } });
  const app = await launch(t, world);
  app.type('!seq 100 115');
  await app.sees('Shell');
  app.press('Enter');
  await app.sees('$ seq 100 115', '│   100', '│   115');
  await app.idle();
  app.type('!touch A\r');
  await app.sees('blocked');
  await app.hasDraft('!touch A');
  t.same([world.has('A'), world.model.requests.length], [false, 0]);
});

t.test("a project's rules apply once the folder is trusted", async (t) => {
  const files = { '.hermes/config.yaml': 'approvals: {allow: ["touch *"]}' };
  const world = await makeWorld(t, { files, replies: [run('touch A'), 'Done.'] });
  const app = await launch(t, world);
  await app.sees('Trust this folder?', 'touch *', QUESTION_HAS_FOCUS);
  app.press('y');
  await app.until(() => existsSync(join(world.hermesHome, 'tui/trust.json')));
  await app.ask('go');
  await app.sees('Done.');
  t.ok(world.has('A'));
});
