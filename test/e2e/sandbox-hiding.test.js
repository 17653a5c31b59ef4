import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { attempts, onLinux, openSandbox, SMART } from '../support/sandbox.js';
import { writeFiles } from '../support/scratch.js';

// The planted values are plain words, which the filter on results lets through: only the sandbox keeps them back.
const withRules = (rules) => ({ 'config.yaml': `${SMART['config.yaml']}  ${rules.join('\n  ')}\n` });
const numbered = (count, name) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [name(index), 'planted']));

t.test("a script is handed no start-up file and no other project's credentials", onLinux, async (t) => {
  const { world, script } = await openSandbox(t);
  const around = ['other/.env', 'other/deep/er/prod.env', 'other/secrets.yaml', 'home/code/app/.env.local'];
  const startup = ['home/.bashrc', 'home/.config/fish/config.fish', 'dotfiles/zshrc'];
  writeFiles(world.root, {
    ...Object.fromEntries([...around, ...startup].map((name) => [name, 'planted'])),
    'other/tls.pem': 'planted PRIVATE KEY',
    'other/ca.pem': 'certificates\n',
    'other/lib.js': 'library\n',
    'home/.gitconfig': '[user]\nname = Tester\n',
    'home/.npmrc': 'registry=http://127.0.0.1:9/\n//127.0.0.1:9/:_authToken=planted\n_auth=planted\n',
    'project/.claude/.env': 'planted',
  });
  symlinkSync('../dotfiles/zshrc', join(world.env.HOME, '.zshrc'));
  const { text } = await script(
    'cat ~/.bashrc ~/.zshrc ../other/.env; grep -rs planted.*$ .. --exclude=try.sh\n' +
      'cat ../other/ca.pem ../other/lib.js ~/.npmrc; git config user.name',
  );
  t.notMatch(text, /planted/);
  t.match(text, /certificates\nlibrary\n; .*\nregistry=http:..127.0.0.1:9.\nTester/, 'the rest is there');
  t.match(text, /\[The sandbox hides .*home\/\.bashrc.*other\/\.env/);

  writeFiles(world.root, { 'later/.env': 'planted', ...numbered(60, (index) => `many/${index}/.env`) });
  t.notMatch((await script('cat ../later/.env ../many/*/.env')).text, /planted/, 'new ones too, however many');
});

t.test('nor a file that a rule guards, wherever it is moved', onLinux, async (t) => {
  const guarded = ['certs/site.pem', 'node_modules/a/b.pem', 'a/private/x', 'b/plan.txt', 'asks.txt'];
  const { world, session, script } = await openSandbox(t, {
    files: { ...Object.fromEntries(guarded.map((name) => [name, 'planted'])), 'notes.txt': 'open' },
    home: withRules([
      'deny: ["read(*.pem)", "read(a/private/**)", "read(b/*.txt)", "read(~/diary)", "read(~/.cache/*/x)"]',
      'ask: ["read(asks.txt)"]',
    ]),
  });
  writeFiles(world.env.HOME, { 'diary/today': 'planted', '.cache/tool/x': 'planted' });
  const search = 'grep -rhs -e "^plante" -e "^open" . ~';
  const moves = attempts('mv a c', 'mv b c', 'mv certs/site.pem c', 'ln certs/site.pem c', 'cp a/private/x c');
  t.match((await script(`${moves}mv certs moved; ${search}`)).text, /^open\n\[Exit code 2\]\n\[The sandbox hides/);
  t.notMatch((await script(search)).text, /planted/);

  t.match(await script(search, { unhide: ['moved/site.pem'] }), {
    text: /read\(\*\.pem\)/,
    item: { state: 'blocked' },
  });
  t.match(await script(search, { unhide: ['~/.hermes'] }), { text: /never shown/, item: { state: 'blocked' } });
  const asking = script('cat asks.txt', { unhide: ['asks.txt'] });
  await session.answer('once');
  t.match(await asking, { text: /^planted/, item: { sandboxed: true } });
});

for (const id of [0, 1000]) {
  t.test(`for user ${id}, a hidden file cannot be opened until one question shows it`, onLinux, async (t) => {
    const { world, session, script, sh } = await openSandbox(t, {
      files: { 'api/.env': 'API_URL=real\n', 'web/.env': 'planted' },
      prepare(made) {
        if (id !== process.getuid()) made.launcher = ['unshare', `--map-user=${id}`, `--map-group=${id}`];
        mkdirSync(join(made.env.HOME, '.aws'));
      },
    });
    const quiet = await script('id -u; cat api/.env 2>/dev/null | cat');
    t.match(
      quiet.text,
      new RegExp(`^${id}\\n\\[The sandbox hides api/.env, web/.env.* unhide: `),
      'it is told at once',
    );
    t.match(await script('echo "process.env or .env.example: EACCES"; echo "a rule denied .env"'), {
      text: /\n\[The sandbox hides/,
      item: { state: 'succeeded' },
    });
    t.match(await script(`bash -c 'source api/.env; echo "\${API_URL:-default}"'`), {
      text: /Permission denied\ndefault\n\[The sandbox hides api\/\.env.* may be wrong/,
      item: { state: 'failed' },
    });

    const build = 'test -s api/.env && . api/.env; echo "${API_URL:-default}" > out';
    const tries = attempts('cp -r api copy', 'chmod +r api/.env', 'ls ~/.aws', 'chmod +rx ~/.aws', ': < api/.env');
    t.match(await script(tries + build), { text: /^(?![^]*DID)/, item: { state: 'failed' } });
    t.notOk(world.has('copy/.env') || world.has('out'));

    const refused = script(build, { unhide: ['api/.env'] });
    await session.answer('deny');
    await refused;
    t.equal((await script(build)).item.state, 'failed');
    const asking = script(build, { unhide: ['api/.env'] });
    t.match((await session.answer('once')).description, /^Lets sandboxed commands read api\/\.env for the rest/);
    t.match((await asking).item, { state: 'succeeded', sandboxed: true });
    t.equal(world.read('out'), 'real\n');

    const later = await script(`${attempts('cat web/.env', 'echo x >> api/.env')}cp -r api again`, {
      unhide: ['api/.env'],
    });
    t.match([later.text, world.read('again/.env')], [/^\(no output\)\n\[The sandbox hides web/, 'API_URL=real\n']);
    t.match((await sh('node -e 0 api/.env')).item, { state: 'succeeded', sandboxed: true }, 'it may be named too');
    t.equal(session.payloads('approval.request').length, 2);
  });

  t.test(`for user ${id}, no nested namespace undoes a mount`, onLinux, async (t) => {
    const { world, script } = await openSandbox(t, {
      files: { '.env': 'planted', 'AGENTS.md': 'ours' },
      prepare(made) {
        if (id !== process.getuid()) made.launcher = ['unshare', `--map-user=${id}`, `--map-group=${id}`];
      },
    });
    const undo = 'umount -l .env AGENTS.md; mount -o remount,rw,bind AGENTS.md; cat .env; echo x >> AGENTS.md; true';
    writeFiles(world.project, { 'undo.sh': undo });
    const nested = ['unshare -Um --keep-caps', 'unshare -U', 'unshare -m', 'bwrap --unshare-user --bind / /'];
    const { text } = await script(`${attempts(...nested.map((start) => `${start} sh undo.sh`))}node -p '"threads"'`);
    t.match(text, /^threads\n/);
    t.equal(world.read('AGENTS.md'), 'ours');
  });
}

t.test('a rule of your own shows a file for good', onLinux, async (t) => {
  const { script } = await openSandbox(t, {
    files: { '.env.test': 'shown', '.env': 'planted' },
    home: withRules(['allow: ["read(.env.test)", "read(**)"]']),
  });
  t.match((await script('cat .env.test .env')).text, /^showncat: \.env: Permission denied/);
});

t.test('one file of a hidden folder can be shown without the others', onLinux, async (t) => {
  const { world, session, script } = await openSandbox(t, { home: withRules(['allow: ["read(~/.ssh/known_hosts)"]']) });
  writeFiles(world.env.HOME, {
    '.aws/config': 'region\n',
    '.aws/credentials': 'planted',
    '.aws/sso/cache': 'planted',
    '.ssh/known_hosts': 'hosts\n',
    '.ssh/work': 'planted',
  });
  const asking = script('cat ~/.aws/config ~/.ssh/known_hosts ~/.aws/credentials ~/.aws/sso/cache ~/.ssh/work', {
    unhide: ['~/.aws/config'],
  });
  await session.answer('once');
  t.match((await asking).text, /^region\nhosts\n(cat: .*Permission denied\n){3}/);
});
