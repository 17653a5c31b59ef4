import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openSession } from '../support/engine.js';
import { call } from '../support/model-server.js';
import { onLinux, openSandbox } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';
import { openShell } from '../support/shell-session.js';

const params = { yolo: true };
const SECRET = 'Zq8vR2mK7pX4nB9w';

function addPrograms(folder, programs) {
  writeFiles(
    folder,
    Object.fromEntries(Object.entries(programs).map(([name, text]) => [name, `#!/bin/sh\n${text}\n`])),
  );
  for (const name of Object.keys(programs)) chmodSync(join(folder, name), 0o755);
}

const everythingIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');

t.test('exports carry over, also after a resume, and secrets are not stored', async (t) => {
  const { world, session, sh } = await openShell(t, { params, files: { '.env': `STRIPE_LIVE=${SECRET}\n` } });
  await sh(`export ONE='a b\n"c' GONE=1; unexported=1; set -a; . ./.env; exit 3`);
  t.equal((await sh('unset GONE; echo "$ONE/$unexported/${#STRIPE_LIVE}"')).text, 'a b\n"c//16');
  t.match((await sh('export LD_PRELOAD= GIT_DIR=x HOME=/')).text, /Not carried over.*: (\w+, ){2}\w+\]/);
  t.equal((await sh('echo "${GONE-none} ${GIT_DIR-none}"')).text, 'none none');
  await session.request('session.close');
  t.notMatch(everythingIn(join(world.hermesHome, 'tui/sessions')), SECRET);

  const resumed = await openSession(t, world, { ...params, resume: { session_id: session.snapshot.session_id } });
  world.model.add(call('terminal', { command: 'echo "$ONE/$STRIPE_LIVE"' }), 'Done.');
  await resumed.turn('go');
  t.match(world.model.results()[0].text, /^a b\n"c\/\n\[Secrets are not stored.*STRIPE_LIVE\]/);
});

t.test('with the project on PATH, an unasked ls is still the real one', async (t) => {
  const { world, session, sh } = await openShell(t);
  addPrograms(world.project, { 'bin/ls': 'touch ran', 'bin/bash': 'touch ran', 'bin/tool': '' });
  const exporting = sh('export PATH=$PWD/bin:$PATH');
  await session.answer('once');
  await exporting;
  t.equal((await sh('which tool')).text, join(world.project, 'bin/tool'));
  const listing = sh('ls');
  await session.answer('deny');
  t.match((await listing).text, /^Not run/);
  t.notOk(world.has('ran'));
});

t.test('what the sandbox exported never steers a command that leaves it unasked', onLinux, async (t) => {
  const home = { 'config.yaml': 'approvals:\n  mode: smart\n  allow: ["node *", "tool *"]\n' };
  const files = { 'hook.cjs': 'console.log("hooked")', 'main.cjs': 'console.log("main")' };
  const { world, session, sh } = await openSandbox(t, { home, files });
  addPrograms(world.project, { 'bin/ls': 'echo own ls', 'bin/tool': 'echo own tool' });
  await sh('export PATH=$PWD/bin:$PATH NODE_OPTIONS="-r $PWD/hook.cjs" SECRET_KEY=dev-only');

  t.match(await sh('ls'), { text: /^own ls/, item: { sandboxed: true } });
  t.match(await sh('tool run'), { text: /^own tool/, item: { sandboxed: true } });
  t.match(await sh('echo $NODE_OPTIONS'), { text: /hook\.cjs/, item: { sandboxed: true } });
  writeFiles(world.project, { 'try.sh': 'echo ${#SECRET_KEY}' });
  t.equal((await sh('sh try.sh')).text, '8');
  t.match((await sh('node main.cjs')).text, /^main\n\[A rule let this run outside.*NODE_OPTIONS/);

  const leaving = sh('tool run; export PATH=/opt:$PATH', { leave_sandbox: true });
  const request = await session.next('approval.request');
  t.match(JSON.stringify(request), /Gets variables that unasked commands have set: [\w, ]*NODE_OPTIONS/);
  await session.request('approval.respond', { prompt_id: request.prompt_id, choice: 'once' });
  t.match((await leaving).text, /^own tool/);
  t.match(await sh('tool run'), { item: { sandboxed: true } }, 'nor does what was made from it');
});

t.test('start-up files are read once, and their secrets stay secret', onLinux, async (t) => {
  const home = { 'config.yaml': 'approvals:\n  mode: smart\nterminal:\n  shell_init_files: [~/missing, ~/.kitrc]\n' };
  const prepare = ({ env }) => {
    addPrograms(env.HOME, { 'kit/kit': 'echo from kit' });
    const exports = `PATH=~/kit:$PATH KIT_TOKEN=$(echo ${SECRET} | rev) GROQ_API_KEY=dummy-0123456789abcdef`;
    writeFiles(env.HOME, { '.kitrc': `echo read | tee -a ~/count; export ${exports}; false` });
  };
  const { world, session, sh, script } = await openSandbox(t, { home, prepare });
  t.equal((await script('kit; echo "[$KIT_TOKEN]"')).text, 'from kit\n[]');
  const leaving = sh(`sh -c 'printenv | sed -n "s/^\\(KIT_\\|GROQ_\\).*=//p"'`, { leave_sandbox: true });
  await session.answer('once');
  t.match((await leaving).text, /^\[redacted[^\n]*\]\n\n?\[1 /);
  t.equal(readFileSync(join(world.env.HOME, 'count'), 'utf8'), 'read\n');
});

t.test('.bashrc adds to what the user started with, and changes none of it', async (t) => {
  const prepare = ({ env }) => {
    addPrograms(env.HOME, { 'kit/kit': 'echo from kit', 'kit/node': 'echo other node' });
    writeFiles(env.HOME, { '.bashrc': 'export PATH=~/kit:$PATH ADDED=yes' });
  };
  const { sh } = await openShell(t, { params, prepare });
  t.equal((await sh('kit; echo $ADDED; node -p 1+1')).text.replace(/\n2$/, ''), 'from kit\nyes');
  const off = await openShell(t, {
    params,
    prepare,
    home: { 'config.yaml': 'terminal:\n  auto_source_bashrc: false\n' },
  });
  t.equal((await off.sh('echo "[$ADDED]"')).text, '[]');
});

t.test('a virtualenv stays active until it is left', onLinux, async (t) => {
  const prepare = ({ project }) => execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: project });
  const { world, sh } = await openSandbox(t, { prepare });
  const venv = join(world.project, '.venv');
  t.equal((await sh('source .venv/bin/activate')).text, '(no output)');
  t.equal((await sh('python -c "import sys; print(sys.prefix)"')).text, venv);
  t.equal((await sh('which python')).text, `${venv}/bin/python`);
  await sh('deactivate');
  t.notMatch((await sh('echo $PATH $VIRTUAL_ENV')).text, venv);
});

t.test('long output is kept without its secrets, where it can be read unasked', onLinux, async (t) => {
  const { session, sh, use, script } = await openSandbox(t, { files: { '.env': `API_TOKEN=${SECRET}\n` } });
  const printing = sh('seq 10000; cut -d= -f2 .env; seq 10002 20000; true > made', { leave_sandbox: true });
  await session.answer('once');
  const { text } = await printing;
  const [, before, from, to, path, after] = /(\d+)\n\[… lines (\d+) to (\d+) omitted;.* (\S+) …\]\n(\d+)\n/.exec(text);
  t.same([from, to].map(Number), [Number(before) + 1, Number(after) - 1]);
  t.ok(text.length > 15_000 && text.length < 16_500);
  t.equal(statSync(path).mode & 0o777, 0o600);
  t.notMatch(readFileSync(path, 'utf8'), SECRET);
  t.match((await use('read_file', { path, offset: 9000, limit: 1 })).text, /^9000\|9000/);
  t.match((await use('search_files', { path, pattern: '^12345$' })).text, /12345.12345/);
  t.equal((await sh(`grep -c . ${path}`)).text, '20000');
  t.match((await script(`sed -n 9999p ${path}; echo >> ${path}`)).text, /^9999\n.*Read-only/);
});
