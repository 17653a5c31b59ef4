import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import t from 'tap';
import * as tar from 'tar';
import { openSession } from '../support/engine.js';
import { png } from '../support/images.js';
import { run, sessionFiles, spoken } from '../support/program.js';
import { writeFiles } from '../support/scratch.js';
import { makeWorld } from '../support/world.js';

const IMAGE = png().toString('base64');
const timesIn = (text, part) => text.split(part).length - 1;
const OLD_HOME = fileURLToPath(new URL('../fixtures/home-0.1', import.meta.url));
const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
const read = (root, name) => readFileSync(join(root, name), 'utf8');
const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const skill = (name) => `---\nname: ${name}\ndescription: Does it\n---\nSteps.\n`;

function link(root, name, target) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  symlinkSync(target, join(root, name));
}

async function exportAndImport(t, world) {
  const exported = await run(world, ['profile', 'export']);
  const imported = await run(world, ['profile', 'import', 'default.tar.gz', '--name', 'copy']);
  t.match([exported, imported], [{ code: 0 }, { code: 0 }]);
  const said = exported.stdout.replace(/Exported .*\n/, '');
  t.ok(imported.stdout.startsWith(said), 'the import says the same');
  const archived = execFileSync('tar', ['-xzOf', join(world.project, 'default.tar.gz')], { encoding: 'utf8' });
  return { said, archived, copy: join(world.hermesHome, 'profiles/copy') };
}

t.test('an image is stored once, and is there after a resume and in a branch', async (t) => {
  const world = await makeWorld(t, { files: { 'a.png': png() }, replies: ['Seen.', 'Still.', 'Branched.'] });
  await run(world, ['--image', 'a.png', '-z', 'look']);
  await run(world, ['-c', '-z', 'again']);
  const [original] = sessionFiles(world);
  const session = await openSession(t, world, { resume: { session_id: /([^/]+)\.jsonl$/.exec(original)[1] } });
  await session.command('/branch Other');
  await run(world, ['-r', 'Other', '-z', 'more']);
  t.same(
    [
      ...sessionFiles(world).map((file) => readFileSync(file, 'utf8')),
      ...world.model.requests.map(({ messages }) => JSON.stringify(messages)),
    ].map((text) => timesIn(text, IMAGE)),
    [1, 1, 1, 1, 1],
  );
});

t.test('a session that holds an image twice opens, also after an export', async (t) => {
  const world = await makeWorld(t, { files: { 'a.png': png() }, replies: ['Seen.', 'Still.', 'Again.'] });
  await run(world, ['--image', 'a.png', '-z', 'look']);
  const [file] = sessionFiles(world);
  const records = readFileSync(file, 'utf8').trimEnd().split('\n').map(JSON.parse);
  const { attachments } = records.find(({ type }) => type === 'input');
  writeFileSync(file, jsonLines(records.map((each) => (each.type === 'user' ? { ...each, attachments } : each))));
  t.equal(timesIn(readFileSync(file, 'utf8'), IMAGE), 2);
  await exportAndImport(t, world);
  for (const profile of ['default', 'copy']) await run(world, ['-p', profile, '-c', '-z', 'again']);
  t.same(
    world.model.requests.map(({ messages }) => timesIn(JSON.stringify(messages), IMAGE)),
    [1, 1, 1],
  );
});

t.test('no secret is in an archive, a transcript or a report', async (t) => {
  const config = `mcp_servers:
  db: {command: sh, args: [-c, 'echo "$@" >&2', sh, --api-key, leak-arg-1, "postgresql://u:leak-db-2@localhost/db"]}
  web: {enabled: false, url: "http://127.0.0.1:1/mcp?api_key=leak-url-3", headers: {X-Api-Key: leak-header-4}}
`;
  const linked = { parent: null, at: 1 };
  const replay = (text) => JSON.stringify({ summary: [{ text }], encrypted_content: 'token=sealed-bytes' });
  const world = await makeWorld(t, {
    home: {
      'config.yaml': config,
      '.env': 'SERVICE_TOKEN=leak-env-5\n',
      'skills/a/SKILL.md': `${skill('a')}Use leak-env-5 or ${TOKEN}.\n`,
      'skills/a/wide.txt': Buffer.from('\ufeffleak-env-5 é', 'utf16le'),
      'skills/a/cache.bin': '\0leak-env-5',
      'skills/a/credentials.json': '{"password": "leak-file-6"}',
      'tui/mask-key.json': '{"version": 1, "key": "leak-mask-7"}',
      'tui/mcp-tokens.json': '{"access_token": "leak-login-8"}',
      'tui/sessions/old.jsonl': `${jsonLines([
        { ...linked, id: 'a', type: 'partial', text: 'DB_PASS', restart: true },
        { ...linked, id: 'b', type: 'partial', text: 'WORD=leak-parts-9', restart: false },
        {
          ...linked,
          id: 'c',
          type: 'assistant',
          content: [
            { type: 'tool_call', input: { password: 'leak-call-10' } },
            { type: 'thinking', signature: replay('DB_PASSWORD=leak-thought-14') },
          ],
        },
        { ...linked, id: 'd', type: 'tool_result', text: 'leak-env-5 ok', colors: [[11, 2, 'green', null]] },
      ])}{"text": "DB_PASSWORD=leak-torn-11`,
    },
    replies: ['Noted leak-arg-1.'],
  });
  link(world.hermesHome, 'skills/a/notes.md', '../../.env');
  const session = await openSession(t, world);
  await session.turn('DB_PASSWORD=leak-typed-12 mysql://me:leak-typed-13@db/app and leak-url-3');
  const report = readFileSync(/Wrote (.*)/.exec(await session.command('/debug'))[1], 'utf8');
  const transcript = (await run(world, ['sessions', 'export', session.snapshot.session_id])).stdout;
  const { said, archived, copy } = await exportAndImport(t, world);
  t.same(
    [report, transcript, archived].map((text) => text.match(/leak-[\w-]+|ghp_\w+/g)),
    [null, null, null],
  );
  t.match(archived, JSON.stringify(replay('DB_PASSWORD=[redacted]')), 'what is sealed stays');
  t.match(archived, '"text":"[redacted] ok"}', 'no colour is left in the wrong place');
  t.match(report, '"--api-key","[redacted]"');
  for (const text of [transcript, archived])
    t.match(text, 'DB_PASSWORD=[redacted] mysql://me:[redacted]@db/app and [redacted]');
  t.equal(read(copy, 'skills/a/SKILL.md'), `${skill('a')}Use [redacted] or [redacted].\n`);
  t.equal(readFileSync(join(copy, 'skills/a/wide.txt'), 'utf16le'), '\ufeff[redacted] é');
  t.match(
    said,
    /^Changed:\n {2}config.yaml: .* mcp_servers.db.args, mcp_servers.web.url, .*X-Api-Key\n.*SKILL.md.*old.jsonl/,
  );
  t.match(
    said,
    /Left out:[^]*\.env, .*credentials.json, .*notes.md, .*mask-key.json, .*mcp-tokens.json: keys.*\n.*cache.bin/,
  );
});

t.test('names, code and prose come back as they were, and the profile starts', async (t) => {
  const world = await makeWorld(t, { replies: ['Use postgres with lm-studio.', 'Started.'] });
  const kept = {
    'config.yaml': `providers:
  lm-studio: {base_url: "http://127.0.0.1:1/v1", api_key: lm-studio}
mcp_servers:
  postgres: {enabled: false, command: postgres-mcp}
  shop-database: {enabled: false, command: shop-database-mcp}
`,
    'SOUL.md': 'We run postgres as shop-database, and lm-studio.\r\n',
    'memories/MEMORY.md': Buffer.from('caf\xe9 postgres', 'latin1'),
    'skills/postgres/SKILL.md': `${skill('postgres')}POSTGRES_PASSWORD=postgres\npostgres://user:pass1234@localhost\n`,
    'skills/postgres/run.py': 'hf_model_name_or_path = "bert"\nCACHE_KEY="user_profile_v2"\ntoken = read_token(path)\n',
  };
  writeFiles(world.hermesHome, { ...kept, '.env': 'POSTGRES_PASSWORD=postgres\nSHOP_PASSWORD=shop-database\n' });
  await run(world, ['-z', 'postgres?']);
  const { said, copy } = await exportAndImport(t, world);
  for (const [name, content] of Object.entries(kept))
    t.same(readFileSync(join(copy, name)), Buffer.from(content), name);
  t.notMatch(said, /config.yaml|SOUL|MEMORY/);
  t.match(said, /to be checked:\n.*postgres\/SKILL.md/);
  t.match(await run(world, ['-p', 'copy', '-c', '-z', 'more']), { code: 0, stdout: 'Started.' });
  t.same(spoken(world.model.requests[1]).slice(0, 2), ['user: postgres?', 'assistant: Use postgres with lm-studio.']);
});

t.test('an export and a snapshot hold all that the profile loads, and name the rest', async (t) => {
  const own = {
    'config.yaml': 'skills: {external_dirs: [more, ~/team]}\n',
    'SOUL.md': 'Be kind.',
    'skill-bundles/all.yaml': 'skills: [ship]',
    'more/c/SKILL.md': skill('c'),
    ...Object.fromEntries(
      ['Gemfile', 'Gemfile.lock', 'uv.lock', 'a.tmp', '.env.example', 'run.sh'].map((name) => [
        `skills/b/${name}`,
        name,
      ]),
    ),
    'tui/plugins/p/yarn.lock': 'yarn',
    'tui/sessions/old.jsonl': '{}\n',
  };
  const dotfiles = { 'skills/ship/SKILL.md': skill('ship'), 'memories/USER.md': 'Likes tea.' };
  const all = { ...own, ...dotfiles };
  const others = { 'state.db': '', 'tui/logs/agent.log': '', 'skills/b/.git/HEAD': '', '../team/d/SKILL.md': '' };
  const passing = { 'tui/.memory.lock': '', 'memories/USER.md.lock': '', 'skills/b/.hermes-1-a.tmp': '' };
  const world = await makeWorld(t, { home: { ...own, ...others, ...passing } });
  const home = world.hermesHome;
  writeFiles(world.root, dotfiles);
  for (const name of ['skills/ship', 'memories/USER.md']) link(home, name, join(world.root, name));
  link(home, 'skills/gone', 'nowhere');
  link(home, 'skills/b/up', '../..');
  writeFiles(home, { 'skills/b/venv/pyvenv.cfg': '' });
  execFileSync('mkfifo', [join(home, 'skills/b/pipe')]);
  chmodSync(join(home, 'skills/b/run.sh'), 0o755);
  utimesSync(join(home, 'tui/sessions/old.jsonl'), 1000, 1000);
  const archived = { folder: join(home, 'skills/b') };
  const made = (root) => [
    { folder: join(root, 'skills/ship') },
    { folder: join(root, 'skills/x'), archived: { folder: archived.folder.replace(home, root) } },
  ];
  writeFiles(home, { 'tui/skills.json': JSON.stringify({ skills: made(home) }) });
  const isWhole = (root) => {
    t.same(
      Object.keys(all).map((name) => read(root, name)),
      Object.values(all),
    );
    t.ok(statSync(join(root, 'skills/b/run.sh')).mode & 0o100);
    t.equal(statSync(join(root, 'tui/sessions/old.jsonl')).mtimeMs, 1_000_000);
  };

  const { said, copy } = await exportAndImport(t, world);
  isWhole(copy);
  t.same(JSON.parse(read(copy, 'tui/skills.json')).skills, made(copy), 'its curator looks after its own skills');
  t.same(
    [...said.matchAll(/^ {2}(.*?): /gm)].map(([, path]) => path),
    [
      'skills/b/.git',
      'skills/b/pipe',
      'skills/b/up',
      'skills/b/venv',
      'skills/gone',
      'tui/logs',
      join(home, '../team'),
      'state.db',
    ],
  );

  const { stdout } = await run(world, ['backup', 'create']);
  t.ok(stdout.startsWith(said), 'a snapshot lacks the same');
  writeFiles(home, Object.fromEntries(Object.keys(all).map((name) => [name, 'spoilt: ['])));
  rmSync(join(home, 'skills/b/run.sh'));
  t.match(await run(world, ['backup', 'restore', /snapshot (\d\w+)/.exec(stdout)[1]]), { code: 0, stdout: /state.db/ });
  isWhole(home);
  t.ok(['skills/ship', 'memories/USER.md'].every((name) => lstatSync(join(home, name)).isSymbolicLink()));
});

t.test('a name that is not UTF-8 is not passed over in silence', { skip: process.platform !== 'linux' }, async (t) => {
  const world = await makeWorld(t, { home: { 'skills/a/SKILL.md': skill('a') } });
  const odd = Buffer.concat([Buffer.from(join(world.hermesHome, 'skills/a/caf')), Buffer.of(0xe9)]);
  writeFileSync(odd, '');
  t.match((await exportAndImport(t, world)).said, /skills\/a\/caf.: its name is not UTF-8/);
  rmSync(odd);
});

t.test('a restore names what it could not put back, and goes on', async (t) => {
  const large = 'x'.repeat(17 * 1024 ** 2);
  const world = await makeWorld(t, { home: { 'SOUL.md': 'a', 'skills/large': large }, replies: ['One.'] });
  await (await openSession(t, world)).turn('go');
  const [, id] = /snapshot (\d\w+)/.exec((await run(world, ['backup', 'create'])).stdout);
  rmSync(join(world.hermesHome, 'SOUL.md'));
  writeFiles(world.hermesHome, { 'SOUL.md/in the way': '', 'skills/large': 'cut' });
  t.match(await run(world, ['backup', 'restore', id]), {
    code: 2,
    stdout: /Not restored:\n.*\.jsonl: in use\n {2}SOUL.md: /,
    stderr: /1 file .* could not be restored/,
  });
  t.ok(read(world.hermesHome, 'skills/large') === large);
});

t.test('what is too large is left out of an export, and refused at its header by an import', async (t) => {
  const world = await makeWorld(t, { home: { 'tui/sessions/huge.jsonl': '', 'tui/sessions/small.jsonl': '{}\n' } });
  truncateSync(join(world.hermesHome, 'tui/sessions/huge.jsonl'), 5 * 1024 ** 3);
  const { said, copy } = await exportAndImport(t, world);
  t.match(said, /huge.jsonl: an archive holds at most 4 GiB/);
  t.same(readdirSync(join(copy, 'tui/sessions')), ['small.jsonl']);

  // It ends after the header, so whoever read on would call it cut short.
  const header = new tar.Header({ path: 'p/huge', type: 'File', size: 5 * 1024 ** 3, mode: 0o600 });
  header.encode();
  const whole = readFileSync(join(world.project, 'default.tar.gz'));
  writeFiles(world.project, { 'huge.tgz': gzipSync(header.block), 'cut.tgz': whole.subarray(0, -30), 'empty.tgz': '' });
  t.match(await run(world, ['profile', 'import', 'huge.tgz']), { code: 2, stderr: /too large: p\/huge/ });
  for (const name of ['cut.tgz', 'empty.tgz', 'missing.tgz'])
    t.match(await run(world, ['profile', 'import', name]), { code: 2, stderr: /Cannot import/ }, name);
  t.same(readdirSync(dirname(copy)), ['copy']);
});

t.test('an archive and a snapshot of version 0.1 come back', async (t) => {
  const world = await makeWorld(t);
  const snapshot = join(world.hermesHome, 'tui/snapshots/20261225_134202000');
  cpSync(OLD_HOME, snapshot, { recursive: true });
  writeFiles(snapshot, { 'snapshot.json': '{"version":1,"label":"","at":1,"files":9}' });
  // Version 0.1 made it from that home.
  cpSync(join(OLD_HOME, '../export-0.1.tar.gz'), join(world.project, 'old.tar.gz'));
  t.match(await run(world, ['backup', 'restore', '20261225_134202000']), { code: 0 });
  t.match(await run(world, ['profile', 'import', 'old.tar.gz']), { code: 0, stdout: /Not in use:\n.*kanban/ });
  const names = readdirSync(OLD_HOME, { recursive: true }).filter((name) => statSync(join(OLD_HOME, name)).isFile());
  for (const root of [world.hermesHome, join(world.hermesHome, 'profiles/old')])
    t.same(
      names.map((name) => read(root, name)),
      names.map((name) => read(OLD_HOME, name)),
    );
  t.notOk(existsSync(join(world.hermesHome, 'snapshot.json')));
});
