// What holds wherever commands run and files lie.
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { enter, PLACES } from '../support/places.js';
import { writeFiles } from '../support/scratch.js';
import { isRunning, openShell, uniqueSleep } from '../support/shell-session.js';
import { launch } from '../support/terminal.js';
import { v4a } from '../support/tools.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const SECRET = 'Zq7kLm2pXw9RtY4vBn8c';
const ODD_NAME = `it's a "név" $HOME\n*.txt`;
const FILES = {
  'AGENTS.md': 'Indent with three spaces.',
  '.gitignore': 'build/\n*.log\n!kept.log\n',
  'src/main.js': 'const total = 41;\nfunction needle(count) {}\n',
  'src/deep/AGENTS.md': 'Deep files have no comments.',
  'src/deep/.gitignore': '/made.js\n',
  'src/deep/made.js': 'needle\n',
  'src/deep/more.py': `${'x'.repeat(5000)} NEEDLE 7\n`,
  'build/out.js': 'needle\nonly_built\n',
  'run.log': 'needle\n',
  'kept.log': 'needle\n',
  'wide.txt': Buffer.from('\ufeffneedle in UTF-16\n', 'utf16le'),
  'run.sh': 'echo one\r\n',
  [ODD_NAME]: 'needle\n',
};

async function contract(t, place) {
  let folder;
  const prepare = async (world) => (folder = await enter(t, world, place, FILES));
  const { world, session, use, sh, start } = await openShell(t, { params: place.params, prepare });
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  const textOf = async (name, input) => (await use(name, input)).text;
  const idIn = ({ text }) => /proc_\w+/.exec(text)[0];

  await t.test('a command, its folder and its variables', async (t) => {
    const first = await sh('touch made; echo out; echo é >&2; exit 3');
    t.match(first, { text: /^out\né\n\[Exit code 3\]/, isError: true, item: { sandboxed: place.isSandbox } });
    t.ok(existsSync(join(folder, 'made')));
    t.match(JSON.stringify(world.model.requests[0].system), /Indent with three spaces.*Top level: build\/, src\//s);
    await sh(`cd src && export GREETING='a "b"\nc'`);
    t.equal(await textOf('terminal', { command: 'echo "${PWD##*/} $GREETING"' }), 'src a "b"\nc');
    t.match(await textOf('read_file', { path: 'main.js' }), '1|const total');
    await sh('cd ..; unset GREETING');
    t.equal((await sh('echo "${GREETING-gone}"; [ -t 1 ] && stty size')).text, 'gone\n50 200');
    t.match((await sh('true\nno-such-program\ntrue\ntrue')).text, 'line 2: no-such-program');
    t.match(await sh('true', { workdir: 'nowhere' }), { text: /nowhere does not exist/ });
  });

  await t.test('long output is in the file that the result names', async (t) => {
    const [, path] = /the whole output is in (\S+)/.exec((await sh('seq 20000')).text);
    t.match(await textOf('read_file', { path, offset: 9999, limit: 2 }), /^9999\|9999\n10000\|10000\n/);
    t.equal((await sh(`grep -c 1 ${path}`)).text, '13439');
    t.match(await textOf('search_files', { pattern: '^12345$', path }), '12345:12345');
  });

  await t.test('typing into a command, and a password that goes nowhere', async (t) => {
    const asking = sh(
      'printf "Name: "; read -r name; stty -echo; printf "Password: "; read -r word; echo "$name $word"',
    );
    const waiting = (prompt) =>
      session.next('tool.update', (item) => item.awaiting_input && item.output?.trimEnd().endsWith(prompt));
    await session.request('terminal.input', { id: (await waiting('Name:')).id, data: 'ann\r' });
    await session.request('terminal.input', { id: (await waiting('Password:')).id, data: 'zebra-dummy\r' });
    t.equal((await asking).text, 'Name: ann\nPassword: ann [hidden]');
    await sh('stty -echo');
    t.match((await sh('stty -a')).text, / echo /, 'no setting of the terminal reaches the next command');
  });

  await t.test('background processes, and what ends them', async (t) => {
    const reader = idIn(
      await sh('touch made; echo ready; while read -r line; do echo "got $line"; done', {
        background: true,
        notify: ['ready'],
      }),
    );
    t.match(await textOf('process_manage', { action: 'submit', session_id: reader, data: 'this' }), 'got this');
    t.match(await textOf('process_manage', { action: 'close', session_id: reader }), 'exited with code 0');

    for (const [command, more, said] of [
      [(sleep) => `${sleep} & echo started`, {}, /Left sleep running/],
      [(sleep) => `trap '' TERM HUP; ${sleep}; :`, { timeout: 0.3 }, /Timed out/],
    ]) {
      const sleep = uniqueSleep();
      const result = await sh(command(sleep), more);
      t.match(result.text, said);
      t.ok(isRunning(sleep));
      await use('process_manage', { action: 'kill', session_id: idIn(result) });
      await until(() => !isRunning(sleep));
    }
    const sleep = uniqueSleep();
    await start('terminal', { command: `${sleep} | cat` });
    await until(() => isRunning(sleep));
    await session.request('session.interrupt');
    await session.next('message.complete', ({ outcome }) => outcome === 'interrupted');
    await until(() => !isRunning(sleep));
  });

  await t.test('reading', async (t) => {
    symlinkSync('src/main.js', join(folder, 'link'));
    symlinkSync('loop', join(folder, 'loop'));
    writeFiles(folder, { binary: Buffer.from([1, 0, 2]), empty: '' });
    t.equal(await textOf('read_file', { path: ODD_NAME }), '1|needle');
    t.match(await textOf('read_file', { path: 'link' }), '2|function needle');
    t.equal(await textOf('read_file', { path: 'wide.txt' }), '1|needle in UTF-16');
    t.equal(await textOf('read_file', { path: 'empty' }), '(empty file)');
    t.match(await textOf('read_file', { path: 'src' }), /^\[A folder\]\ndeep\/\nmain.js/);
    t.match(await textOf('read_file', { path: 'src/deep/made.js' }), /1\|needle.*Deep files have no comments/s);
    t.match(await textOf('read_file', { path: 'mian.js' }), /does not exist. Did you mean: src\/main.js/);
    t.match(await textOf('read_file', { path: 'binary' }), 'is a binary file');
    t.match(await textOf('read_file', { path: 'loop' }), 'a loop of symbolic links');
    t.match(await textOf('read_file', { path: 'empty/below' }), 'part of it is a file');
    t.same((await session.request('workspace.files', { query: 'main' })).paths, ['src/main.js']);
  });

  await t.test('searching', async (t) => {
    const search = (pattern, more) => textOf('search_files', { pattern, ...more });
    t.equal(await search('needle', { output_mode: 'files_only' }), `${ODD_NAME}\nkept.log\nsrc/main.js\nwide.txt`);
    t.equal(
      await search('\\w+ = \\d{2}(?=;)', { context: 1 }),
      'src/main.js\n1:const total = 41;\n2-function needle(count) {}',
    );
    t.match(
      await search('(?i)(nothing|needle) \\d', { file_glob: '*.{py,rb}' }),
      /^src\/deep\/more.py\n1:\[… \d+ bytes omitted …\] x+ NEEDLE 7$/,
    );
    t.equal(await search('src/**/*.js', { target: 'files' }), 'src/main.js');
    t.match(await search('only_built'), 'Only ignored files match, such as build/out.js');
    t.match(await search('needle', { limit: 1 }), 'Continue with offset=1');
    t.match(await search('needle('), 'The search failed');
    if (process.platform !== 'linux') return;
    const inLatin1 = (name) => Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(name, 'latin1')]);
    mkdirSync(inLatin1('-été'));
    writeFileSync(inLatin1('-été/café'), 'old name\n');
    t.equal(await search('old name'), '-\ufffdt\ufffd/caf\ufffd\n1:old name');
  });

  await t.test('writing', async (t) => {
    chmodSync(join(folder, 'run.sh'), 0o751);
    t.match(await textOf('write_file', { path: 'run.sh', content: 'lost' }), 'you have not read it');
    t.match(await textOf('patch', { path: 'run.sh', old_string: 'one', new_string: 'twö' }), 'Edited run.sh');
    t.same([read('run.sh'), statSync(join(folder, 'run.sh')).mode & 0o777], ['echo twö\r\n', 0o751]);

    const content = `${"no end of line, $(nor) `run` \\ ' ".repeat(9000)}é`;
    t.match(await textOf('write_file', { path: 'new/folder/a.txt', content }), 'Created');
    t.equal(read('new/folder/a.txt'), content);
    writeFiles(folder, { 'new/folder/a.txt': "the user's" });
    t.match(await textOf('write_file', { path: 'new/folder/a.txt', content: 'lost' }), 'has changed since');
    await use('read_file', { path: 'new/folder/a.txt' });
    await use('write_file', { path: 'new/folder/a.txt', content: '' });
    t.equal(read('new/folder/a.txt'), '');

    await use(
      'patch',
      v4a(
        '*** Update File: run.sh',
        '*** Move to: new/folder/run.sh',
        '-echo twö',
        '+echo 3',
        '*** Delete File: new/folder/a.txt',
      ),
    );
    t.same(readdirSync(join(folder, 'new/folder')), ['run.sh']);
    t.same(
      [existsSync(join(folder, 'run.sh')), statSync(join(folder, 'new/folder/run.sh')).mode & 0o777],
      [false, 0o751],
    );
    await use('patch', { path: 'link', old_string: '41', new_string: '(' });
    t.match(world.model.results()[0].text, 'This edit left a syntax error: src/main.js:1');
    t.match(read('src/main.js'), 'total = (;');
  });

  await t.test("the project's secrets are known by their values", async (t) => {
    const later = 'Hw3nVd8sKq5ZxT1mLp6e';
    writeFiles(folder, {
      '.env': `DEPLOY_TOKEN=${SECRET}\n`,
      'notes.txt': `a ${SECRET} b ${later}`,
      'src/deep/.env.local': `DB_PASSWORD=${later}\n`,
    });
    t.match((await sh('cat notes.txt')).text, /^a \[redacted:\w+\] b \[redacted:\w+\]/);
  });

  await t.test('a killed engine leaves nothing running', async (t) => {
    const sleep = uniqueSleep();
    await sh(`trap '' HUP; echo ready; ${sleep}; :`, { background: true, notify: ['ready'] });
    await until(() => isRunning(sleep));
    await session.engine.stop('SIGKILL');
    await t.resolves(until(() => !isRunning(sleep)));
  });
}

async function mainJob(t, place) {
  const world = await makeWorld(t);
  const folder = await enter(t, world, place, { 'old/victim': '' });
  const app = await launch(t, world);
  world.model.add(call('terminal', { command: 'rm -rf old' }), 'Kept.');
  await app.ask('clean up');
  await app.deny('$ rm -rf old');
  await app.sees('Kept.');
  t.ok(existsSync(join(folder, 'old/victim')));
  world.model.add(call('terminal', { command: 'rm -rf old && echo removed-$((6 * 7))' }), 'Gone.');
  await app.ask('go on');
  await app.approve('$ rm -rf old');
  await app.sees('Gone.');
  t.same([existsSync(join(folder, 'old')), world.model.results()[0].text], [false, 'removed-42']);
  t.equal(await app.quit(), 0);
}

for (const [name, place] of Object.entries(PLACES)) {
  t.test(`the contract, in ${name}`, place.options ?? {}, (t) => contract(t, place));
  t.test(`the model proposes, a key approves and it runs, in ${name}`, place.options ?? {}, (t) => mainJob(t, place));
}
