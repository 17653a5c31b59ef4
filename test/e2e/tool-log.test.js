import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const RED = 1;

function colourOf(app, words) {
  const y = app.lines.findLastIndex((line) => line.includes(words));
  return app.emulator.buffer.active.getLine(y).getCell(app.lines[y].indexOf(words)).getFgColor();
}

t.test("a running command is followed, searched and copied, with keys of the user's own", async (t) => {
  const files = { build: "seq 2000; until [ -e go ]; do sleep 0.05; done; printf '\\033[31mbroke\\033[0m\\n'; exit 1" };
  const replies = [call('terminal', { command: 'sh build' }), call('read_file', { path: 'build' }), 'Done.'];
  const home = { 'config.yaml': 'keys:\n  tools:\n    next-failure: x\n    copy-result: p\n' };
  const world = await makeWorld(t, { files, replies, home });
  const app = await launch(t, world, { args: ['--yolo', '-q', 'go'], cols: 120, rows: 24 });
  await app.sees('│ 2000');
  app.press('Ctrl+T');
  await app.sees('f filter');
  app.press('Enter');
  await app.sees('following', 'p copy');
  writeFileSync(join(world.project, 'go'), '');
  await app.sees('terminal · exit 1', 'broke');
  t.equal(colourOf(app, 'broke'), RED);
  app.press('q');
  await app.sees('read build', 'x failure');
  app.press('Down');
  await app.sees('read_file · 1 line');
  app.type('x/1234');
  await app.sees('1235', 'match 1/1');
  app.press('Enter');
  await app.sees('n next');
  app.press('p');
  await app.sees('Sent the output');
  t.match(atob(/\]52;c;([\w+/=]+)/.exec(app.raw)[1]), /^1\n2\n[^]*\n2000\nbroke/);
});
