// Commands here are only ever classified. None is run.
import { join } from 'node:path';
import t from 'tap';
import { policyWorld } from '../support/policy-world.js';

const { home, workspace, judge, judgeCall } = policyWorld(t);

const acrossModes = (action) =>
  [{}, { mode: 'smart' }, { mode: 'plan' }, { mode: 'plan', bypass: true }, { bypass: true }]
    .map((options) => judgeCall('some_tool', action, options).decision)
    .join(' ');

t.test('findings point at the part that no rule covers', async (t) => {
  for (const [command, ...parts] of [
    ['ls && touch m1', 'touch m1'],
    ['ls; touch m2', 'touch m2'],
    ['ls | tee m3', 'tee m3'],
    ['ls > m5', '> m5'],
    ['ls\ntouch m6', 'touch m6'],
    ['echo 😀 $(touch m4)', 'touch m4'],
    ['make test && make clean 2>/dev/null', 'make clean'],
    ['cat README.md .env', '.env'],
    ['timeout 5 touch m', 'touch m'],
    ['LD_PRELOAD=x ls', 'LD_PRELOAD=x'],
    [`bash -c 'ls; touch m'`, 'touch m'],
    [`bash -c "ls; touch \\"m\\""`, `"ls; touch \\"m\\""`],
    ['echo `echo \\`touch m\\``', '`echo \\`touch m\\``'],
    ['cat <<E\na $(touch m)\nE', 'touch m'],
    ['touch m; git reset --hard', 'git reset --hard', 'touch m'],
  ]) {
    const { findings } = judge(command, { allow: ['ls', 'make test *'] });
    t.same([...new Set(findings.map(({ span }) => command.slice(...span)))], parts, JSON.stringify(command));
  }
  t.equal(judge('ls $(touch m4)').findings[0].span.join(), '5,13');
  t.same(judge('rm -rf build').findings, [
    { reason: 'Deletes folders with everything in them.', span: [0, 12], weight: 'grave' },
  ]);
});

// The columns: manual, smart, plan, plan under bypass, bypass.
t.test('file tools', async (t) => {
  for (const [path, expected] of [
    ['README.md', 'allow allow allow allow allow'],
    ['.', 'allow allow allow allow allow'],
    ['.env', 'ask ask deny allow allow'],
    ['out-link', 'ask ask deny allow allow'],
    ['../project-two/a', 'ask ask deny allow allow'],
  ]) {
    t.equal(acrossModes({ kind: 'read', path: join(workspace, path) }), expected, `read ${path}`);
  }
  for (const [paths, expected] of [
    ['src/new.js .gitignore .github/a.yml', 'ask allow deny deny allow'],
    ['.hermes/plans/a.md', 'ask allow allow allow allow'],
    ['.hermes/plans/a.md README.md', 'ask allow deny deny allow'],
    ...[
      '.hermes/plans/a.sh',
      '.hermes/plans/AGENTS.md',
      '.hermes/skills/a.md',
      '.GIT/config',
      'sub/.git',
      'sub/AGENTS.md',
    ]
      .concat('.env', '../.hermes/config.yaml', '../notes/a', 'dangling-link')
      .map((path) => [path, 'ask ask deny deny allow']),
  ]) {
    const action = { kind: 'write', paths: paths.split(' ').map((path) => join(workspace, path)), diff: '' };
    t.equal(acrossModes(action), expected, `write ${paths}`);
  }
});

t.test('background processes', async (t) => {
  const input = (text, process, sandboxed) => acrossModes({ kind: 'input', text, process, sandboxed });
  t.equal(input('y\n', 'npm init', false), 'ask ask deny deny allow');
  t.equal(input('reboot\n', 'node game.js', true), 'allow allow deny deny allow');
  t.equal(input('make\n', 'bash', true), 'allow allow deny deny allow');
  t.equal(input('rm -rf build\n', 'bash', true), 'ask ask deny deny allow');
  t.equal(input('rm -rf /\r', '/bin/bash -i', false), 'deny deny deny deny deny');
  t.equal(acrossModes({ kind: 'inspect' }), 'allow allow allow allow allow');
});

t.test('the sandbox', async (t) => {
  const smart = { mode: 'smart' };
  t.match(judge('make', smart), { decision: 'allow', rule: 'sandbox', sandboxed: true, readOnly: false });
  t.match(judge('ls', smart), { decision: 'allow', rule: 'read-only', sandboxed: false, readOnly: true });
  t.match(judge('make > /tmp/only-in-the-sandbox/log', smart), { decision: 'allow', sandboxed: true });
  const leaving = { ...smart, leaveSandbox: true };
  t.match(judge('make test', leaving), {
    decision: 'ask',
    rule: 'leave-sandbox',
    sandboxed: false,
    proposals: ['make test *'],
  });
  t.match(judge('make test', { ...leaving, granted: ['make test *'] }), { decision: 'allow', sandboxed: false });
  t.equal(judge('ls', leaving).decision, 'allow');
});

t.test('the environment decides what a name means', async (t) => {
  t.equal(judge('ls', { env: { PATH: `${workspace}/tools:/bin` } }).decision, 'ask');
  t.equal(judge('cat README.md', { env: { PATH: `${workspace}/tools:/bin` } }).decision, 'allow');
  t.equal(judge('cd tools && ls', { env: { PATH: ':/bin' } }).decision, 'ask');
  t.equal(judge('cd notes && ls', { env: { CDPATH: home } }).decision, 'ask');
  t.equal(judge('cat $FILE', { env: { FILE: 'README.md' } }).decision, 'allow');
  t.equal(judge('cat $FILE', { env: { FILE: 'README.md .e*' } }).decision, 'ask');
  t.equal(judge('pager=x; ls', { env: { pager: 'less' } }).decision, 'ask', 'an exported variable reaches programs');
  t.equal(judge('sudo -S ls', { env: { SUDO_PASSWORD: 'dummy' } }).decision, 'ask');
  t.equal(judge('ls', { cwd: home }).decision, 'ask');
  t.equal(judge('grep -r a .', { cwd: home, workspace: home }).rule, 'credential');
});

t.test('what is too large to check is refused even under bypass', async (t) => {
  for (const command of [
    `echo ${'a'.repeat(200_000)}`,
    `${'echo $('.repeat(400)}ls${')'.repeat(400)}`,
    `${'( '.repeat(5000)}ls${' )'.repeat(5000)}`,
    `${'eval '.repeat(300)}ls`,
    `${'env '.repeat(5000)}ls`,
    `echo ${'{1..999} '.repeat(10_000)}`,
  ]) {
    t.match(judge(command, { bypass: true }), { decision: 'deny', rule: 'floor' }, command.slice(0, 12));
  }
  t.equal(judge(`cat ${'{a,b}'.repeat(40)}`).decision, 'ask');
  t.equal(judge(`cat ${'a/'.repeat(50_000)}`).decision, 'ask');
  t.equal(judge('cat {1..999999999}').decision, 'ask');
  t.equal(judge(`a=aaaaaaaa; ${'a=$a$a; '.repeat(60)}cat $a`).decision, 'ask');
  t.equal(judge('while true; do cd src; ls; done').decision, 'ask');
  t.equal(judge(`cat > notes.md <<'E'\n${'a line of text\n'.repeat(5000)}E`, { mode: 'smart' }).decision, 'allow');
});

t.test('a command that uses a secret variable asks, whatever its name', async (t) => {
  const ruleFor = (name) => judge(`echo $${name}`, { env: { [name]: 'dummy' } }).rule;
  for (const name of ['PGPASSWORD', 'GH_PAT', 'DB_PASS', 'API_KEY_FILE']) t.equal(ruleFor(name), 'credential', name);
  t.equal(judge('echo $MAX_TOKENS', { env: { MAX_TOKENS: '5' } }).decision, 'allow');
});
