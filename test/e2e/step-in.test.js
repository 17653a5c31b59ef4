import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const SECRET = 'dummy-hunter2';
const LOGIN = `exec </dev/tty; stty -echo; printf 'Password: ' >/dev/tty; read -r word; stty echo; echo "got \${#word}"\n`;
const YOLO = { args: ['--yolo', '-q', 'go'], cols: 80, rows: 24 };

async function askedForPassword(t) {
  const replies = [call('terminal', { command: 'sh login' }), 'Done.'];
  const world = await makeWorld(t, { files: { login: LOGIN }, replies });
  const app = await launch(t, world, YOLO);
  await app.sees('sh login · wants input', 'Ctrl+O');
  app.press('Ctrl+O');
  await app.sees('Typing into  sh login', 'Password:');
  return { world, app };
}

function everyFile(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath ?? file.path, file.name), 'utf8'));
}

t.test('a password reaches its command and nothing else', async (t) => {
  const { world, app } = await askedForPassword(t);
  app.type(`${SECRET}x\x7f\r`);
  await app.sees('Done.');
  app.press('Ctrl+T');
  await app.sees(`got ${SECRET.length}`);
  app.press('Ctrl+T');
  t.equal(await app.quit(), 0);
  const seen = [app.raw, JSON.stringify(world.model.requests), ...everyFile(world.root)];
  t.notMatch(seen.join(), 'hunter');
});

t.test('Ctrl+C ends the command, and the composer works again', async (t) => {
  const { app } = await askedForPassword(t);
  app.type('dummy\x03');
  await app.sees('Done.');
  app.type('hello');
  await app.hasDraft('hello');
});

t.test('a background process is listed, takes keys, and ends on /stop', async (t) => {
  const replies = [call('terminal', { command: 'sed s/^/heard-/', background: true }), 'Started.'];
  const app = await launch(t, await makeWorld(t, { replies }), YOLO);
  await app.sees('Started.', '● 1 bg');
  app.resize(100, 24);
  await app.sees('Background');
  app.type('\x0fping\r');
  await app.sees('Typing into', 'heard-ping');
  app.press('Ctrl+O');
  await app.ask('/stop');
  await app.sees('Stopped 1 background process.', /sed.* stopped/);
});
