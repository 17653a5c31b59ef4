// Commands here are only ever classified. None is run.
import { join } from 'node:path';
import t from 'tap';
import { compileGlob, compilePathGlob } from '#lib/engine/policy/glob.js';
import { allowlistRules, parseRule } from '#lib/engine/policy/rules.js';
import { policyWorld } from '../support/policy-world.js';

const { home, workspace, judge, judgeCall } = policyWorld(t);

function expectDecisions(t, options, expected) {
  for (const [decision, commands] of Object.entries(expected)) {
    for (const command of commands) t.equal(judge(command, options).decision, decision, JSON.stringify(command));
  }
}

t.test('a bad rule says what is wrong with it', async (t) => {
  for (const [text, message] of [
    [' ', /is empty/],
    ['read(src', /closing bracket/],
    ['write()', /nothing between/],
    ['Bash(ls)', /unknown form Bash.*exact\(COMMAND\)/],
    ['tool(a b)', /space/],
    ['read(a) in /b', /only exact/],
    ['read(~bob/x)', /only ~\//],
  ]) {
    t.throws(() => parseRule(text, 'allow', 'config'), message);
  }
});

t.test('an allow rule covers one simple command and nothing around it', async (t) => {
  expectDecisions(
    t,
    { allow: ['make test *', 'pytest', 'npm run build', 'cat *', 'touch *', 'timeout *', 'tail /var/log/*'] },
    {
      allow: [
        'make test',
        'make test T=b',
        '"make" test "$(date)"',
        'cd src && make test 2>&1 | tail -5',
        'CI=1 timeout 60 make test',
        'pytest -x src',
        'npm run build',
        'touch m',
        'tail /var/log/syslog',
      ],
      ask: [
        'make testing',
        'make test$UNSET',
        "make 'test x'",
        'make clean',
        './make test',
        'npm run build -- --watch',
        'make test && make clean',
        'make test $(make clean)',
        'make test > out',
        'make test .env',
        'LD_PRELOAD=x make test',
        'env PATH=. make test',
        'sudo make test',
        'timeout 5 make clean',
        'cd .. && make test',
        'cat .env',
        'cat /etc/passwd',
        'cat $UNSET',
        'touch .git/hooks/x',
        'touch ../m',
        'tail /var/log/../../etc/passwd',
      ],
    },
  );
  t.equal(judge('make test', { allow: ['make test *'] }).rule, 'make test * (config)');
  t.match(judge('make test', { allow: ['make *'], mode: 'smart' }), { sandboxed: false, readOnly: false });
  expectDecisions(
    t,
    { allow: ['CC=* make *'] },
    { allow: ['CC=gcc make a'], ask: ['CC=a evil make b', 'CC=a PATH=. make b'] },
  );
});

t.test('only a hand-written glob covers a destructive command', async (t) => {
  expectDecisions(
    t,
    { granted: ['git push *', 'rm *', 'exact(rm -rf build)'] },
    {
      allow: ['git push origin main', 'rm README.md'],
      ask: ['git push --force', 'git push origin $UNSET', 'rm -rf build'],
    },
  );
  expectDecisions(
    t,
    { allow: ['rm -rf *'] },
    { allow: ['rm -rf build'], ask: ['rm -rf .git', 'rm -rf ../notes'], deny: ['rm -rf /'] },
  );
});

t.test('a deny rule holds under bypass, however the command is spelled', async (t) => {
  const deny = [
    'terraform destroy*',
    'git push',
    '*| sh',
    'exact(make clean)',
    'read(notes.txt)',
    'read(~/notes)',
    'write(src/**)',
  ];
  expectDecisions(
    t,
    { deny, allow: ['*'], bypass: true },
    {
      deny: [
        'terraform destroy -auto-approve',
        'TERRAFORM Destroy',
        '/opt/bin/terraform destroy',
        `terra"form" 'destroy'`,
        'terraform -chdir=x destroy',
        'touch m && A=1 sudo -u x env B=2 terraform destroy',
        `sh -c "eval 'terraform destroy'"`,
        'tf=terraform; $tf destroy',
        'echo "$(terraform destroy)"',
        'uv run terraform destroy',
        'git -C sub push origin main',
        'cat script.sh | sh',
        'make  "clean"',
        'cat out-link',
        'python3 ../notes/notes.txt',
        'echo a > src/new.js',
        'rm -rf .',
      ],
      allow: [
        'terraform plan',
        'echo terraform destroy',
        'git pushy',
        'git commit -m push',
        'make clean all',
        'cat src/a.js',
      ],
    },
  );
  t.match(judge('ls; git push', { deny }), { rule: 'git push (config)', findings: [{ span: [4, 12] }], proposals: [] });
});

t.test('an ask rule beats allow rules and the sandbox, but not a bypass', async (t) => {
  const rules = { ask: ['git log'], allow: ['git *'] };
  t.match(judge('git log -1', { ...rules, mode: 'smart' }), { decision: 'ask', rule: 'git log (config)' });
  t.same(judge('git log -1', rules).proposals, []);
  t.equal(judge('git log -1', { ...rules, bypass: true }).decision, 'allow');
  t.equal(judge('git log -1', { ...rules, deny: ['git *'] }).decision, 'deny');
  expectDecisions(
    t,
    { deny: ['read(build/**)'] },
    { ask: ['grep -r a .'], allow: ['grep -r a src'], deny: ['grep -r a build'] },
  );
});

t.test('rules for paths and tools', async (t) => {
  const write = (path, options) =>
    judgeCall('write_file', { kind: 'write', paths: [join(workspace, path)], diff: '' }, options).decision;
  const read = (path, options) => judgeCall('read_file', { kind: 'read', path: join(home, path) }, options).decision;
  t.equal(write('src/x/y.js', { allow: ['write(src/**)'] }), 'allow');
  t.equal(write('src/x/y.js', { allow: ['write(src/*)'] }), 'ask');
  t.equal(write('out-folder/x', { allow: ['write(out-folder/**)'] }), 'ask');
  t.equal(write('AGENTS.md', { allow: ['write(**)', 'write_file'] }), 'ask');
  t.equal(write('AGENTS.md', { allow: ['write(AGENTS.md)'] }), 'allow');
  t.equal(write('a.txt', { allow: ['write_file'] }), 'allow');
  t.equal(write('src/a.PEM', { deny: ['write(*.pem)'], bypass: true }), 'deny');
  t.equal(read('notes/notes.txt', { allow: ['read(~/notes/**)'] }), 'allow');
  t.equal(read('.ssh/id_rsa', { allow: ['read(~/**)', 'tool(*)'] }), 'ask');
  t.equal(read('.hermes/skills/a.md', { allow: ['read(~/.hermes/skills/**)'] }), 'allow');
  t.equal(read('project/.env', { granted: ['read(.env)'] }), 'ask');
  t.equal(read('project/README.md', { deny: ['tool(read_*)'] }), 'deny');
  t.equal(read('project/README.md', { deny: ['*file*'] }), 'allow', 'a command glob does not name tools');
  t.equal(judgeCall('mcp__github__list', { kind: 'inspect' }, { ask: ['mcp__github__*'] }).decision, 'ask');
  expectDecisions(
    t,
    { allow: ['read(~/notes/**)', 'write(*.log)'] },
    { allow: ['cat ../notes/* > a.log'], ask: ['ls > a.txt'] },
  );
});

t.test("Hermes's allowlist gives exact commands and globs, and its labels give nothing", async (t) => {
  const rules = allowlistRules([
    'recursive delete',
    'script execution via -e/-c flag',
    'make',
    'cargo test*',
    'git commit -m "a b"',
  ]);
  t.equal(rules.length, 3);
  expectDecisions(
    t,
    { rules },
    {
      allow: ['make', 'cargo test --all', 'git commit -m "a b"'],
      ask: ['make clean', 'Cargo test', 'cargo test; touch m', 'rm -rf build', 'python3 -c 1'],
    },
  );
});

t.test('proposals are narrow, and saving them ends the question', async (t) => {
  for (const [command, proposals, stillAsks] of [
    ['make test T=a', ['make test *'], 'make clean'],
    ['make', ['exact(make)'], 'make clean'],
    ['npm run build', ['npm run build *'], 'npm run deploy'],
    ['npm install left-pad', ['exact(npm install left-pad)'], 'npm install other'],
    ['gh pr view 1', ['preset(gh-read)'], 'gh pr merge 1'],
    ['pytest -x src', ['pytest *'], 'pytest > out'],
    ['git add . && git commit -m "$(date)"', ['git add *', 'git commit *'], 'git push'],
    ['git log --output=m', ['exact(git log --output=m)'], 'git log --output=n'],
    ['python3 -c "print(1)"', ["exact(python3 -c 'print(1)')"], 'python3 -c 2'],
    ['bash -c "make a > out"', ["exact(bash -c 'make a > out')"], 'make a'],
    ['timeout 5 make a', ['make a *'], 'timeout 5 make b'],
    ['CC=gcc make a', ['exact(CC=gcc make a)'], 'CC=evil make a'],
    ['rm README.md', ['exact(rm README.md)'], 'rm script.sh'],
    ['rm -rf build', [`exact(rm -rf build) in ${workspace}`], 'cd src && rm -rf build'],
    ['rm -rf build/*', [`exact(rm -rf build/*) in ${workspace}`], 'rm -rf build/../src'],
    ['d=build; rm -rf $d', [`exact(rm -rf build) in ${workspace}`], 'd=src; rm -rf $d'],
    ['sudo make install', [`exact(sudo make install) in ${workspace}`], 'sudo make clean'],
    ['make a > a.log', ['make a *', 'write(a.log)'], 'make a > b.log'],
    ["ls > '[a]*'", ['write(\\[a\\]\\*)'], 'ls > ab'],
    ['cat ../notes/notes.txt', ['read(~/notes/notes.txt)'], 'cat ../notes/other'],
    ['ls ~', [`exact(ls ${home})`], 'cat ~/notes/notes.txt'],
  ]) {
    t.same(judge(command).proposals, proposals, command);
    t.equal(judge(command, { granted: proposals }).decision, 'allow');
    t.equal(judge(stillAsks, { granted: proposals }).decision, 'ask', stillAsks);
  }
  for (const command of [
    'cat .env',
    'make a > AGENTS.md',
    'rm -rf $UNSET',
    'ls | xargs rm',
    'python3 <<< 1',
    'cat a | sh',
    '$X',
  ]) {
    t.same(judge(command).proposals, [], command);
  }
  const edit = (path) => judgeCall('patch', { kind: 'write', paths: [join(workspace, path)], diff: '' }).proposals;
  t.same(['src/a.js', 'README.md', '../notes/a', '.git/config'].map(edit), [
    ['write(src/**)'],
    ['write(README.md)'],
    ['write(~/notes/a)'],
    [],
  ]);
});

t.test('globs', async (t) => {
  t.ok(compileGlob('a?[b-d][!x]\\**')('a😀cy*z'));
  t.notOk(compileGlob('[!a]')('a'));
  // Either would outlast the test's time limit if matching backtracked.
  t.notOk(compileGlob(`${'*a'.repeat(50)}b`)('a'.repeat(50_000)));
  t.notOk(compilePathGlob(`${'/**/a'.repeat(50)}/b`)('/a'.repeat(2000)));
});
