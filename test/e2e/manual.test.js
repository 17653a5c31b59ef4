import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import t from 'tap';
import { PAGES, withCurrentTables } from '../../scripts/manual.js';
import { run } from '../support/program.js';
import { makeWorld } from '../support/world.js';

const withoutMandoc = spawnSync('mandoc', ['-Tlint', '/dev/null']).error && !process.env.CI && 'needs mandoc';

t.test('the tables are those of the code; `npm run manual` renews them', async (t) => {
  for (const path of PAGES) {
    const page = readFileSync(path, 'utf8');
    t.match(page, /^\.\\" table /m);
    t.equal(page, withCurrentTables(page));
  }
});

t.test('the pages pass mandoc', { skip: withoutMandoc }, async (t) => {
  const { status, stdout } = spawnSync('mandoc', ['-Tlint', ...PAGES], { encoding: 'utf8' });
  // Which other pages are installed, and what day the clock says, are facts of the machine.
  const findings = stdout
    .split('\n')
    .filter((line) => line && !/referenced manual not found|date in the future/.test(line));
  t.same(findings, []);
  t.ok(status <= 2);
});

t.test('hermes-tui man shows the page', { skip: withoutMandoc }, async (t) => {
  const { code, stdout } = await run(await makeWorld(t), ['man']);
  t.equal(code, 0);
  t.match(stdout.replace(/.\x08/g, ''), /SYNOPSIS[^]*--demo[^]*APPROVALS[^]*EXIT STATUS/);
});

t.test('--help and --version succeed', async (t) => {
  const world = await makeWorld(t);
  t.match(await run(world, ['--help']), { code: 0, stdout: /--resume <session>/ });
  t.match(await run(world, ['-V']), { code: 0, stdout: /^\d+\.\d+\.\d+\n$/ });
});
