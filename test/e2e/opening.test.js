// What is done before the session is open: ahead of the engine's start, and while only a long session's end shows.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { sessionFiles } from '../support/program.js';
import { launch, openTerminal } from '../support/terminal.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld, PROGRAM } from '../support/world.js';

const HOLDER = new URL('../support/held-snapshot.js', import.meta.url);

/** The keys wait in a raw terminal, so that the screen reads them before it starts the engine. */
async function typedAhead(t, world, keys, args = []) {
  const script = 'stty raw -echo; echo waiting; dd bs=1 count=1 >/dev/null 2>&1; stty opost; exec "$@"';
  const app = openTerminal(t, world, ['/bin/sh', '-c', script, 'sh', process.execPath, PROGRAM, ...args]);
  await app.sees('waiting');
  app.type(`.${keys}`);
  return app;
}

t.test('keys that come before the engine starts', async (t) => {
  const world = await makeWorld(t, { replies: ['First.', 'Second.'], env: { EDITOR: 'echo edited >>' } });
  const sending = await typedAhead(t, world, 'a \x1b[200~paste\x1b[201~\r\x01next', ['-q', 'go']);
  await sending.sees(/› go[^]*First\.[^]*› a paste[^]*Second\./);
  t.equal(sending.draft, 'next');
  sending.press('Ctrl+U');
  t.equal(await sending.quit(), 0);

  const editing = await typedAhead(t, world, 'gone\x03kept\x07');
  await editing.hasDraft('kept\nedited');
  await editing.ready();
  process.kill(editing.pid, 'SIGTERM');
  t.equal(await editing.exited(), 143);
  t.match(editing.text, 'Not sent:\nkept\nedited');

  t.equal(await (await typedAhead(t, world, '\x04')).exited(), 0);
});

t.test('the end of a long session can be used while the rest is on its way', async (t) => {
  const rows = (name) => Array.from({ length: 60 }, (_, n) => `${name} ${n}`).join('\n');
  const world = await makeWorld(t, {
    replies: ['The needle.', 'x '.repeat(300_000), rows('older'), rows('newer'), 'Heard.'],
    home: { 'config.yaml': 'compression:\n  enabled: false\n' },
  });
  const session = await openSession(t, world);
  for (const text of ['one', 'two', 'three', 'four']) await session.turn(text);
  await session.engine.stop('SIGTERM');

  let runs = 0;
  async function resume() {
    const gate = join(world.root, `gate-${++runs}`);
    const env = { NODE_OPTIONS: `--import=${HOLDER}`, SNAPSHOT_GATE: gate };
    const app = await launch(t, world, { args: ['-c'], ready: false, env });
    await app.sees('newer 59', 'starting…');
    return { app, open: () => (writeFileSync(gate, ''), app.ready()) };
  }

  await t.test('a scrolled view stays, as does the draft', async (t) => {
    const { app, open } = await resume();
    app.press('PgUp', 'PgUp', 'PgUp', 'h', 'i');
    await app.hasDraft('hi');
    const view = app.lines.slice(1, 25);
    t.match(view.join(), 'older');
    await open();
    t.same([app.lines.slice(1, 25), app.draft], [view, 'hi']);
    app.press('Ctrl+U');
    t.equal(await app.quit(), 0);
  });

  await t.test('a search goes on into what arrives', async (t) => {
    const { app, open } = await resume();
    app.type('/copy 1\r');
    await app.sees('still opening');
    app.press('Ctrl+U', 'Ctrl+S');
    app.type('needle');
    await app.sees('needle');
    await open();
    await app.sees('The needle.');
    app.press('Esc');
    await app.seesNo('Esc close');
    t.equal(await app.quit(), 0);
  });

  await t.test('quitting leaves no engine, and the session whole', async (t) => {
    const before = readFileSync(sessionFiles(world)[0], 'utf8');
    const { app } = await resume();
    const engine = app.enginePid;
    t.equal(await app.quit(), 0);
    await until(() => !isAlive(engine), 'the engine to end');
    t.equal(readFileSync(sessionFiles(world)[0], 'utf8'), before);
  });

  await t.test('a message waits for the session', async (t) => {
    const { app, open } = await resume();
    await app.ask('five');
    await app.sees('sending');
    await open();
    await app.sees(/newer 59[^]*› five[^]*Heard\./);
    t.match(JSON.stringify(world.model.requests.at(-1).messages[1]), 'The needle.');
  });
});
