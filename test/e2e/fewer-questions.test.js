import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { run as runProgram } from '../support/program.js';
import { onLinux } from '../support/sandbox.js';
import { scratch } from '../support/scratch.js';
import { DIALOG_HAS_FOCUS, launch } from '../support/terminal.js';
import { makeWorld } from '../support/world.js';

const run = (command) => call('terminal', { command });
const read = (path) => call('read_file', { path });
const GO = { args: ['-q', 'go'], cols: 80, rows: 24 };

async function choose(app, key, request, ...shown) {
  await app.sees(request, DIALOG_HAS_FOCUS);
  app.press(key);
  await app.sees(...shown);
}

t.test('a rule can be edited, and one that would not allow the call is not saved', async (t) => {
  const world = await makeWorld(t, { replies: [run('touch a1'), run('touch a2'), run('touch b'), 'Done.'] });
  const app = await launch(t, world, GO);
  const rewrite = async (rule) => {
    await choose(app, 's', '$ touch a1', '+ exact(touch a1)');
    app.press('e');
    await app.sees('Edit the rule');
    app.press('Ctrl+U');
    app.type(`${rule}\r`);
  };
  await rewrite('touch b*');
  await app.sees('Nothing was saved: touch b* would not allow this call.');
  t.notOk(world.has('a1'));
  await rewrite('touch a*');
  await app.deny('$ touch b');
  await app.sees('Done.');
  t.same(['a1', 'a2', 'b'].map(world.has), [true, true, false]);
});

t.test('smart mode is offered once, and the call then runs in the sandbox', onLinux, async (t) => {
  const world = await makeWorld(t, { replies: [run('rm -r old'), run('touch a'), run('touch b'), 'Done.'] });
  const app = await launch(t, world, GO);
  await app.sees('$ rm -r old', DIALOG_HAS_FOCUS);
  t.notMatch(app.lines.join('\n'), 'smart mode');
  await app.deny('$ rm -r old');
  await choose(app, 'm', 'ask less: smart mode', 'Switch to smart mode?');
  app.press('Enter');
  await app.sees('Done.', /touch a.*sandboxed/);
  t.same(['a', 'b'].map(world.has), [true, true]);
  t.match(readFileSync(join(world.hermesHome, 'config.yaml'), 'utf8'), 'mode: smart');

  const declining = await makeWorld(t, { replies: [run('touch a'), run('touch b')] });
  const other = await launch(t, declining, GO);
  await other.approve('ask less: smart mode');
  await other.sees('$ touch b', DIALOG_HAS_FOCUS);
  t.notMatch(other.lines.join('\n'), 'smart mode');
});

t.test('with a time-out of 0 a request waits, and a read can be granted for its folder', async (t) => {
  const world = await makeWorld(t, { home: { 'config.yaml': 'approvals:\n  timeout: 0\n' } });
  world.model.add(read('/etc/passwd'), read('/etc/group'), 'Done.');
  const app = await launch(t, world, GO);
  await choose(app, 's', 'Read this path?', /\+ read\(.*\/etc\/passwd\)/, 'whole folder');
  t.notMatch(app.lines.join('\n'), ' left');
  app.press('Right');
  await app.sees(/\+ read\(.*\/etc\/\*\*\)/);
  app.press('Enter');
  await app.sees('Done.');
});

t.test('--add-dir and /add-dir widen the workspace', async (t) => {
  const [one, two] = [scratch(t, { a: 'first' }), scratch(t, { b: 'second' })];
  const world = await makeWorld(t, { replies: [read(join(one, 'a')), 'One.', run(`cat ${two}/b`), 'Two.'] });
  const app = await launch(t, world, { args: ['--add-dir', one, '-q', 'go'] });
  await app.sees('One.');
  await app.ask('/add-dir nowhere');
  await app.sees('There is no folder');
  app.press('Ctrl+U');
  await app.ask(`/add-dir ${two}`);
  await app.sees('to the workspace, for this session');
  await app.ask('again');
  await app.sees('Two.');
  t.match(world.model.results(), [{ text: 'second' }]);
});

t.test('approvals test --batch judges a line at a time, runs nothing and saves nothing', async (t) => {
  const world = await makeWorld(t);
  const commands = ['ls', 'npx jest a', 'npx jest b', 'reboot'];
  const input = `\ufeff${commands.map((command) => JSON.stringify({ command })).join('\r\n')}\n\n`;
  const batch = async (text, ...flags) => {
    const { stdout, code } = await runProgram(world, ['approvals', 'test', '--batch', ...flags], { stdin: text });
    return [...stdout.trim().split('\n').map(JSON.parse), code];
  };
  const verdicts = (...decisions) => [...decisions.map((decision) => ({ decision, sandboxed: false, reason: /./ })), 0];
  t.match(await batch(input, '--remember'), verdicts('allow', 'ask', 'allow', 'deny'));
  t.match(await batch(input), verdicts('allow', 'ask', 'ask', 'deny'));
  t.match(await batch('ls\n{"command": "ls"}'), [{ error: /Line 1/ }, { decision: 'allow' }, 1]);
});
