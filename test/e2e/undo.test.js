import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call, gate } from '../support/model-server.js';
import { writeFiles } from '../support/scratch.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const shell = (command) => call('terminal', { command });
const write = (path, content) => call('write_file', { path, content });
const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\n';

/** Each of `turns` is the calls of one turn, and all of them are played. */
async function play(t, turns, { prepare, ...options } = {}) {
  const world = await makeWorld(t, { replies: turns.flatMap((calls) => [calls, 'Done.']), ...options });
  prepare?.(world);
  const session = await openSession(t, world, { yolo: true });
  for (const index of turns.keys()) await session.turn(`turn ${index + 1}`);
  return { world, session };
}

/** Runs a command that asks. `meanwhile` happens while the question is up. */
async function confirming(session, command, answer, meanwhile) {
  const output = session.command(command);
  const question = await session.next('clarify.request');
  meanwhile?.();
  const { prompt_id, execution_generation } = question;
  await session.request('clarify.respond', { prompt_id, execution_generation, answer });
  return { ...question, output: await output };
}

const sh = (world, script) => execFileSync('sh', ['-ec', script], { cwd: world.project, env: world.env }).toString();
const COMMIT = 'git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm first';

t.test('/undo shows the change, takes back the turn, keeps later edits, and can be reversed', async (t) => {
  const turns = [shell('touch first'), [shell('sed -i.bak s/one/ONE/ a'), write('sub/new', 'made\n')]];
  const { world, session } = await play(t, turns, { files: { a: LINES } });
  writeFiles(world.project, { a: world.read('a').replace('six', 'by hand'), mine: 'x' });

  const declined = await confirming(session, '/undo', 'no');
  t.match(declined, { question: /1 turn, from "turn 2"\? 3 files/, diff: /-ONE\n\+one[^]*-made/, output: /Nothing/ });
  const raced = await confirming(session, '/undo', 'yes', () => writeFiles(world.project, { 'a.bak': 'racing' }));
  t.match(raced.output, /a\.bak changed meanwhile, so nothing was done/);
  t.ok(world.has('sub/new'));
  t.same(session.payloads('message.discard'), []);

  t.match((await confirming(session, '/undo', 'yes')).output, /Restored 2 files[^]*conflict\): a\.bak/);
  t.equal(world.read('a'), LINES.replace('six', 'by hand'));
  t.same(['sub', 'mine', 'first'].map(world.has), [false, true, true]);
  t.match(await session.next('prompt.returned'), { inputs: [{ text: 'turn 2' }] });
  t.ok((await session.next('message.discard')).ids.includes(session.payloads('message.start')[1].id));

  await session.engine.stop('SIGKILL');
  const resumed = await openSession(t, world, { resume: { session_id: session.snapshot.session_id } });
  t.same(
    resumed.snapshot.messages.filter(({ role }) => role === 'user').map(({ text }) => text),
    ['turn 1'],
  );
  t.same(resumed.snapshot.unsent, [], 'an undone message returns to the composer once');
  t.match(await resumed.command('/rollback'), /1 .*before "\/undo 1"\n.*2 .*"turn 2"\n.*3 .*"turn 1"/);
  await resumed.command('/rollback 1 --yes');
  t.match([world.read('a'), world.read('sub/new')], [/ONE[^]*by hand/, 'made\n']);
  await t.rejects(resumed.command('/undo 2'), /only 1 turn/);
  await t.rejects(resumed.command('/undo x'), /not a whole number/);
});

t.test('/rollback goes back by file, around edits by hand, or exactly', async (t) => {
  const turns = [shell('echo 1 > a; echo 1 > "b c"'), shell('echo 2 > a')];
  const { world, session } = await play(t, turns, { files: { a: '0\n', 'b c': '0\n' } });
  writeFiles(world.project, { mine: 'x' });
  t.match(await session.request('slash.exec', { command: '/rollback diff 1' }), { format: 'diff', output: /-1\n\+2/ });
  t.match(await session.command('/diff session --stat'), /^a +\+1 -1\nb c +\+1 -1\nmine +\+1 -0\n3 files/);
  t.notMatch(await session.command('/diff session a'), /mine/);
  await t.rejects(session.command('/diff'), /not in a git repository/);
  await t.rejects(session.command('/rollback 1 ../x'), /outside the workspace/);
  for (const line of ['/diff session typo', '/rollback diff 1 typo', '/rollback 1 typo --yes'])
    await t.rejects(session.command(line), /no file or folder "typo"/, line);
  await t.rejects(session.command('/rollback 9'), /no checkpoint 9/);

  t.notMatch(await session.command('/rollback 2 "b c" --yes'), /last turn/);
  t.same(['a', 'b c'].map(world.read), ['2\n', '0\n']);
  t.match(await session.command('/rollback 3 --yes'), /Took back the last turn/);
  t.same(['a', 'b c', 'mine'].map(world.read), ['0\n', '0\n', 'x']);
  await session.command('/rollback 4 --all --yes');
  t.notOk(world.has('mine'));
});

for (const how of ['killed', 'interrupted']) {
  t.test(`a turn that was ${how} can be undone`, async (t) => {
    const world = await makeWorld(t, { replies: [shell('touch made; sleep 60')] });
    let session = await openSession(t, world, { yolo: true });
    await session.submit('go');
    await until(() => world.has('made'), 'the file');
    if (how === 'killed') {
      await session.engine.stop('SIGKILL');
      session = await openSession(t, world, { resume: { session_id: session.snapshot.session_id } });
    } else {
      await session.request('session.interrupt', { execution_generation: 1 });
      await session.next('message.complete');
    }
    if (how === 'killed')
      t.match((await confirming(session, '/undo', 'no')).question, /somebody else may have.*: made\.\nWith --all/);
    t.match(await session.command(how === 'killed' ? '/undo --all --yes' : '/undo --yes'), /Restored 1/);
    t.notOk(world.has('made'));
  });
}

t.test('/diff tells a revision from a file, and both from a mistake', async (t) => {
  const prepare = (world) => sh(world, `${COMMIT}; git branch same; touch added; ${COMMIT}; rm gone`);
  const { session } = await play(t, [], { files: { same: 'x', gone: 'x' }, prepare });
  for (const word of ['HEAD~9', 'typo..HEAD', '-- --output=x', 'HEAD typo'])
    await t.rejects(session.command(`/diff ${word}`), /no file or folder ".*Use \/diff/);
  const stat = async (words) => (await session.command(`/diff --stat ${words}`)).split(/\s+/)[0];
  t.same(await Promise.all(['HEAD~1', 'HEAD~1 gone', 'HEAD~1..HEAD', 'HEAD...', 'staged HEAD~1'].map(stat)), [
    'added',
    'gone',
    'added',
    'No',
    'added',
  ]);
  t.equal(await session.command('/diff same'), 'No changes.');
  t.match(await session.command('/diff --stat gone'), /^gone +\+0 -1/);
});

t.test("the user's own command gets a checkpoint", async (t) => {
  const { world, session } = await play(t, []);
  await session.request('shell.exec', { command: 'touch made' });
  t.match(await session.command('/rollback'), /before "!touch made"/);
  await session.command('/rollback 1 --yes');
  t.notOk(world.has('made'));
});

t.test('a turn that only reads starts no store', async (t) => {
  const { world, session } = await play(t, [call('read_file', { path: 'a' })], { files: { a: 'x' } });
  t.match(await session.command('/undo --yes'), /Took back 1 turn.*No file was changed\.$/);
  t.notOk(existsSync(join(world.hermesHome, 'tui', 'checkpoints')));
});

t.test('file tools keep what they replace, wherever it is and however large, and /redo brings it back', async (t) => {
  const calls = [
    call('patch', { path: 'dist/a', old_string: 'old', new_string: 'new' }),
    write('../outside', 'x'),
    call('patch', { path: 'big', old_string: 'top', new_string: 'new' }),
  ];
  const files = { '.gitignore': 'dist\n', 'dist/a': 'old', big: `top\n${'x\n'.repeat(600_000)}` };
  const home = { 'config.yaml': 'checkpoints: {max_file_size_mb: 1}' };
  const { world, session } = await play(t, [calls], { files, home, prepare: (world) => sh(world, 'git init -q') });
  const state = () => [world.read('dist/a'), world.has('../outside'), world.read('big').slice(0, 3)];
  t.match(await session.command('/undo --yes'), /Restored 3 files; \/redo reverses that\.$/);
  t.same(state(), ['old', false, 'top']);
  t.match(await session.command('/redo --yes'), /Restored 3 files/);
  t.same(state(), ['new', true, 'new']);
  t.match(await session.command('/redo --yes'), /no \/undo or \/rollback to reverse/);
});

t.test('what the user and another session do during a turn stays', async (t) => {
  const pause = gate();
  const replies = [shell('echo 1 > first'), [pause, write('second', '2')], shell('echo 3 > theirs'), 'Done.', 'Done.'];
  const world = await makeWorld(t, { replies, files: { a: 'old' } });
  const [session, other] = await Promise.all([1, 2].map(() => openSession(t, world, { yolo: true })));
  const turn = session.turn('go');
  await pause.reached;
  writeFiles(world.project, { a: 'by hand', mine: 'x' });
  await other.turn('go too');
  pause.open();
  await turn;
  t.match(await session.command('/undo --yes'), /Restored 2 files; \/redo reverses that\.$/);
  t.same([world.read('a'), readdirSync(world.project)], ['by hand', ['a', 'mine', 'theirs']]);
});

t.test('the message says what became of moved things', async (t) => {
  const files = { 'app/a': 'x', '../logo.svg': 'logo' };
  const prepare = (world) => sh(world, 'git init -q app; touch -t 200101010000 ../logo.svg');
  const { world, session } = await play(t, [shell('mv app web; mv ../logo.svg .')], { files, prepare });
  t.match(await session.command('/undo --yes'), /Moved web back to app[^]*may be the only copy\): logo\.svg/);
  t.same(['app/.git', 'app/a', 'web', 'logo.svg'].map(world.has), [true, true, false, true]);
});

t.test('what may be the work of a background process is shown apart', async (t) => {
  const command = 'until test -e go; do sleep 0.05; done; touch late';
  const { world, session } = await play(t, [call('terminal', { command, background: true })]);
  world.model.add('Seen.');
  writeFiles(world.project, { go: '' });
  await session.next('message.complete', ({ text }) => text === 'Seen.');
  t.match(await session.command('/undo 2 --yes'), /somebody else may have made the change\): go, late/);
  await session.command('/rollback 1 late --all --yes');
  t.same(['go', 'late'].map(world.has), [true, false]);
});

t.test('a change to memory is taken back, entry by entry', async (t) => {
  const operations = [
    { action: 'remove', old_text: 'Never push' },
    { action: 'add', content: 'Likes tea' },
  ];
  const home = { 'memories/USER.md': 'Uses vim\n§\nNever push to main\n' };
  const { world, session } = await play(t, [call('memory', { target: 'user', operations })], { home });
  const path = join(world.hermesHome, 'memories', 'USER.md');
  writeFileSync(path, `${readFileSync(path, 'utf8')}\n§\nAdded à la main`);
  t.match(await session.command('/undo --yes'), /Restored 1 file/);
  t.equal(readFileSync(path, 'utf8'), 'Uses vim\n§\nNever push to main\n§\nAdded à la main');
});

t.test('a skill that was made is taken back, and its name is free again', async (t) => {
  const content = '---\nname: tidy\ndescription: Tidies.\n---\nTidy up.\n';
  const make = () => call('skill_manage', { action: 'create', name: 'tidy', content });
  const { world, session } = await play(t, [make()]);
  const isThere = () => existsSync(join(world.hermesHome, 'skills', 'tidy', 'SKILL.md'));
  t.match([await session.command('/undo --yes'), isThere()], [/Restored 1 file/, false]);
  world.model.add(make(), 'Done.');
  await session.turn('again');
  t.ok(isThere());
});

t.test('checkpoints need no git', async (t) => {
  const { world, session } = await play(t, [write('a', '1')], { env: { PATH: '/nonexistent' } });
  t.match(await session.command('/undo --yes'), /Restored 1 file/);
  t.same([world.has('a'), session.notices()], [false, []]);
});

t.test('a store that cannot be written costs the turn that meets it, and no other', async (t) => {
  const { world, session } = await play(t, [shell('touch a')], { home: { 'tui/checkpoints': 'in the way' } });
  t.match(session.notices(), [/^No checkpoint: /]);
  rmSync(join(world.hermesHome, 'tui', 'checkpoints'));
  world.model.add(shell('touch b'), 'Done.');
  await session.turn('again');
  t.match(await session.command('/undo 2 --yes'), /Restored 1 file[^]*No checkpoint is kept for 1 turn/);
  t.same(['a', 'b'].map(world.has), [true, false]);
});

t.test('the checkpoints of version 0.1 still undo their turns', async (t) => {
  const world = await makeWorld(t, { files: { 'src/a': '2\n', '.gitignore': '.env\n', '.env.local': 'A=1\n' } });
  sh(world, 'ln -s src/a link; chmod 755 src/a');
  const stored = JSON.parse(readFileSync(new URL('../fixtures/checkpoints-0.1.json', import.meta.url)));
  const store = createHash('sha1').update(world.project).digest('hex').slice(0, 16);
  for (const [name, { text, base64 }] of Object.entries(stored)) {
    const content = text?.replaceAll('@PROJECT@', world.project) ?? Buffer.from(base64, 'base64');
    writeFiles(join(world.hermesHome, 'tui'), { [name.replace('@STORE@', store)]: content });
  }
  const session = await openSession(t, world, { resume: { session_id: '20261231_050945_5f2628' } });
  t.match(await session.command('/rollback'), /1 .*"second"\n.*2 .*"first"/);
  t.match(await session.command('/undo 2 --yes'), /Restored 3 files[^]*only copy\): \.env\.local/);
  t.same(['src/a', 'private', '.env.local'].map(world.read), ['1\n', 'mine\n', 'A=1\n']);
  t.same(
    ['src/a', 'private'].map((name) => statSync(join(world.project, name)).mode & 0o777),
    [0o644, 0o600],
  );
  t.notOk(world.has('link'));
});

t.test('undo never writes through a link', async (t) => {
  const { world, session } = await play(t, [shell('mv sub/a moved')], { files: { 'sub/a': 'x' } });
  rmSync(join(world.project, 'sub'), { recursive: true });
  mkdirSync(join(world.root, 'elsewhere'));
  symlinkSync('../elsewhere', join(world.project, 'sub'));
  t.match(await session.command('/undo --yes'), /in the way\): sub\/a/);
  t.same([existsSync(join(world.root, 'elsewhere', 'a')), world.has('moved')], [false, true]);
});

t.test("/diff and checkpoints run nothing that git's settings name, and leave .git alone", async (t) => {
  const files = { a: 'a\n', b: 'b\n', same: 'same\n', '.gitattributes': '* filter=f diff=d text=auto\n' };
  let index;
  const prepare = (world) => {
    sh(world, `${COMMIT}; echo staged >> b; git add b; touch -t 200101010000 same`);
    const mark = join(world.root, 'mark');
    writeFileSync(mark, `#!/bin/sh\ntouch ${world.root}/ran\n`, { mode: 0o755 });
    const keys = 'core.fsmonitor filter.f.clean filter.f.process diff.external diff.d.textconv diff.d.command';
    sh(world, `for key in ${keys}; do git config $key ${mark}; git config --global $key ${mark}; done`);
    sh(world, `git config filter.f.required true; cp ${mark} .git/hooks/post-index-change`);
    index = readFileSync(join(world.project, '.git', 'index'));
  };
  const env = { GIT_EXTERNAL_DIFF: 'false' };
  const { world, session } = await play(t, [shell('echo more >> a; echo new > c')], { files, prepare, env });
  const names = async (command) => (await session.command(command)).match(/(?<=^\+\+\+ b\/).*/gm);
  t.same(await names('/diff'), ['a', 'c']);
  t.same(await names('/diff staged'), ['b']);
  t.same(await names('/diff all'), ['a', 'b', 'c']);
  t.same(await names('/diff all b c'), ['b', 'c']);
  t.equal(await session.command('/diff --stat'), 'a  +1 -0\nc  +1 -0\n2 files changed');
  await session.command('/undo --yes');
  t.equal(await session.command('/diff'), 'No changes.');
  t.notOk(existsSync(join(world.root, 'ran')));
  t.same(readFileSync(join(world.project, '.git', 'index')), index);
});

t.test('a checkpoint is labelled with what the user saw of the message', async (t) => {
  const { world, session } = await play(t, []);
  world.model.add(write('a', 'a'), 'Done.');
  await session.request('prompt.submit', { text: 'A long brief', display: '/skill tidy', input_id: 'one' });
  await session.next('message.complete');
  t.match(await session.command('/rollback'), '/skill tidy');
});
