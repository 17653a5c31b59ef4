import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { call, gate, say } from '../support/model-server.js';
import { DIALOG_HAS_FOCUS, launch } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const lastRequest = (world) => JSON.stringify(world.model.requests.at(-1));

function savedDrafts(world) {
  const folder = join(world.hermesHome, 'tui', 'drafts');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.map((name) => readFileSync(join(folder, name), 'utf8')).join();
}

t.test('files and commands complete, a mention is attached, and a queued message comes back', async (t) => {
  const held = gate();
  const files = { 'src/parser.js': 'PARSER BODY', 'parser.log': 'LOG BODY', '.gitignore': '*.log\n' };
  const world = await makeWorld(t, { files, replies: [say(['Reading', held, '. Done.'])] });
  const app = await launch(t, world);
  app.type('see @parser.log and @prsr');
  await app.sees('› src/parser.js');
  t.notMatch(app.text, /│ {3}parser\.log/);
  t.same(app.cursor, { x: 29, y: 27, visible: true });
  app.press('Tab', 'Enter');
  await app.sees('Reading', '[file: src/parser.js]');
  t.match(lastRequest(world), 'PARSER BODY');
  t.notMatch(lastRequest(world), 'LOG BODY');

  await app.ask('afterwards');
  await app.sees('edit queued');
  app.press('Up');
  await app.hasDraft('afterwards');
  held.open();
  await app.sees('Done.');
  app.press('Ctrl+U');
  app.type('/hel');
  await app.sees('› /help');
  app.press('Enter');
  await app.sees('/quit');
});

t.test('history and a draft outlive SIGKILL; the draft goes to one screen only', async (t) => {
  const world = await makeWorld(t, { replies: ['One.', 'Two.'] });
  const first = await launch(t, world);
  await first.ask('the first message');
  await first.sees('One.');
  first.type('unsent ');
  first.paste('row\n'.repeat(30) + 'last row');
  await until(() => savedDrafts(world).includes('last row'), 'the draft to be saved');

  const beside = await launch(t, world);
  beside.press('Ctrl+R');
  await beside.sees('› the first message');
  t.equal(beside.draft, '');
  process.kill(first.pid, 'SIGKILL');
  await first.exited();

  const next = await launch(t, world);
  await next.hasDraft('unsent [Pasted #1: 31 lines]');
  next.press('Enter');
  await next.sees('Two.');
  t.match(lastRequest(world), String.raw`row\nlast row`);
  t.equal(await next.quit(), 0);
  t.equal(savedDrafts(world), '');
});

t.test('a request that arrives in the editor is announced, waits, and gets none of its keys', async (t) => {
  const held = gate();
  const world = await makeWorld(t, {
    files: { 'edit.sh': 'echo EDITING; read -r line; echo "$(cat "$1") $line" > "$1"' },
    home: { 'config.yaml': 'approvals:\n  timeout: 2\n' },
    env: { EDITOR: 'sh edit.sh' },
    replies: [[say(['Wait', held]), call('terminal', { command: 'touch made' })], 'Denied.', 'Got it.'],
  });
  const app = await launch(t, world, { args: ['-q', 'go'] });
  await app.sees('Wait');
  app.type('draft');
  app.press('Ctrl+G');
  await app.sees('EDITING');
  held.open();
  await app.until(() => app.title.startsWith('approval pending'));
  t.match(app.raw, '\x07\x07');
  // Longer than the request's time-out.
  await sleep(2300);
  app.type('y\r');
  await app.sees('draft y', 'touch made', 'to answer');
  app.press('Tab');
  await app.sees(DIALOG_HAS_FOCUS);
  await app.deny();
  await app.sees('Denied.');
  t.notOk(world.has('made'));

  app.press('Ctrl+U');
  app.type('/prompt hello\r');
  await app.sees(/EDITING[^]*EDITING/);
  app.press('Ctrl+C');
  await app.sees('ended with SIGINT');
  await app.hasDraft('hello');
  app.press('Ctrl+U');
  app.type('/prompt hello\r');
  await app.sees(/(EDITING[^]*){3}/);
  app.type('there\r');
  await app.sees('Got it.');
  t.match(lastRequest(world), 'hello there');
});

t.test('keys come from config.yaml, from the first frame once cached, and a clash is reported', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'keys:\n  composer:\n    submit: F5\n' } });
  const first = await launch(t, world);
  await first.sees('F5 send');
  const second = await launch(t, world);
  t.match(second.raw, 'F5');
  t.notMatch(second.raw, 'Enter');
  writeFileSync(join(world.hermesHome, 'config.yaml'), 'keys:\n  composer:\n    undo: ctrl+a\n');
  const third = await launch(t, world, { cols: 200 });
  await third.sees('both composer.undo and composer.line-start', 'Enter send');
});

t.test("another workspace's draft is kept, however old", async (t) => {
  const old = 'tui/drafts/0123456789abcdef-999999999.json';
  const world = await makeWorld(t, { home: { [old]: '{"version":1,"text":"last year","pastes":{}}' } });
  utimesSync(join(world.hermesHome, old), 1, 1);
  const app = await launch(t, world);
  app.type('today');
  await until(() => savedDrafts(world).includes('today'));
  t.match(savedDrafts(world), 'last year');
});
