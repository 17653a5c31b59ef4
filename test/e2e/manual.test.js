import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import t from 'tap';
import { GUIDES } from '../../scripts/guides.js';
import { PAGES, withCurrentTables } from '../../scripts/manual.js';
import { sources } from '../support/imports.js';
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
  t.match(await run(world, ['--help']), { code: 0, stdout: /--resume \[session\]/ });
  t.match(await run(world, ['-V']), { code: 0, stdout: /^\d+\.\d+\.\d+\n$/ });
});

t.test('each guide is a page that is installed, named in SEE ALSO, and whole', { skip: withoutMandoc }, async (t) => {
  const { man } = JSON.parse(readFileSync('package.json', 'utf8'));
  t.same(man.filter((page) => page.endsWith('.7')).sort(), GUIDES.map(({ page }) => page).sort());
  const letters = (text) => text.toLowerCase().replace(/[^a-z\d]/g, '');
  for (const { name, body, page } of GUIDES) {
    t.match(readFileSync(PAGES[0], 'utf8').replaceAll('\\-', '-'), `.BR hermes-tui-${name} (7)`);
    const { stdout, stderr } = spawnSync('mandoc', ['-Tutf8', '-Werror', page], { encoding: 'utf8' });
    const shown = stdout.replace(/.\x08/g, '');
    const inCode = [...body.replace(/^```[^]*?^```/gm, '').matchAll(/`([^`\n]+)`/g)].map(([, code]) => code);
    const words = letters(shown);
    t.same([stderr, inCode.filter((code) => !words.includes(letters(code)))], ['', []], name);
  }
});

t.test('the main page names every variable that the code reads', async (t) => {
  const reading =
    /env\)?(?:\.|\[')([A-Z]\w+)|_VARIABLE = '(\w+)'|\{ ([A-Z][^{}]*) \}(?: = (?:process\.)?env|: NodeJS\.ProcessEnv)/g;
  const read = sources.flatMap(({ text }) =>
    [...text.matchAll(reading)].flatMap(
      (found) =>
        found
          .slice(1)
          .join(' ')
          .match(/\b[A-Z][A-Z_]+\b/g) ?? [],
    ),
  );
  const [section] = /^\.SH ENVIRONMENT[^]*?^\.SH/m.exec(readFileSync(PAGES[0], 'utf8'));
  t.ok(read.includes('NO_COLOR') && read.includes('HERMES_YOLO_MODE'));
  t.same(
    [...new Set(read)].filter((name) => !new RegExp(`(\\b|fB)${name}\\b`).test(section)),
    [],
  );
});

t.test("the settings page's examples are valid settings", async (t) => {
  const examples = [...readFileSync(PAGES[1], 'utf8').matchAll(/^\.EX\n([^]*?)^\.EE/gm)].map(([, text]) => text);
  const world = await makeWorld(t, { home: { 'config.yaml': examples.join('').replaceAll('\\-', '-') } });
  t.match(await run(world, ['config', 'show']), { code: 0, stdout: /terraform/, stderr: /^$/ });
  t.match(await run(world, ['mcp', 'list']), { code: 0, stdout: /notes[^]*tracker/ });
});

t.test('a guide, a subcommand and a slash command can each be looked up', { skip: withoutMandoc }, async (t) => {
  const world = await makeWorld(t);
  t.match((await run(world, ['man', 'security'])).stdout.replace(/.\x08/g, ''), /hermes.tui.security[^]*RULES/);
  t.match(await run(world, ['man', 'nothing']), { code: 2, stderr: /no page "nothing".*security/ });
  t.match(await run(world, ['help']), { code: 0, stdout: /--resume \[session\]/ });
  t.match(await run(world, ['help', 'cron', 'add']), { code: 0, stdout: /Usage: hermes-tui cron add/ });
  t.match(await run(world, ['help', '/rollback']), { code: 0, stdout: /\/rollback diff N/ });
  t.match(await run(world, ['help', 'cron', 'nothing']), { code: 2, stderr: /no command "cron nothing"/ });
});
