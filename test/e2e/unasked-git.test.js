import { execSync } from 'node:child_process';
import { appendFileSync, chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { writeFiles } from '../support/scratch.js';
import { openShell } from '../support/shell-session.js';

const SET_UP = `
  git config --global user.name A; git config --global user.email a@example.com; git config --global color.ui false
  git config --global log.decorate false
  fill() { echo '*.txt diff=odd=name filter=odd=name' > .gitattributes; echo one | tee a.txt same.txt; git add .; git commit -m first; }
  git init; git init sub; (cd sub; fill; sed -i.old s/odd=name/inner/g .gitattributes; rm .gitattributes.old; git commit -am second)
  git submodule add ./sub sub; fill
  git cat-file commit HEAD | awk '/^$/ { print "gpgsig -----BEGIN PGP SIGNATURE-----" } 1' |
    git hash-object -t commit -w --stdin | xargs git reset --soft
  echo old > a.txt; git stash; echo two | tee a.txt sub/a.txt
  git config diff.submodule diff; git config status.submoduleSummary true`;

const settings = (program, driver) => `
[core]
fsmonitor = ${program}
pager = ${program}
[diff]
external = ${program}
[diff "${driver}"]
command = ${program}
textconv = ${program}
[filter "${driver}"]
clean = ${program}
smudge = ${program}
required = true
[log]
showSignature = true
[gpg]
program = ${program}
`;

const COMMANDS = [
  'git status',
  'git diff',
  'git diff --name-only',
  'git log -p',
  'git show HEAD',
  'git blame -s a.txt | cut -c 9-',
  'git stash show -p',
  'git -C sub diff',
  '(cd sub && timeout 20 git status -s)',
  'git submodule status',
  'git describe --always --dirty',
  'git config user.name',
];

t.test('git that runs unasked starts no program, writes no index, and prints what it always does', async (t) => {
  const { world, session, sh } = await openShell(t, { env: { RIPGREP_CONFIG_PATH: '/nowhere' } });
  const direct = (command) =>
    execSync(command, { cwd: world.project, env: world.env, encoding: 'utf8', stdio: 'pipe' });
  direct(SET_UP);
  const expected = COMMANDS.map((command) => direct(command).replace(/\n$/, ''));

  const marker = join(world.root, 'marker');
  const hooks = ['.git/hooks/post-index-change', 'sub/.git/hooks/post-index-change'];
  for (const hook of hooks) {
    writeFiles(world.project, { [hook]: `#!/bin/sh\necho "$0 $*" >> ${marker}\n` });
    chmodSync(join(world.project, hook), 0o755);
  }
  const program = join(world.project, hooks[0]);
  appendFileSync(join(world.project, '.git/config'), settings(program, 'odd=name'));
  appendFileSync(join(world.project, 'sub/.git/config'), settings(program, 'inner'));
  direct('touch -t 200101010000 same.txt sub/same.txt');
  const indexes = () => ['.git/index', 'sub/.git/index'].map((path) => readFileSync(join(world.project, path)));
  const before = indexes();

  for (const [index, command] of COMMANDS.entries()) {
    const { text } = await sh(command);
    t.equal(text, expected[index], command);
    t.equal(existsSync(marker) && readFileSync(marker, 'utf8'), false);
    rmSync(marker, { force: true });
  }
  t.same(indexes(), before);
  t.equal(session.payloads('approval.request').length, 0);

  for (const unguarded of ['/usr/bin/git status', 'command -p git status']) {
    const refused = sh(unguarded);
    await session.answer('deny');
    await refused;
  }
  const approved = sh('git status; printenv RIPGREP_CONFIG_PATH; touch approved');
  await session.answer('once');
  t.match((await approved).text, /nowhere/);
  t.ok(existsSync(marker), 'an approved command keeps the settings, so the program does work');
});
