import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { isStoppedIn } from '#lib/engine/workspace/followers.js';
import { openPty } from '#lib/engine/workspace/pty.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { toolsIn } from '../support/tools.js';
import { until } from '../support/wait.js';

const onLinux = { skip: process.platform !== 'linux' };

function readerIn(t, folder) {
  const tools = toolsIn(folder);
  t.teardown(() => tools.terminals.close());
  const read = (command) => tools.sh(command, { unasked: true, turnGoesOn: true });
  const leader = async () => {
    const pid = Number((await read('echo $PPID')).text);
    await until(() => isStoppedIn(pid, folder));
    return pid;
  };
  return { ...tools, read, leader };
}

t.test('readers take turns on one terminal, each with a result of its own', onLinux, async (t) => {
  const folder = scratch(t, { 'sub/file': '' });
  const { read, sh, leader, terminals } = readerIn(t, folder);
  const pid = await leader();
  t.match(await read('echo one; exit 3'), { text: 'one\n[Exit code 3]', exitCode: 3 });
  await until(() => isStoppedIn(pid, folder));
  t.match(await read('echo $PPID'), { text: String(pid), exitCode: 0 });
  t.not((await sh('echo $PPID')).text, String(pid), 'no other command gets it');

  t.equal((await read('cd sub')).cwd, join(folder, 'sub'));
  t.equal((await read('ls')).text, 'file');
  await read('cd ..');
  await read('cd sub; exec true');
  t.equal((await read('pwd')).text, folder, 'an old report does not count');

  const last = await leader();
  terminals.spare.release();
  await until(() => !existsSync(`/proc/${last}`) && !existsSync(`/proc/${pid}`));
});

t.test('a folder that was replaced is entered anew', onLinux, async (t) => {
  const folder = join(scratch(t, { 'project/old': '' }), 'project');
  const { read, leader } = readerIn(t, folder);
  for (const [name, putAway] of Object.entries({
    moved: () => renameSync(folder, `${folder}.old`),
    removed: () => rmSync(folder, { recursive: true }),
  })) {
    await leader();
    putAway();
    mkdirSync(folder);
    writeFiles(folder, { [name]: '' });
    t.equal((await read('ls')).text, name);
  }
});

t.test('a terminal that was typed into, or has a process left on it, serves no other', onLinux, async (t) => {
  const { read, leader, terminals } = readerIn(t, scratch(t));
  const first = await leader();
  t.match((await read('head -1 /dev/tty')).text, /It asked for input/);
  const second = await leader();
  t.not(second, first);
  t.match((await read('sleep 100 &')).text, /Left sleep running/);
  t.not(await leader(), second);
  t.ok(terminals.background[0].isRunning);
});

t.test('a terminal is reset for the next program, which gets its own variables and runs once', onLinux, async (t) => {
  const cwd = scratch(t);
  const script =
    'echo "$ONE/$TWO $(stty -a </dev/tty | grep -cE "rows 50|[^-]icanon")"; stty raw -echo rows 3; echo >>runs';
  const launch = (env) => ({ cwd, argv: ['/bin/sh', '-c', script], env: { PATH: process.env.PATH, ...env } });
  const outputOf = async (running) => {
    let text = '';
    running.begin((more) => (text += more));
    await running.returned;
    await until(() => isStoppedIn(running.pid, cwd));
    return text;
  };
  const first = await openPty(launch({ ONE: 'a', TWO: 'b' }), 'reset');
  t.equal(await outputOf(first), 'a/b 2\n');
  const terminal = first.rest();
  t.teardown(() => terminal.end());
  const second = terminal.again(launch({ ONE: `c'; $(d) \\` }));
  t.equal(await outputOf(second), `c'; $(d) \\/ 2\n`);
  second.rest();
  const third = terminal.again(launch({ ONE: 'a', TWO: 'b' }));
  t.equal(await outputOf(third), 'a/b 2\n');

  process.kill(third.pid, 'SIGCONT');
  await until(() => !isStoppedIn(third.pid, cwd));
  third.write('a line without the mark\n');
  await until(() => isStoppedIn(third.pid, cwd));
  t.equal(readFileSync(join(cwd, 'runs'), 'utf8'), '\n\n\n');
});
