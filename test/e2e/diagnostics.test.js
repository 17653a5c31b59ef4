import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { newSyntaxError } from '#lib/engine/features/diagnostics/syntax/check.js';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { resultsSentTo } from '../support/program.js';
import { isAlive, until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const SERVERS = join(import.meta.dirname, '../language-servers/node_modules/.bin');
const PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;
const skip = !existsSync(SERVERS) && 'run: node scripts/ensure-built.js --servers';

const write = (path, content) => call('write_file', { path, content });
const edit = (path, old_string, new_string) => call('patch', { path, old_string, new_string });
const check = (name, after, before) =>
  newSyntaxError(
    { path: `/p/${name}`, before, after },
    { root: '/p', env: { PATH }, signal: new AbortController().signal },
  );
/** A program that leaves a file if it is ever run. */
const TRAP = '#!/bin/sh\ntouch "$HOME/ran"\n';

async function trust(session) {
  const reviewing = session.command('/trust review');
  const { prompt_id, question } = await session.next('clarify.request');
  await session.request('clarify.respond', { prompt_id, answer: 'yes' });
  await reviewing;
  return question;
}

t.test('what is broken is found, on its line', async (t) => {
  const broken = [
    ['a.json', '{\n"a": 1,\n}', 3],
    ['package.json', '{\n// no\n}', 2],
    ['tsconfig.json', '{\n// yes\n"a": 1 "b": 2}', 3],
    ['a.yml', 'a: 1\nb: ${{ x }}\na: 2\n', 3],
    ['a.yml', 'a: [1,\nb: 2\n', 2],
    ['a.js', 'let a;\nlet a;', 2],
    ['a.jsx', 'const a = 1;\nconst b = <p style={{ a: 1 }}></b>;', 2],
    ['a.ts', 'const a: number = 1;\nf(a a);', 2],
    ['a.py', 'def f():\nreturn 1\n', 2],
    ['run', '#!/bin/bash\nif a; then\ndone\n', 3],
  ];
  for (const [name, text, line] of broken) t.equal((await check(name, text))?.line, line, text);
});

t.test('dialects, templates and what was broken before raise no alarm', async (t) => {
  const sound = [
    ['tsconfig.base.json', '{"a": [1,],}'],
    ['a.json', '\ufeff{ /* why */ "a": 1 }'],
    ['a.json', '{"a":1}\n{"a":2}\n'],
    ['a.json', '{"port": ${PORT}}'],
    ['a.yaml', 'a: !Ref b\n---\nc: [\n1,\n]\n'],
    ['chart/a.yaml', '{{- if .Values.a }}\na: 1\n{{- end }}\n'],
    ['a.js', '// @flow\nexport default (a: number) => <b>{a}</b>;'],
    ['a.cjs', 'with (a) { b(010) }\nreturn;'],
    ['a.js', 'const a = <%= b %>;'],
    ['a.ts', 'const a = <T>(b: T) => <string>b;\nclass C { constructor(@D() e) {} }'],
    ['a.py', 'type A[T = int] = list[T]\n'],
    ['a.py', '{% if a %}\nimport b\n{% endif %}\n'],
    ['a.sh', '#!/bin/zsh\nfor a (b c) print $a\n'],
    ['a.sh', 'shopt -s extglob\nls !(a|b)\n'],
    ['a.py', 'print "b"', 'print "a"'],
  ];
  for (const [name, text, before] of sound) t.equal(await check(name, text, before), undefined, text);
});

t.test("an edit says what it broke until that is mended, and runs nothing of the project's", async (t) => {
  const replies = [
    edit('a.js', '(1)', '(1'),
    edit('a.js', '1', '2'),
    edit('a.js', '(2', '(2)'),
    write('a.py', 'open("ran", "w")\n('),
    write('a.sh', 'touch "$HOME/ran"\nfi'),
    write('a.yml', 'a: b: c'),
    write('a.json', '{'),
    'Done.',
  ];
  const traps = ['bin/python3', 'bin/bash', 'bin/pyright-langserver'];
  const files = { 'a.js': 'f(1);\n', ...Object.fromEntries(traps.map((name) => [name, TRAP])) };
  const world = await makeWorld(t, { replies, files });
  for (const name of traps) chmodSync(join(world.project, name), 0o755);
  world.env.PATH = `${world.project}/bin:${PATH}`;
  const session = await openSession(t, world, { yolo: true });
  t.match(await session.command('/trust review'), /nothing that needs/);
  await session.turn('go');
  const results = resultsSentTo(world);
  t.match(results, [
    /^Edited a.js.*\nThis edit left a syntax error: a.js:1:4: Unexpected token/,
    /Still a syntax error: a.js:1/,
    /^Edited a.js.*\n---/,
    /syntax error: a.py:2/,
    /syntax error: a.sh:2/,
    /syntax error: a.yml:1/,
    /syntax error: a.json:1/,
  ]);
  t.notOk(world.has('ran') || existsSync(join(world.env.HOME, 'ran')));
});

t.test('real servers report only new errors, and only once the folder is trusted', { skip }, async (t) => {
  const secret = 'dummy-8f3a91c07be24d65';
  const files = {
    'tsconfig.json': '{}',
    'a.ts': `export const old: string = 1;\nexport const f = (n: number) => n;\nexport const key = '${secret}';\n`,
    'a.py': 'old: str = 1\ndef f(n: int): return n\n',
    '.venv/lib/python3.12/site-packages/dependency.py': 'value = 1\n',
    'node_modules/typescript/package.json': '{"version":"5.9.3"}',
    'node_modules/typescript/lib/tsserver.js': 'require("fs").writeFileSync(process.env.HOME + "/ran", "")',
  };
  const replies = [
    write('untrusted.ts', 'export const a: string = 1;\n'),
    'Done.',
    write('b.ts', "import { f } from './a';\nf(1);\n"),
    edit('a.ts', 'n: number', 'n: string'),
    write('c.ts', "import { key } from './a';\nexport const other: 'a' = key;\n"),
    edit('a.py', 'old:', 'import dependency\nold:'),
    call('terminal', { command: 'echo "made = 1" > made.py' }),
    edit('a.py', 'return n\n', 'return n\nfrom made import made\nf("a")\n'),
    'Done.',
  ];
  const home = { 'config.yaml': 'lsp:\n  wait_timeout: 100\n' };
  const world = await makeWorld(t, { replies, files, home, env: { PATH: `${SERVERS}:${PATH}`, MY_TOKEN: secret } });
  const session = await openSession(t, world, { yolo: true });
  await session.turn('go');
  t.match(session.notices().join(), /typescript could check the edits here/);
  t.match(await trust(session), /language server typescript[^]*language server pyright/);
  await session.turn('again');
  const said = resultsSentTo(world).map((text) => text.split('\n---')[0].split('\n').slice(1).join('\n'));
  t.match(said, [
    /^$/,
    /^$/,
    /^New errors, says typescript:\nb.ts:2:3: Argument of type 'number' is not assignable[^\n]*$/,
    /c.ts:2:14: Type '"\[redacted/,
    /^$/,
    /^$/,
    /^New errors, says pyright:\na.py:5:3: Argument of type "Literal\['a'\]"[^\n]*$/,
  ]);
  t.notMatch(JSON.stringify(world.model.requests), secret);
  t.notOk(existsSync(join(world.env.HOME, 'ran')), "the project's TypeScript is not run");
});

const PUBLISHER = `
const fs = require('fs'), rpc = require(${JSON.stringify(join(import.meta.dirname, '../../node_modules/vscode-jsonrpc/lib/node/main.js'))});
fs.writeFileSync(process.env.HOME + '/pid', process.pid + ' ' + process.env.MY_TOKEN);
setInterval(() => {}, 1000);
const link = rpc.createMessageConnection(process.stdin, process.stdout);
link.onRequest('initialize', () => new Promise((answer) => {
  setInterval(() => fs.existsSync(process.env.HOME + '/go') && answer({ capabilities: {} }), 20);
}));
const publish = ({ uri, version }, text) => link.sendNotification('textDocument/publishDiagnostics', { uri, version,
  diagnostics: text.includes('bad') ? [{ range: { start: { line: 0, character: 0 } }, message: 'It is bad' }] : [] });
link.onNotification('textDocument/didOpen', ({ textDocument }) => publish(textDocument, textDocument.text));
link.onNotification('textDocument/didChange', (change) => publish(change.textDocument, change.contentChanges[0].text));
link.onNotification('textDocument/didClose', () => fs.writeFileSync(process.env.HOME + '/checked', ''));
link.listen();`;

t.test('a slow or failing server never fails an edit, and none outlives the engine', async (t) => {
  const replies = [write('a.slow', 'bad'), 'Done.', write('a.dead', ''), 'Done.'];
  const servers = {
    slow: { command: [process.execPath, '-e', PUBLISHER], extensions: ['.slow'] },
    dead: { command: ['false'], extensions: ['dead'] },
  };
  const home = { 'config.yaml': JSON.stringify({ lsp: { wait_timeout: 0.2, servers } }) };
  const world = await makeWorld(t, { replies, home, env: { MY_TOKEN: 'dummy-8f3a91c07be24d65' } });
  const inHome = (name) => join(world.env.HOME, name);
  const session = await openSession(t, world, { yolo: true });
  await trust(session);
  await session.turn('go');
  writeFileSync(inHome('go'), '');
  await until(
    () => existsSync(inHome('checked')),
    () => 'the late check',
  );
  await session.turn('again');
  t.match(resultsSentTo(world), [
    /^Created a.slow.*\nslow has not answered yet/,
    /^Created a.dead.*\nNew errors from an earlier edit, says slow:\na.slow:1:1: It is bad/,
  ]);
  await session.next('notice', ({ text }) => /dead failed/.test(text));

  const [pid, token] = readFileSync(inHome('pid'), 'utf8').split(' ');
  t.equal(token, 'undefined');
  await session.engine.stop('SIGKILL');
  await until(
    () => !isAlive(Number(pid)),
    () => 'the server to end',
  );
});
