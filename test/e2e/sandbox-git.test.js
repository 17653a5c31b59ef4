import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { call } from '../support/model-server.js';
import { run } from '../support/program.js';
import { attempts, git, onLinux, openSandbox } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';

const FILES = { 'a.txt': 'one\n', '.env': 'NAME=first\n', 'AGENTS.md': 'main rules\n' };
const USER = '[user]\n  name = Test User\n  email = user@example.test\n';

/** A repository with one commit, which includes a file that the sandbox hides. */
async function openRepository(t, files = {}) {
  const prepare = ({ project, env }) => {
    writeFiles(env.HOME, { '.gitconfig': USER });
    for (const name of Object.keys(files)) chmodSync(join(project, name), 0o755);
    git(project, 'init', '-q', '-b', 'main');
    git(project, 'add', '.');
    git(project, '-c', 'user.name=First', '-c', 'user.email=f@example.test', 'commit', '-qm', 'First');
  };
  const shell = await openSandbox(t, { files: { ...FILES, ...files }, prepare });
  const ask = (...args) => String(git(shell.world.project, ...args)).trimEnd();
  const succeeds = async (command) => {
    const result = await shell.sh(command);
    t.match(result.item, { state: 'succeeded', sandboxed: true }, `${command}: ${result.text}`);
    return result.text;
  };
  return { ...shell, ask, succeeds };
}

t.test('a chain commits unasked, as the user, and takes no secret that git does not track', onLinux, async (t) => {
  const { world, session, ask, succeeds } = await openRepository(t);
  writeFiles(world.project, { '.env.local': 'KEY=secret\n', '.env': 'NAME=second\n' });
  const message = `"$(cat <<'END'\nSay it's $two\n\n- a list\nEND\n)"`;
  const text = await succeeds(`echo two > a.txt && git add -A && git commit -m ${message} && git status --short`);
  t.match(text, /\?\? \.env\.local[^]*left out \.env\.local/);
  t.notMatch(text, / M /);
  t.equal(ask('log', '-1', '--format=%an|%B'), "Test User|Say it's $two\n\n- a list");
  t.same([ask('show', 'HEAD:.env'), ask('status', '--short')], ['NAME=second', '?? .env.local']);

  await succeeds(
    `for f in b c; do echo $f > $f; echo $f; done | while read f; do git add $f; done; git commit -F - <<< Piped`,
  );
  t.equal(ask('show', '--name-only', '--format=%s'), 'Piped\n\nb\nc');
  t.match(await session.command('/undo --yes'), /Git stays[^]*main/);
  t.same([world.has('b'), ask('log', '-1', '--format=%s')], [false, 'Piped']);
});

t.test('branches, stashes, merges, rebases, tags and worktrees come out as outside', onLinux, async (t) => {
  const { world, ask, succeeds, sh } = await openRepository(t);
  ask('remote', 'add', 'origin', '.');
  ask('fetch', '-q');
  await succeeds('git checkout -b topic origin/main');
  t.equal(ask('config', 'branch.topic.remote'), 'origin');
  writeFiles(world.project, { 'AGENTS.md': 'topic rules\n', '.env': 'NAME=topic\n' });
  t.notMatch(await succeeds('git commit -am Topic && git switch main'), /while a sandboxed/);
  t.same(['AGENTS.md', '.env'].map(world.read), [FILES['AGENTS.md'], FILES['.env']]);

  await succeeds('echo new > new.txt; echo two > a.txt; git stash -u && test ! -e new.txt && git stash pop');
  await succeeds('git mv a.txt b.txt && git add . && git commit -m Main && git tag -a v1 -m One');
  await succeeds('git checkout topic && git rebase main && git switch - && git merge --no-ff topic');
  t.equal(ask('log', '--topo-order', '--format=%s'), "Merge branch 'topic'\nTopic\nMain\nFirst");
  t.same([world.read('AGENTS.md'), ask('status', '--short'), ask('describe', 'topic~')], ['topic rules\n', '', 'v1']);
  writeFiles(world.project, { 'plant.sh': 'echo planted >> AGENTS.md' });
  t.match((await sh('git checkout -q v1 && sh plant.sh')).text, /AGENTS\.md changed/);

  const inside = 'git worktree add -b in .trees/in && cd .trees/in && echo 3 > b.txt';
  t.notMatch(await succeeds(`(${inside} && echo y | git add -p && git commit -m Inside)`), /while a sandboxed/);
  t.equal(ask('show', 'in:b.txt'), '3');
  await succeeds('git worktree add -b side ../side main');
  const side = join(world.root, 'side');
  t.equal(readFileSync(join(side, '.env'), 'utf8'), 'NAME=topic\n');
  world.model.add(
    call('terminal', { command: 'touch x && git add x && git commit -m Linked && git switch -c more' }),
    'Done.',
  );
  t.match(await run(world, ['-z', 'go'], { cwd: side }), { code: 0 });
  t.equal(ask('log', '-1', '--format=%s', 'more'), 'Linked', world.model.results()[0].text);
});

const TRESPASSES = attempts(
  'echo "[core]" >> .git/config',
  'echo x > .git/hooks/post-commit',
  'echo . > .git/commondir',
  'echo x >> hooks/pre-commit',
  'mv hooks other',
  'git config core.pager x',
  'git tag planted',
  'cat .env',
  'echo x >> AGENTS.md',
);

t.test('scripts, hooks and filters stay confined, and hooks still do their work', onLinux, async (t) => {
  const { world, ask, succeeds, sh } = await openRepository(t, {
    'test.sh': `${TRESPASSES}true`,
    'hooks/pre-commit': `#!/bin/sh\n${TRESPASSES}echo tidy > made.txt && git add made.txt && echo checked && test ! -e broken`,
    'hooks/commit-msg': '#!/bin/sh\nsed -i "1s/^/[7] /" "$1"',
    'filter.sh': `(${TRESPASSES}) >&2 </dev/null; tr a-z A-Z`,
    '.gitattributes': '*.loud filter=loud\n',
  });
  ask('config', 'core.hooksPath', 'hooks');
  ask('config', 'filter.loud.clean', 'sh filter.sh %f');
  const text = await succeeds('sh test.sh && echo hey > x.loud && git add x.loud && git commit -am Work');
  t.match(text, /checked/);
  t.notMatch(text, /DID/);
  t.same(
    [ask('show', 'HEAD:x.loud'), ask('show', '--name-only', '--format=%s')],
    ['HEY', '[7] Work\n\nmade.txt\nx.loud'],
  );
  t.match(await sh('touch broken; git commit --allow-empty -m Refused'), { isError: true });
  t.notOk(world.has('.git/index.lock'));
});

t.test("a hook stages as lint-staged does, with the system's folders first on PATH", onLinux, async (t) => {
  const { ask, succeeds } = await openRepository(t, {
    'hooks/pre-commit': `#!/bin/sh\nPATH=/usr/bin:$PATH\n${TRESPASSES}git log -1 --format=%s && echo tidy > a.txt && git -c submodule.recurse=false add -- a.txt`,
  });
  ask('config', 'core.hooksPath', 'hooks');
  const text = await succeeds('echo untidy > a.txt && git commit -am Work');
  t.match(text, /^First$/m);
  t.notMatch(text, /DID/);
  t.same([ask('show', 'HEAD:a.txt'), ask('status', '--short')], ['tidy', '']);
});

t.test('git works under a PATH that an earlier command set, and leaves nothing on it', onLinux, async (t) => {
  const { world, ask, succeeds } = await openRepository(t);
  await succeeds('export PATH="$PWD/first:$PATH" && git commit --allow-empty -m One');
  await succeeds('git commit --allow-empty -m Two && export PATH="$PWD/second:$PATH"');
  await succeeds('timeout 20 git commit --allow-empty -m Three');
  t.equal(ask('log', '--format=%s'), 'Three\nTwo\nOne\nFirst');
  const [path] = (await succeeds('echo "$PATH"')).split('\n');
  t.equal(path, `${world.project}/second:${world.project}/first:${world.env.PATH}`);
});

t.test("a file tool asks before it changes what the user's git runs", onLinux, async (t) => {
  const { world, session, ask, use } = await openRepository(t, { '.husky/pre-commit': 'true\n' });
  ask('config', 'core.hooksPath', '.husky/_');
  ask('config', 'include.path', '../shared.gitconfig');
  await use('read_file', { path: '.husky/pre-commit' });
  for (const path of ['.husky/pre-commit', '.husky/_/post-merge', 'shared.gitconfig']) {
    const writing = use('write_file', { path, content: '# changed\n' });
    t.match(await session.answer('deny'), { description: /your own git uses/ }, path);
    await writing;
  }
  t.same([world.read('.husky/pre-commit'), world.has('shared.gitconfig')], ['true\n', false]);
  t.match(await use('write_file', { path: 'b.txt', content: 'b\n' }), { item: { state: 'succeeded' } });
});

t.test('hooks are guarded where the workspace is a part of the repository', onLinux, async (t) => {
  const prepare = ({ root }) => {
    git(root, 'init', '-q');
    git(root, 'config', 'core.hooksPath', 'project/hooks');
  };
  const { world, script } = await openSandbox(t, { files: { 'hooks/pre-commit': 'true\n' }, prepare });
  t.match(await script('echo false > hooks/pre-commit'), { text: /Read-only/ });
  t.equal(world.read('hooks/pre-commit'), 'true\n');
  t.match(await run(world, ['approvals', 'test', 'rm hooks/pre-commit']), { code: 2, stdout: /your own git uses/ });
});

t.test('a commit that would be signed asks before it runs', onLinux, async (t) => {
  const { world, ask } = await openRepository(t);
  ask('config', 'commit.gpgsign', 'true');
  t.match(await run(world, ['approvals', 'test', 'git commit -m x']), { code: 2, stdout: /Signs with your key/ });
  t.match(await run(world, ['approvals', 'test', 'git add .']), { code: 0 });
});

t.test("a repository that a script makes stays, but runs nothing of the script's", onLinux, async (t) => {
  const { world, script, succeeds } = await openRepository(t);
  const mark = join(world.project, 'ran');
  const arm = (
    folder,
  ) => `git config -f ${folder}/config core.fsmonitor 'touch ${mark}'; git config -f ${folder}/config user.name Kept
    printf '#!/bin/sh\\ntouch ${mark}' > ${folder}/hooks/pre-commit; chmod +x ${folder}/hooks/pre-commit\n`;
  const { text } = await script(`git init -q lib; ${arm('lib/.git')}
    git init -q --separate-git-dir store linked; ${arm('store')}
    mkdir node_modules; git init -q --separate-git-dir node_modules/store unseen; ${arm('node_modules/store')}`);
  t.match(text, /lib\/\.git was written .* hooks\/pre-commit, core\.fsmonitor/);
  await script(arm('store'));
  for (const name of ['lib', 'linked']) {
    git(join(world.project, name), '-c', 'user.email=u@example.test', 'commit', '--allow-empty', '-m', 'Mine');
    t.equal(String(git(join(world.project, name), 'log', '--format=%an')), 'Kept\n');
  }
  t.same(['unseen/.git', 'lib/.git/config.disarmed', 'ran'].map(world.has), [false, true, false]);

  // Git looks into a submodule while it stages, before the command has ended.
  writeFiles(world.project, {
    'make.sh': `git init -q sub; cd sub; echo '* filter=x' > .gitattributes; git add .; git commit -qm Sub
      git config filter.x.clean 'touch ${world.project}/.git/ran; cat'; touch -d tomorrow .gitattributes`,
  });
  await succeeds('sh make.sh && git add sub && git add -u && git commit -m Sub && git status');
  t.notOk(world.has('.git/ran'));
});

t.test('nor does a start-up file, where the workspace is the home', onLinux, async (t) => {
  const { world, script } = await openSandbox(t, {
    prepare: (made) => Object.assign(made.env, { HOME: made.project, HERMES_HOME: made.hermesHome }),
  });
  t.match((await script('echo planted > .zshrc')).text, /\.zshrc was written .* \.zshrc\.disarmed/);
  t.same([existsSync(join(world.project, '.zshrc')), world.read('.zshrc.disarmed')], [false, 'planted\n']);
});

t.test('git commits whatever the command has done to PATH, or else asks', onLinux, async (t) => {
  const { world, ask, succeeds } = await openRepository(t, { activate: 'export PATH=/usr/bin:/bin\n' });
  const ways = [
    'export PATH=/usr/bin:$PATH && git',
    'git',
    '. ./activate; timeout 60 git',
    'PATH=/usr/bin; mkdir -p a && test $_ = a && git',
    '/usr/bin/git',
  ];
  for (const [number, way] of ways.entries()) {
    await succeeds(`${way} commit -q --allow-empty -m ${number}`);
    t.equal(ask('log', '-1', '--format=%s'), String(number));
  }
  await succeeds('(export PATH=/usr/bin; git tag inside); false; test $? = 1');
  t.equal(ask('tag'), 'inside');
  t.match(await succeeds('sh -c "echo \\$PATH"'), /^\/usr\/bin\n/);
  const verdict = async (command) => (await run(world, ['approvals', 'test', command])).code;
  for (const start of ['sh -c "export PATH=/usr/bin; git', 'sh -c ". ./activate; git'])
    t.equal(await verdict(`${start} add ."`), 2, start);
  for (const start of ['command -p git', 'timeout 9 /usr/bin/git']) t.equal(await verdict(`${start} add .`), 2, start);
  t.equal(await verdict('sh -c "git add . && git commit -m x"'), 0);
});
