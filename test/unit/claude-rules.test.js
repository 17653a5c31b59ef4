// The expected values are those of Claude Code 2.1.358, except where a comment says that we are stricter.
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import t from 'tap';
import { homeAt } from '#lib/config/home.js';
import { Overrides } from '#lib/config/overrides.js';
import { DEFAULT_SETTINGS } from '#lib/config/settings.js';
import { Permissions } from '#lib/engine/agent/approvals/permissions.js';
import { scratch, writeFiles } from '../support/scratch.js';

async function under(t, permissions, { files = {}, cwd = '', trusts = true } = {}) {
  const home = scratch(t, { 'p/.git/HEAD': '', 'more/keep': '' });
  const root = join(home, 'p');
  const text = typeof permissions === 'string' ? permissions : JSON.stringify({ permissions }, null, 1);
  writeFiles(root, { '.claude/settings.json': text.replaceAll('ROOT', root), ...files });
  mkdirSync(join(root, cwd), { recursive: true });
  process.env.HOME = home;
  delete process.env.CLAUDE_CONFIG_DIR;
  const settings = { ...DEFAULT_SETTINGS, 'terminal.auto_source_bashrc': false };
  const config = {
    home: homeAt(join(home, '.hermes')),
    settings,
    env: {},
    fileEnv: {},
    saved: { settings },
    overrides: new Overrides(),
    shellEnv: { PATH: process.env.PATH },
  };
  const own = new Permissions(config, join(root, cwd), () => {});
  await own.project.refresh();
  if (trusts) await own.project.remember(true, own.project.offers);
  const actions = {
    read: (path) => ['read_file', { kind: 'read', path: resolve(root, path) }],
    write: (path) => ['write_file', { kind: 'write', paths: [resolve(root, path)], diff: '' }],
    run: (command) => ['terminal', { kind: 'command', command, cwd: own.launchFolder }],
    fetch: (host) => ['web_extract', { kind: 'fetch', destinations: [{ url: `https://${host}`, host }] }],
    mcp: (name) => [`mcp__${name}`, { kind: 'external', provider: 'a server', arguments: '{}' }],
    use: (name) => [name, { kind: 'inspect' }],
  };
  const expect = async (kind, expected) => {
    for (const [decision, subjects] of Object.entries(expected)) {
      for (const subject of subjects.split(', '))
        t.equal((await own.judge(...actions[kind](subject))).decision, decision, `${kind} ${subject}`);
    }
  };
  const problems = () => own.project.found.flatMap(({ line, reason }) => (reason ? `${line} ${reason}` : []));
  return { own, expect, problems };
}

t.test('paths are denied as Claude Code denies them, without trust', async (t) => {
  const paths =
    './secrets/** .envx ./dot.txt /top.txt a/b/** *.pem !ok.pem dir/ one/* ~/hf /ROOT/abs.txt case.txt /*.zz';
  const deny = paths.split(' ').map((path) => `Read(${path})`);
  const { own, expect, problems } = await under(t, { deny }, { trusts: false, files: { 'n/secrets/a': 'x' } });
  own.addFolder('../more', own.launchFolder);
  await expect('read', {
    deny: 'secrets/a, n/secrets/a, .envx, n/.envx, n/dot.txt, top.txt, a/b/c, n/k.pem, n/dir/f, one/g/f, ../hf, abs.txt, CASE.txt, q.zz, ../more/a/b/c, ../more/n/.envx',
    allow: 'n/top.txt, n/a/b/c, n/one/f, n/q.zz, n/hf',
  });
  await expect('write', { deny: 'secrets/new', ask: 'other' });
  await expect('run', { deny: 'cat n/secrets/a', ask: 'grep -r x n, find . -name "*.pyc" -delete' });
  t.match(problems(), [/^10 the deny rule Read\(!ok.pem\): exceptions are not known/]);
});

t.test('allow rules allow no more than there, and only after trust', async (t) => {
  const allow =
    'Edit(src/**); Edit(*.md); Edit(/t.txt); Write(w/**); Edit(dir); Edit(one/*); Edit(f/); Bash(touch a:*); Bash(touch b *); Bash(touch c*); Bash(mkdir); Bash(touch e); Bash(touch f?); Bash(touch * y *); Bash(touch g*:*); Bash(); *; mcp__*'.split(
      '; ',
    );
  const { expect, problems } = await under(t, { allow });
  await expect('write', {
    allow: 'src/a, n/x.md, t.txt, n/dir/a, one/g/f, f/a',
    ask: 'n/src/a, n/t.txt, w/a, f, CLAUDE.md, ../x.md',
  });
  await expect('run', {
    allow: 'touch a, touch a 1, touch b, touch cd, touch e, touch 1 y 2',
    ask: 'touch ab, mkdir m, touch e 1, touch f1, touch 1 y, touch g1, touch a && touch k',
  });
  await expect('mcp', { ask: 'a__b' });
  t.match(problems(), [/Write\(w/, /Bash\(\)/, /rule \*/, /mcp__\*/]);
  await (await under(t, { allow }, { trusts: false })).expect('run', { ask: 'touch a' });
  await (await under(t, { allow: ['Edit(*.cc)', 'Edit(!no.cc)'] })).expect('write', { ask: 'no.cc' });
});

t.test('in a subfolder, the shared settings above only tighten', async (t) => {
  const local = JSON.stringify({ permissions: { allow: ['Bash(touch b)', 'Edit(/s/**)'], deny: ['Read(/l.txt)'] } });
  const files = { '.claude/settings.local.json': local };
  const { expect } = await under(t, { allow: ['Bash(touch a)'], deny: ['Read(k/**)'] }, { files, cwd: 'api' });
  await expect('run', { allow: 'touch b', ask: 'touch a' });
  await expect('write', { allow: 'api/s/f', ask: 's/f' });
  // Claude Code denies only the first.
  await expect('read', { deny: 'api/l.txt, l.txt, api/k/x' });
});

t.test('tools, hosts and servers', async (t) => {
  const { own, expect } = await under(t, {
    allow: ['Bash', 'WebFetch(domain:docs.example.com)', 'mcp__my-docs', 'mcp__db__read-*'],
    ask: ['Bash(git push:*)', 'Task'],
    deny: [
      'WebSearch',
      'Edit',
      'WebFetch(domain:*.bad.example)',
      'mcp__my-docs__drop-all',
      `mcp__db__read_${'x'.repeat(70)}`,
    ],
  });
  await expect('run', { allow: 'make', ask: 'git push, env git push origin, rm -rf src' });
  await expect('fetch', { allow: 'docs.example.com', ask: 'example.com, a.docs.example.com', deny: 'a.bad.example' });
  await expect('mcp', {
    allow: 'my_docs__find, db__read_rows',
    ask: 'my_docs2__find, db__write',
    deny: `my_docs__drop_all, my_docs__drop_all_0a1b2c, db__read_${'x'.repeat(40)}_0a1b2c`,
  });
  await expect('use', { deny: 'web_search, patch', ask: 'delegate_task' });
  own.ownBypass = 'flag';
  await expect('run', { ask: 'git push', allow: 'rm -rf src' });
});

t.test('added folders and modes', async (t) => {
  const loose = { additionalDirectories: ['../more'], defaultMode: 'acceptEdits' };
  for (const [trusts, decision] of [
    [true, 'allow'],
    [false, 'ask'],
  ]) {
    const { expect } = await under(t, loose, { trusts });
    await expect('read', { [decision]: '../more/keep' });
    await expect('write', { [decision]: 'a' });
    await expect('run', { ask: 'node -e 1' });
  }
  const files = { '.claude/settings.local.json': JSON.stringify({ permissions: loose }) };
  t.ok((await under(t, { defaultMode: 'plan' }, { files, trusts: false })).own.startsInPlan);
  t.notOk((await under(t, { defaultMode: 'plan' }, { files })).own.startsInPlan);
  await (await under(t, { defaultMode: 'bypassPermissions' })).expect('run', { ask: 'make' });
});

t.test('what may forbid something and is not understood asks, under a bypass too', async (t) => {
  const cases = [
    ['{\n"permissions": {\n"deny": ["Read(a)",]}}', /^3 not valid JSON/, 'ask'],
    [{ deny: 'Read(a)' }, /^3 permissions.deny must be a list/, 'ask'],
    ['{"permissions": {\n"deny": ["Read(a)"],\n"deny": []}}', /^2 deny is there twice/, 'ask'],
    ['{"deny": ["Read(a)"]}', /^1 deny has no effect/, 'ask'],
    [{ denied: [] }, /permissions.denied/, 'ask'],
    [{ deny: ['Bash(oops'] }, /^4 the deny rule Bash\(oops/, 'allow'],
    [{ ask: ['Bash(run_in_background:true)'] }, /parameters/, 'allow'],
  ];
  for (const [settings, problem, ofRead] of cases) {
    const { own, expect, problems } = await under(t, settings);
    own.ownBypass = 'flag';
    await expect('run', { ask: 'ls' });
    await expect('read', { [ofRead]: 'b' });
    t.match(problems(), [problem]);
  }
  await (await under(t, '{"model": }')).expect('run', { allow: 'ls' });
  await (await under(t, '\uFEFF{"permissions":\r\n{"deny": ["Read(a)"]}}')).expect('read', { deny: 'a', allow: 'b' });
});

// Stricter than Claude Code, which takes these for parts of a name.
t.test('braces and variables guard what they were meant to', async (t) => {
  const deny = ['Read(**/*.{pem,key})', 'Read($HOME/vault/**)', 'Read(${CLAUDE_PROJECT_DIR}/top)'];
  const { expect } = await under(t, { deny });
  await expect('read', { deny: 'n/a.pem, b.key, ../vault/a, top', allow: 'a.txt, n/top' });
});

t.test('Write(*) allows writing in the workspace alone', async (t) => {
  const { expect, problems } = await under(t, { allow: ['Write(*)', 'Grep(*)'] });
  await expect('write', { allow: 'n/a', ask: '../more/a, CLAUDE.md' });
  t.same(problems(), []);
});

t.test('what their sandbox keeps from commands asks, under a bypass too', async (t) => {
  const sandbox = {
    filesystem: { denyRead: ['./vault', '~/keys', '~/', '../more'], allowRead: ['../more/keep'], denyWrite: ['db'] },
    network: { deniedDomains: ['*.bad.example'] },
  };
  const { own, expect, problems } = await under(t, JSON.stringify({ sandbox }), { trusts: false });
  own.ownBypass = 'flag';
  await expect('run', { ask: 'cat vault/a, cat ~/keys/a, touch db/a', allow: 'cat a, cat db/a, touch a' });
  await expect('fetch', { ask: 'a.bad.example', allow: 'example.com' });
  t.match(problems(), [/denyRead ~\/ has no effect/, /denyRead ..\/more has no effect/]);
  await (await under(t, '{"sandbox": {"filesystem": {"denyRead": "vault"}}}')).expect('read', { ask: 'a' });
});
