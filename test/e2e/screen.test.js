import t from 'tap';
import { call, gate, say } from '../support/model-server.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const GO = { args: ['-q', 'go'] };
const numbered = (from, count) => Array.from({ length: count }, (_, n) => `row ${from + n}\n`);

t.test('a stream never clears the screen, rewrites only what changed, and leaves a scrolled view alone', async (t) => {
  const halfway = gate();
  const world = await makeWorld(t, { replies: [say([...numbered(0, 1000), halfway, ...numbered(1000, 1000)])] });
  const app = await launch(t, world, { ...GO, cols: 120, rows: 40 });
  await app.sees('row 999');
  app.press('PgUp');
  await app.sees('Ctrl+End latest');
  const [view, written] = [app.lines.slice(0, 36), app.raw.length];
  halfway.open();
  await app.idle();
  t.same(app.lines.slice(0, 36), view);
  const rowsTouched = [...app.raw.slice(written).matchAll(/\x1b\[(\d+);\d+H/g)].map(([, row]) => Number(row));
  t.ok(Math.min(...rowsTouched) > 36, 'no row of the panes was written');
  app.press('Ctrl+End');
  await app.sees('row 1999');
  const frames = app.raw.slice(app.raw.indexOf('\x1b[?2026h'));
  t.notMatch(frames, /\x1b\[\d?J/);
  t.equal(frames.replace(/\x1b\[\?2026h[^]*?(\x1b\[\?2026l|$)/g, ''), '', 'all output is inside synchronised frames');
});

t.test('model and tool text is only ever text', async (t) => {
  const text = ['{bold}tag{/bold} \x1b[2', 'Jone \x1b]0;pw', 'ned\x07two \x9b31mthree \x1b]52;c;eA==\x1b', '\\four'];
  const command = String.raw`printf 'a\033[?1049l\033]0;%s\007b\n' "$(echo pw)ned"`;
  const world = await makeWorld(t, { replies: [[say(text), call('terminal', { command })], 'Done.'] });
  const app = await launch(t, world, { args: ['--yolo', ...GO.args] });
  await app.sees('Done.', '{bold}tag{/bold} one two three four');
  app.press('Ctrl+T');
  await app.sees('│ ab');
  t.notMatch(app.raw, /pwned|\x9b|\x1b\]52|\x1b\[\?1049l|\x1b\[2J/);
});

t.test('borders stay straight around wide text, through resizes and Ctrl+L', async (t) => {
  const world = await makeWorld(t, { replies: [`${'你好，世界 😀 ✅ 👨‍👩‍👧 e\u0301 한글 '.repeat(8)}End.`] });
  const app = await launch(t, world, GO);
  await app.sees('End.');
  for (const [cols, rows] of [
    [80, 24],
    [41, 12],
    [131, 35],
  ]) {
    app.resize(cols, rows);
    const cell = (x, y) => app.emulator.buffer.active.getLine(y).getCell(x).getChars();
    const rightEdge = () => Array.from({ length: rows - 1 }, (_, y) => cell(cols - 1, y)).join('');
    await app.until(() => rightEdge() === `╮${'│'.repeat(rows - 6)}╯╮│╯`, 'a straight right edge');
    t.match(app.text, 'End.');
    t.equal(app.text.includes('Tools'), cols >= 100);
  }
  await app.idle();
  const intact = app.text;
  await new Promise((resolve) => app.emulator.write('\x1b[3;3Hdebris', resolve));
  app.press('Ctrl+L');
  await app.seesNo('debris');
  t.equal(app.text, intact);
  app.emulator.resize(20, 35);
  app.emulator.resize(131, 35);
  process.kill(app.pid, 'SIGWINCH');
  await app.until(() => app.text === intact, 'a repaint after the window shrank and grew back');
});

t.test('NO_COLOR leaves only weight and shade', async (t) => {
  const world = await makeWorld(t, { replies: [call('write_file', { path: 'a', content: 'new\n' })] });
  const app = await launch(t, world, { ...GO, env: { NO_COLOR: '1' } });
  await app.sees('+ new', 'y allow');
  const codes = [...app.raw.matchAll(/\x1b\[([\d;]*)m/g)].flatMap(([, list]) => list.split(';').map(Number));
  t.equal(Math.max(...codes), 7);
});
