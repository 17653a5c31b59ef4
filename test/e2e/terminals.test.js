import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call, gate, hold, say } from '../support/model-server.js';
import { DIALOG_HAS_FOCUS, launch } from '../support/terminal.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const touch = call('terminal', { command: 'touch made' });

t.test('/skin repaints at once, and the next run starts with it', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': '# mine\n' }, env: { COLORTERM: 'truecolor' } });
  const app = await launch(t, world);
  await app.ask('/skin');
  await app.sees('Theme', 'nothing dimmed');
  app.type('high');
  app.press('Enter');
  await app.until(() => app.emulator.buffer.active.getLine(5).getCell(5).isBgRGB());
  t.equal(await app.quit(), 0);
  t.equal(readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8'), '# mine\ndisplay:\n  skin: high-contrast\n');
  const again = await launch(t, world);
  t.match(again.raw.split('\x1b[?2026l')[0], '48;2;0;0;0');
});

t.test('an unfocused ASCII terminal without colour is rung, and shows the dialog', async (t) => {
  const away = gate();
  const world = await makeWorld(t, { replies: [[say(['你好', away]), touch], 'Done.'] });
  const app = await launch(t, world, {
    args: ['-q', 'go'],
    env: { LANG: 'C', NO_COLOR: '1', TERM_PROGRAM: 'WezTerm' },
  });
  t.ok(app.emulator.modes.sendFocusMode);
  app.type('x\x1b[O');
  await app.sees('> x');
  away.open();
  await app.until(() => app.raw.includes('\x07\x1b]9;hermes-tui: An approval waits in project\x07'));
  app.type('\x1b[I\x7f');
  await app.sees(DIALOG_HAS_FOCUS, '+- Run this command?', '????');
  await app.approve('touch made');
  await app.sees('Done.');
  t.notMatch(app.raw, /[^\x00-\x7f]|\x1b\[0(;\d)*;\d\d/);
});

t.test('a dumb terminal gets the whole program line by line', async (t) => {
  const replies = [touch, 'Made it.', [say('Working\n'), hold()]];
  const world = await makeWorld(t, { replies, env: { TERM: 'dumb', ANTHROPIC_API_KEY: undefined } });
  const app = await launch(t, world, { ready: false, rows: 200 });
  const enter = async (line, ...wanted) => {
    app.type(`${line}\r`);
    await app.sees(...wanted);
  };
  await app.sees('unseen');
  await enter(DUMMY_KEY, 'Received.');
  await enter('make itt\x7f', '> make it\n', '  touch made', 'y to allow');
  // An answer counts only once the keyboard has rested.
  await new Promise((resolve) => setTimeout(resolve, 600));
  await enter('y', 'Tool terminal, succeeded: touch made', 'Hermes: Made it.\nReady.');
  t.ok(world.has('made'));
  await enter('/nonsense', 'Error: ');
  await enter('/help', 'Ctrl+D quits');
  await enter('/sessions', /\/resume \S+: .*current/);
  await enter('!echo $((6 * 7))', '\n  42');
  await enter('more', 'Hermes: Working');
  app.press('Ctrl+C');
  await app.sees(/Working[^]*Ready\./);
  t.equal(await app.quit(), 0);
  t.notMatch(app.raw, '\x1b');
  t.notMatch(app.raw, DUMMY_KEY);
});

t.test('--plain and attach --plain never move the cursor, and give the terminal back', async (t) => {
  const world = await makeWorld(t, { replies: ['Hello.'] });
  const app = await launch(t, world, { args: ['--plain', '-q', 'hi'], ready: false });
  await app.sees('You: hi\nHermes: Hello.\nReady.');
  const other = await launch(t, world, { args: ['attach', '--plain'], ready: false });
  await other.sees('You: hi\nHermes: Hello.');
  for (const one of [other, app]) {
    t.equal(await one.quit(), 0);
    t.same(one.raw.match(/\x1b.{7}/g), ['\x1b[?2004h', '\x1b[?1004h', '\x1b[?1004l', '\x1b[?2004l']);
  }
});
