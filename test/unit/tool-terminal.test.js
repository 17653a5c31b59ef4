import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { scratch } from '../support/scratch.js';
import { toolsIn } from '../support/tools.js';
import { until } from '../support/wait.js';

t.test('a command runs on a terminal and reports how it ended', async (t) => {
  const { sh } = toolsIn(scratch(t));
  t.match(await sh('test -t 1 && echo out; echo err >&2'), { text: /^out\nerr$/, exitCode: 0, isError: false });
  t.match(await sh('echo no; exit 7'), { text: /^no\n\[Exit code 7\]$/, exitCode: 7, isError: true });
  t.equal((await sh('true')).text, '(no output)');
  t.equal((await sh('printf "\\n\\nthird"')).text, '\n\nthird');
  t.equal((await sh('kill -9 $$')).exitCode, 137);
  t.equal((await sh('echo last; kill -9 0')).exitCode, 137);
  t.match(await sh('echo last; kill 0'), { text: /^last\n/, exitCode: 143 });
  t.match(await sh('echo "open'), { text: /unexpected EOF/, exitCode: 2 });
  t.equal((await sh('cat; read answer || echo no input')).text, 'no input');
});

t.test('what runs is exactly the text', async (t) => {
  const folder = scratch(t);
  const { sh } = toolsIn(folder);
  const body = `it's "$HOME" \`id\` \\ ! é😀\t\r\x01\x7f ${'x'.repeat(3_000_000)}\n`;
  await sh(`cat > copy <<'END'\n${body}END`);
  t.ok(readFileSync(join(folder, 'copy'), 'utf8') === body);
  t.equal((await sh('echo a\\\n')).text, 'a');
  t.equal((await sh('echo "$#" # a comment')).text, '0');
  t.match((await sh('-x')).text, /-x: command not found/);
  t.match((await sh('set -x; echo traced')).text, /^\++ echo traced\ntraced$/);
  t.match((await sh('echo a\0b')).text, /NUL/);
});

t.test('no start-up file, exported function or inherited option takes part', async (t) => {
  const folder = scratch(t, { '.bashrc': 'echo rc', '.profile': 'echo rc', hook: 'echo hook' });
  const hook = join(folder, 'hook');
  const env = { BASH_ENV: hook, ENV: hook, 'BASH_FUNC_echo%%': '() { printf fn; }', SHELLOPTS: 'xtrace', MINE: 'a b' };
  t.equal((await toolsIn(folder, { env }).sh('echo "$MINE"')).text, 'a b');
  t.equal((await toolsIn(folder, { env: { OPTIND: '' } }).sh('echo ran')).text, 'ran', 'dash would refuse to start');
  const overSsh = { SSH_CLIENT: '192.0.2.1 1 22', SHLVL: '0' };
  t.equal((await toolsIn(folder, { env: overSsh }).sh('echo plain')).text, 'plain');
});

t.test('variables reach a command whatever their names', async (t) => {
  const { sh } = toolsIn(scratch(t), { env: { 'spring.profile': 'dev', 'A-B': 'c' } });
  t.equal((await sh('printenv spring.profile A-B')).text, 'dev\nc');
});

t.test('a shell that is killed adds no words to the output', async (t) => {
  const { sh } = toolsIn(scratch(t));
  t.equal((await sh('echo last; kill -9 $$')).text, 'last\n[Exit code 137]');
});

t.test('sh serves where there is no bash', async (t) => {
  const folder = scratch(t, { 'sub/file': '' });
  const { sh } = toolsIn(folder, { env: { PATH: folder } });
  t.match(await sh(`echo "$0 it's"; cd sub; exit 3`), { text: /^sh it's\n/, exitCode: 3, cwd: join(folder, 'sub') });
});

t.test('the working folder is kept', async (t) => {
  const folder = scratch(t, { 'a/b/file': '', "odd 'name\n/file": '' });
  const { sh, call } = toolsIn(folder);
  t.equal((await sh('cd a; exit 1')).cwd, join(folder, 'a'));
  t.equal((await sh('set -e; cd b; false; cd ..')).cwd, join(folder, 'a/b'));
  t.equal((await sh('trap "echo mine" EXIT; cd ~/odd*')).cwd, join(folder, "odd 'name\n"));
  t.equal((await sh('cd ..; pwd() { echo /etc; }; printf "\\e]7;file:///etc\\a/etc\\n"')).cwd, folder);
  t.same((await call('terminal', { command: 'pwd', workdir: 'a' })).text, join(folder, 'a'));
  t.equal((await sh('pwd')).text, folder, 'workdir is for one call');
});

t.test('a deleted folder never means a silent run elsewhere', async (t) => {
  const folder = scratch(t, { 'a/file': '', 'b/file': '', 'c/file': '' });
  const { sh, call, prepare } = toolsIn(folder);
  t.match((await sh('cd a; rm -r ../a')).text, `${folder}/a no longer exists. Working folder is now ${folder}`);

  await sh('cd b');
  rmSync(join(folder, 'b'), { recursive: true });
  t.match((await sh('touch marker')).text, /Nothing ran: .*\/b does not exist. Set workdir/);
  t.equal((await call('terminal', { command: 'true', workdir: folder })).cwd, folder);

  const prepared = await prepare('terminal', { command: 'touch marker', workdir: 'c' });
  t.same(prepared.action, { kind: 'command', command: 'touch marker', cwd: join(folder, 'c') });
  rmSync(join(folder, 'c'), { recursive: true });
  symlinkSync(folder, join(folder, 'c'));
  await t.rejects(prepared.run(), /now leads to/);
  t.notOk(existsSync(join(folder, 'marker')));
});

t.test('git opens no pager and no editor', async (t) => {
  const folder = scratch(t, { '.gitconfig': '[user]\nname=A\nemail=a@example.com\n[core]\npager=less\neditor=vi\n' });
  mkdirSync(join(folder, 'repo'));
  const git = (args, input) =>
    execFileSync('git', args, { cwd: join(folder, 'repo'), input, env: { PATH: process.env.PATH } });
  git(['init', '-qb', 'main']);
  const commit = (n) => `commit refs/heads/main\ncommitter A <a@example.com> ${n} +0000\ndata <<E\nchange ${n}\nE\n`;
  git(['fast-import', '--quiet'], Array.from({ length: 500 }, (_, n) => commit(n)).join(''));

  const { sh } = toolsIn(folder, { env: { PAGER: 'less', EDITOR: 'vi' } });
  t.match(await sh('cd repo; git log'), { text: /change 499\n[^]*change 0\n/, exitCode: 0 });
  t.match(await sh('git commit --allow-empty'), { text: /No editor can open here/, exitCode: 1 });
});

t.test('no output is lost at exit', async (t) => {
  const { sh } = toolsIn(scratch(t), { settings: { 'tool_output.max_bytes': 50_000 } });
  const expected = Array.from({ length: 5000 }, (_, n) => n + 1).join('\n');
  for (let round = 0; round < 5; round++) {
    const results = await Promise.all(Array.from({ length: 8 }, () => sh('seq 5000')));
    t.ok(results.every(({ text }) => text === expected));
  }
  t.equal((await sh(String.raw`printf 'a\342\202'; sleep 0.05; printf '\254\036'`)).text, 'a€');
});

t.test('the live tail ends with the latest output', async (t) => {
  const folder = scratch(t);
  const tails = [];
  const running = toolsIn(folder).sh('seq 100; echo waiting; until [ -e go ]; do sleep 0.01; done; seq 30000', {
    onOutput: (tail) => tails.push(tail),
  });
  await until(() => tails.at(-1)?.endsWith('100\nwaiting'));
  mkdirSync(join(folder, 'go'));
  await running;
  t.match(tails.at(-1), /^29981\n[\d\n]*30000$/);
});

t.test('a flood keeps its two ends', async (t) => {
  const { sh } = toolsIn(scratch(t), { settings: { 'tool_output.max_bytes': 20 } });
  const { text } = await sh('yes | head -c 20000000; echo END');
  const [, path] = /^(?:y\n){4}\[… lines 5 to \d+ omitted; more of its two ends is in (\S+) …\]\n(?:y\n){4}END$/.exec(
    text,
  );
  t.match(readFileSync(path, 'utf8').replaceAll('y\n', ''), /^\n\[… 19800004 bytes omitted …\]\nEND$/);

  const stop = new AbortController();
  const endless = await sh('yes', { signal: stop.signal, onOutput: () => stop.abort() });
  t.match(endless, { text: /^y\n[^]*\[Cancelled/, isError: true, exitCode: undefined });
});

t.test('input is read leniently', async (t) => {
  const { call } = toolsIn(scratch(t));
  t.equal(
    (await call('terminal', { command: 'echo a', timeout: '1e12', workdir: null, pty: true, background: false })).text,
    'a',
  );
  t.match((await call('terminal', { command: ' ' })).text, /empty/);
});
