// What smart mode does unasked, /undo can take back. All else asks, or fails.
import { execFileSync } from 'node:child_process';
import { linkSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { onLinux } from '../support/sandbox.js';
import { openShell } from '../support/shell-session.js';

const smart = (more = '') => ({ 'config.yaml': `approvals: {mode: smart}\n${more}` });

/** Resolves with why the call asked. It is denied. */
async function reasonToAsk({ world, session }, name, input) {
  world.model.add(call(name, input), 'Done.');
  const turn = session.turn('go');
  const request = await session.answer('deny');
  await turn;
  return JSON.stringify(request);
}

t.test('ignored files come back, and one too large to hold is read-only', onLinux, async (t) => {
  const files = {
    '.gitignore': '*.local.md\ndata\n',
    'notes.local.md': 'old',
    'data/results.csv': 'old',
    'big.csv': `old\n${'x'.repeat(11_000_000)}`,
  };
  const prepare = ({ project, env }) => execFileSync('git', ['init', '-q'], { cwd: project, env });
  const { world, session, sh, use } = await openShell(t, { home: smart(), files, prepare });
  const state = () => ['notes.local.md', 'data/results.csv', 'big.csv'].map((name) => world.read(name).slice(0, 3));
  await use('patch', { path: 'notes.local.md', old_string: 'old', new_string: 'new' });
  await sh('sed -i s/old/new/ data/results.csv');
  for (const command of ['sed -i s/old/new/ big.csv', 'echo new > big.csv', 'rm big.csv'])
    t.match(await sh(command), { isError: true, text: /No checkpoint holds big\.csv.*leave_sandbox/ }, command);
  t.same(state(), ['new', 'new', 'old']);
  await session.command('/undo 5 --yes');
  t.same(state(), ['old', 'old', 'old']);
  t.match(await run(world, ['approvals', 'test', 'rm big.csv']), { code: 0, stdout: /No checkpoint holds big\.csv/ });
});

t.test('what an allowed command wrote through a hard link goes back under every name', onLinux, async (t) => {
  const links = { twin: 'one', shared: '../outside', parted: '../kept' };
  const files = { one: 'old', '../outside': 'old', '../kept': 'old' };
  files['write.sh'] = 'printf new > one; printf new > shared; sed -i s/old/new/ parted';
  const prepare = ({ project }) => {
    for (const [name, other] of Object.entries(links)) linkSync(join(project, other), join(project, name));
  };
  const { world, session, sh } = await openShell(t, {
    home: { 'config.yaml': 'approvals: {allow: [sh write.sh]}' },
    files,
    prepare,
  });
  const state = () => Object.entries(links).flat().map(world.read).join(' ');
  await sh('sh write.sh');
  t.equal(state(), 'new new new new new old');
  t.match(await session.command('/undo --yes'), /Restored 4 files; \/redo reverses that\.$/);
  t.equal(state(), 'old old old old old old');
  t.equal(statSync(join(world.project, 'twin')).nlink, 2);
  await session.command('/redo --yes');
  t.same(['one', 'twin', 'shared', 'parted', '../kept'].map(world.read), ['new', 'new', 'new', 'new', 'old']);
});

t.test('a turn can build its own large file again', onLinux, async (t) => {
  const { world, session } = await openShell(t, { home: smart() });
  const build = () => call('terminal', { command: 'head -c 11000000 /dev/zero > app' });
  world.model.add(build(), build(), 'Done.');
  await session.turn('go');
  t.match(session.payloads('tool.complete'), [{ state: 'succeeded' }, { state: 'succeeded', sandboxed: true }]);
});

t.test('over max_files a command asks, and an edit is still kept', onLinux, async (t) => {
  const files = { 'thesis.md': 'old', a: '', b: '' };
  const shell = await openShell(t, { home: smart('checkpoints: {max_files: 2}'), files });
  const { world, session, use } = shell;
  t.match(await reasonToAsk(shell, 'terminal', { command: 'echo new > thesis.md' }), /could not take.*max_files/);
  t.match(await run(world, ['approvals', 'test', 'echo new > thesis.md']), { code: 2, stdout: /max_files/ });
  t.match(await use('patch', { path: 'thesis.md', old_string: 'old', new_string: 'new' }), { isError: false });
  await session.command('/undo --yes');
  t.equal(world.read('thesis.md'), 'old');
});

for (const [name, home] of Object.entries({
  'switched off': smart('checkpoints: {enabled: false}'),
  'that cannot be written': { ...smart(), 'tui/checkpoints': 'in the way' },
})) {
  t.test(`with checkpoints ${name}, an edit asks, and so does forgetting`, async (t) => {
    const shell = await openShell(t, { home: { ...home, 'memories/USER.md': 'Never push to main' } });
    const memory = (operation) => ({ target: 'user', operations: [operation] });
    t.match(await reasonToAsk(shell, 'write_file', { path: 'a', content: 'x' }), '/undo could not take this back');
    t.match(await reasonToAsk(shell, 'memory', memory({ action: 'remove', old_text: 'Never' })), '/undo could not');
    await shell.use('memory', memory({ action: 'add', content: 'Likes tea' }));
    t.equal(readFileSync(join(shell.world.hermesHome, 'memories/USER.md'), 'utf8'), 'Never push to main\n§\nLikes tea');
  });
}

t.test('empty folders are as they were after an undo', onLinux, async (t) => {
  const prepare = ({ project }) => execFileSync('mkdir', ['-p', 'uploads/new', 'logs', 'notes'], { cwd: project });
  const { world, session, sh, use } = await openShell(t, { home: smart(), prepare });
  await sh('rmdir -p uploads/new && mkdir made brief && touch logs/a made/b');
  await sh('rmdir brief');
  await use('write_file', { path: 'notes/deep/c', content: 'x' });
  t.match(await session.command('/undo 3 --yes'), /Empty folders are back: uploads\/new\./);
  const found = execFileSync('find', ['.'], { cwd: world.project, encoding: 'utf8' });
  t.same(found.trim().split('\n').sort(), ['.', './logs', './notes', './uploads', './uploads/new']);
});
