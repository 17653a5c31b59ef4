import { execSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import t from 'tap';
import { homeAt } from '#lib/config/home.js';
import { realFiles } from '#lib/engine/workspace/local/real-files.js';
import { readRules } from '#lib/engine/policy/reading.js';
import { parseRule } from '#lib/engine/policy/rules.js';
import { removeFolder } from '#lib/engine/process/private-folder.js';
import { Arrivals } from '#lib/engine/store/arrivals.js';
import { inSeatbelt, trialInSeatbelt } from '#lib/engine/workspace/sandbox/seatbelt.js';
import { SecretFilter } from '#lib/engine/workspace/typed-secrets.js';
import { scratch } from '../support/scratch.js';
import { toolsIn } from '../support/tools.js';

t.test('an unasked reader gets no settings from the environment', async (t) => {
  const { sh } = toolsIn(scratch(t), { env: { RIPGREP_CONFIG_PATH: 'a', GIT_TRACE: 'b', LESSOPEN: 'c', MINE: 'd' } });
  const command = 'echo "$RIPGREP_CONFIG_PATH$GIT_TRACE$LESSOPEN$MINE"';
  t.equal((await sh(command, { unasked: true })).text, 'd');
  t.equal((await sh(command)).text, 'abcd');
});

t.test('an unasked git fetches no missing object', async (t) => {
  const folder = scratch(t, { 'origin/file': 'content' });
  const setUp = `cd origin; git init; git add .; git -c user.name=A -c user.email=a@example.com commit -m one
    git config uploadpack.allowFilter true; cd ..; git clone -n --filter=blob:none "file://$PWD/origin" copy
    git -C copy config remote.origin.uploadpack 'touch ${folder}/marker; git upload-pack'`;
  execSync(setUp, { cwd: folder, env: { PATH: process.env.PATH }, stdio: 'pipe' });
  const { sh } = toolsIn(folder);
  t.ok((await sh('git -C copy show HEAD:file', { unasked: true })).isError);
  t.notOk(existsSync(join(folder, 'marker')));
  await sh('git -C copy show HEAD:file');
  t.ok(existsSync(join(folder, 'marker')));
});

t.test('a secret is hidden however the output is split', async (t) => {
  const output = 'a abab-c ababab-c ab';
  for (let size = 1; size <= output.length; size++) {
    const filter = new SecretFilter(new Set());
    filter.noteKeys('wrong\x15abab-c\r', 'password');
    const pieces = output.match(new RegExp(`.{1,${size}}`, 'g'));
    t.equal(pieces.map((piece) => filter.push(piece)).join('') + filter.flush(), 'a [hidden] ab[hidden] ab');
  }
});

t.test('keys for a menu and visible lines are no secrets', async (t) => {
  const filter = new SecretFilter(new Set());
  filter.noteKeys('\x1b[B\x1b[By\r', 'raw');
  filter.noteKeys('visible\r', 'echo');
  t.equal(filter.push('yes, visible\n'), 'yes, visible\n');
});

t.test('the Seatbelt profile denies by default, and its denials follow what they narrow', async (t) => {
  const root = scratch(t, {
    'my "app" (1)/.env': '',
    'my "app" (1)/a.pem': '',
    'my "app" (1)/.env.test': '',
    'other/.env': '',
  });
  const workspace = join(root, 'my "app" (1)');
  const folders = { sessionFolder: '/s', tempFolder: '/s/tmp', scriptFolder: '/s/script', outputFolder: '/s/output' };
  const places = { workspace, userHome: '/Users/me', hermesHome: join(workspace, 'a/home') };
  const unhidden = new Set([join(workspace, '.env.test')]);
  const situation = { ...places, files: realFiles, rules: [parseRule('read(*.pem)', 'deny', 'config')], unhidden };
  const request = {
    ...places,
    ...folders,
    rules: readRules(situation),
    arrivals: new Arrivals(homeAt(scratch(t)), (text) => t.fail(text)),
  };
  const supplies = {
    proxy: new URL('http://127.0.0.1:7000'),
    ports: { reached: [5432], published: [3000] },
    caches: { folder: '/c', pinned: ['/c/cargo'] },
    files: [{ tool: 'npm', path: '/Users/me/.npmrc', standIn: '/s/settings/copy' }],
  };
  const confinement = await inSeatbelt(
    { argv: ['true'], cwd: workspace, env: {} },
    request,
    supplies,
    new AbortController().signal,
  );
  await confinement.release();
  const { argv, env } = confinement.launch;
  const rules = argv.at(-2).split('\n');
  const quoted = (path) => JSON.stringify(path);
  const position = (start, text) => rules.findIndex((rule) => rule.startsWith(start) && rule.includes(text));

  t.same(rules.slice(0, 2), ['(version 1)', '(deny default)']);
  t.notMatch(rules.join(), /SecurityServer/);
  t.same(
    rules.filter((rule) => rule.includes(' ip ')),
    [
      ...[7000, 5432, 3000].map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
      '(allow network-bind network-inbound (local ip "localhost:3000"))',
    ],
  );
  for (const rule of rules.filter((each) => each.includes('network') && !each.includes(' ip ')))
    t.match(rule, /unix-socket \(subpath "(\/s\/tmp|.*hermes-tui-\w+)"\)/);
  t.match(env, { npm_config_userconfig: '/s/settings/copy', npm_config_cache: '/c/npm' });
  t.ok(position('(deny file-write*', '(literal "/c/cargo")') > position('(allow', '(subpath "/c")'));
  const writable = position('(allow file-read* file-read-data file-write*', `(subpath ${quoted(workspace)})`);
  t.ok(writable > 0);
  const found = ['.env', 'a.pem', '../other/.env'].map((name) => join(workspace, name));
  for (const hidden of ['/Users/me/.ssh', '/Users/me/.zshrc', request.hermesHome, ...found]) {
    t.ok(position('(deny file-read-data file-write*', `(subpath ${quoted(hidden)})`) > writable, hidden);
  }
  t.ok(position('(deny file-write*', `(literal ${quoted(join(workspace, 'a'))})`) > writable);
  t.equal(position('(deny file-read-data', '.env.test'), -1);
  t.ok(position('(deny file-write*', '.env.test') > writable, 'what is shown stays read-only');

  const byName = rules[position('(deny file-write*', '(regex')];
  const pattern = new RegExp(JSON.parse(/\(regex (".*")\)/.exec(byName)[1]));
  const names = ['.git', 'a/.GIT/config', '.hermes/x', 'a/AGENTS.md', '.gitignore', 'AGENTS.mdx', 'xgit'];
  t.same(
    names.filter((name) => pattern.test(join(workspace, name))),
    names.slice(0, 4),
  );

  const own = join(workspace, '.git');
  const git = { folders: [own], mayRead: (path) => path === join(workspace, '.env'), mayWrite: (path) => path === own };
  const launch = { argv: ['git'], cwd: workspace, env: {} };
  const forGit = await inSeatbelt(launch, { ...request, git }, supplies, new AbortController().signal);
  const profile = forGit.launch.argv.at(-2);
  t.ok(
    profile.indexOf(`(allow file-write* (subpath ${quoted(own)}))`) > profile.indexOf('(deny file-write* (require-all'),
  );
  t.same(
    ['.env', 'a.pem'].map((name) => profile.includes(quoted(join(workspace, name)))),
    [false, true],
  );
  t.notMatch(rules.join(), '(allow file-write* (subpath');
});

t.test('under Seatbelt, mktemp, xcrun and new terminals get places of their own, in the trial too', async (t) => {
  const { argv, env } = trialInSeatbelt(scratch(t));
  const own = dirname(env.xcrun_db);
  t.teardown(() => removeFolder(own));
  const rules = argv.at(-2).split('\n');
  t.match([rules[1], argv.at(-1)], ['(deny default)', 'mktemp']);
  t.equal(env.DIRHELPER_USER_DIR_SUFFIX, basename(own));
  t.match(rules.at(-1), `(subpath "${own}")`);
  t.notMatch(rules.join(), `"${dirname(own)}"`, "the host's own folder is not opened");
  t.match(
    rules.filter((rule) => /ttys|ptmx|pseudo-tty/.test(rule)),
    {
      length: 4,
      0: /^\(deny file-read\* .*ttys/,
      1: '(allow pseudo-tty)',
      2: /^\(allow .*file-ioctl \(literal "\/dev\/ptmx"/,
      3: /^\(allow .*\(require-all .*ttys.*\(extension "com.apple.sandbox.pty"/,
    },
  );
});

t.test("clearing a command's folder follows no link, in it or in its place", async (t) => {
  const root = scratch(t, { 'kept/file': '', 'private/file': '', 'private/sub/file': '' });
  symlinkSync(join(root, 'kept'), join(root, 'private/link'));
  symlinkSync(join(root, 'kept'), join(root, 'replaced'));
  for (const name of ['private', 'replaced']) removeFolder(join(root, name));
  t.same(
    ['private', 'replaced', 'kept/file'].map((name) => existsSync(join(root, name))),
    [false, false, true],
  );
});
