// Run by scripts/try-install.sh, against the program that it installed. Each step needs another part of the package.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { call } from '../support/model-server.js';
import { openTerminal } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const program = process.env.INSTALLED_PROGRAM;

await test('the installed program does its main job, and has its manual', async (context) => {
  const t = { teardown: (action) => context.after(action), fail: assert.fail };
  const world = await makeWorld(t, {
    files: { 'notes.txt': 'a needle\n' },
    home: {
      'config.yaml': 'display: {skin: dark}',
      'tui/plugins/hello.mjs': "export default ({ command }) => command({ name: 'hello', run: () => 'Plugged in.' });",
    },
    replies: [
      call('search_files', { pattern: 'needle' }),
      call('terminal', { command: 'test -t 1 && touch made' }),
      'All done.',
    ],
  });
  const app = openTerminal(t, world, [program]);
  await app.ready();
  await app.ask('go');
  await app.approve('touch made');
  await app.sees('All done.');
  await app.idle();
  await app.ask('/hello');
  await app.sees('Plugged in.');
  assert.equal(await app.quit(), 0);
  assert.ok(world.has('made'));
  assert.match(JSON.stringify(world.model.requests[1].messages.at(-1)), /notes\.txt/);

  const licences = readFileSync(join(realpathSync(program), '../../dist/LICENSES.txt'), 'utf8');
  assert.match(licences, /^neo-blessed \d/m);

  const page = execFileSync(program, ['man'], { env: world.env, encoding: 'utf8' });
  assert.match(page.replace(/.\x08/g, ''), /SYNOPSIS/);
  const isGlobal = !program.includes('node_modules');
  if (isGlobal) assert.ok(existsSync(join(dirname(program), '../share/man/man1/hermes-tui.1')));
  if (isGlobal) assert.ok(existsSync(join(dirname(program), '../share/man/man7/hermes-tui-security.7')));
});
