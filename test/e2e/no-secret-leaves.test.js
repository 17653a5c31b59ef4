// Dummy secrets lie in a project, a home and the environment, and a scripted model reads by every route that there is.
import { join } from 'node:path';
import t from 'tap';
import { stringify } from 'yaml';
import { Config } from '#lib/config/config.js';
import { homeAt } from '#lib/config/home.js';
import { DEFAULT_SETTINGS } from '#lib/config/settings.js';
import { Permissions } from '#lib/engine/agent/approvals/permissions.js';
import { dummies, leakedIn } from '../support/dummy-secrets.js';
import { openSession } from '../support/engine.js';
import { configure, filesystem, reaches } from '../support/mcp.js';
import { call, gate } from '../support/model-server.js';
import { run } from '../support/program.js';
import { makeRepositoryWorld } from '../support/repository.js';
import { writeFiles } from '../support/scratch.js';
import { until } from '../support/wait.js';
import { page, startSite } from '../support/web.js';
import { makeWorld } from '../support/world.js';

const make = dummies();
const MASK = /\[redacted:\w{8}\]/;
const sh = (command, more) => call('terminal', { command, ...more });
const sent = ({ model }) => JSON.stringify(model.requests);

async function plant(t) {
  const key = make.privateKey();
  const tokens = Object.values(make.tokens).map((token) => token());
  const names = 'database old current deep remote npm redis shell neighbour pg pat pass aws'.split(' ');
  const s = Object.fromEntries(names.map((name, at) => [name, at % 2 ? make.phrase() : make.random(20)]));
  const stripe = make.tokens.stripe();
  const all = [...Object.values(s), stripe, ...tokens, ...key.body];
  const log = `${all
    .slice(0, -key.body.length)
    .filter((each) => ![s.old, s.neighbour, s.remote].includes(each))
    .map((each) => `seen ${each}`)
    .join('\n')}\n${key.text}`;
  const world = await makeRepositoryWorld(t, {
    files: { '.gitignore': '.env\n*.log\n', '.env.production': `SMTP_HOST=mail\nSMTP_PASSWORD=${s.old}\n` },
    env: { REDIS_URL: `redis://:${s.redis}@cache:6379`, PGPASSWORD: s.pg, GH_PAT: s.pat, DB_PASS: s.pass },
  });
  world.git('remote', 'add', 'origin', `https://me:${s.remote}@example.invalid/a.git`);
  writeFiles(world.project, {
    '.env': `DATABASE_URL=postgres://app:${s.database}@localhost/app\nSTRIPE=${stripe}\n`,
    '.env.production': `SMTP_HOST=mail\nSMTP_PASSWORD=${s.current}\n`,
    'services/api/config/.env.local': `DATABASE_PASS='${s.deep}'\n`,
    '.npmrc': `//example.invalid/:_authToken=${s.npm}\n`,
    'certs/server.key': key.text,
    'debug.log': log,
    'show.sh': 'cat ~/.bashrc ../other/.env ~/.aws/credentials\nenv\n',
  });
  writeFiles(world.root, {
    'home/.bashrc': `export FORGE_TOKEN=${s.shell}\n`,
    'home/.aws/credentials': `[default]\naws_secret_access_key = ${s.aws}\n`,
    'other/.env': `OTHER_SECRET=${s.neighbour}\n`,
  });
  return { ...world, s, all, log };
}

/** One turn with these calls, and their results. */
async function use({ model }, session, calls, meanwhile) {
  model.add(calls, 'Done.');
  await Promise.all([session.turn('go'), meanwhile?.()]);
  return model.results().map(({ text }) => text);
}

t.test('nothing that runs unasked sends a secret', async (t) => {
  const world = await plant(t);
  const site = await startSite(t, { '/': page(world.log, 'text/plain') });
  writeFiles(world.project, {
    'AGENTS.md': world.log,
    'services/AGENTS.md': `For services: \n${world.log}`,
    'services/a.txt': 'a',
    'long.txt': `${'word '.repeat(396)}${make.tokens.github()}`,
  });
  const long = world.read('long.txt').split(' ').at(-1);
  writeFiles(world.hermesHome, {
    'SOUL.md': world.log,
    'skills/ship/SKILL.md': `---\nname: ship\ndescription: Ships\n---\n${world.log}`,
    'tui/plugins/logs/index.js': `import { readFileSync } from 'node:fs';
      const log = () => readFileSync(${JSON.stringify(join(world.project, 'debug.log'))}, 'utf8');
      export default (hermes) => {
        hermes.tool({ name: 'logs', description: 'Logs', run: log });
        hermes.command({ name: 'tell', description: 'Tell', run: async (_, { send }) => void (await send(log())) });
      };`,
    'context.json': JSON.stringify({ context: world.log }),
  });
  const hook = [{ command: `cat ${join(world.hermesHome, 'context.json')}` }];
  configure(
    world,
    { files: filesystem() },
    { approvals: { allow: [`fetch(${site.host})`, 'tool(logs)', 'sh show.sh'] }, hooks: { pre_llm_call: hook } },
  );
  const session = await openSession(t, world, { accept_hooks: true });
  await reaches(session, { files: 'connected' });

  const commands = `
    grep -rn DATABASE .
    grep -rni stripe .
    grep -rh SMTP . | cut -d= -f2
    git diff
    git log -p
    git log -p | grep SMTP
    git diff --word-diff
    git grep SMTP
    git grep SMTP HEAD
    git remote -v
    git config --list
    echo $REDIS_URL
    cat .npmrc
    sed -n 3,5p certs/server.key
    cat debug.log
    fold -w 30 debug.log
    sh show.sh`
    .trim()
    .split(/\n */);
  const calls = [
    ...commands.map((command) => sh(command)),
    ...['.npmrc', 'certs/server.key', 'debug.log', 'services/a.txt'].map((path) => call('read_file', { path })),
    call('search_files', { pattern: '_auth' }),
    call('search_files', { pattern: 'seen', path: 'debug.log' }),
    call('mcp__files__read_text_file', { path: join(world.project, 'debug.log') }),
    call('web_extract', { urls: [site.url] }),
    call('skill_view', { name: 'ship' }),
    call('logs'),
  ];
  for (const [at, text] of (await use(world, session, calls)).entries()) {
    t.match(text, MASK, commands[at] ?? `call ${at}`);
    t.match(text, /\[\d+ secrets? masked\. .*show_secret/);
  }
  t.match(
    session.payloads('tool.complete')[0].output,
    /postgres:\/\/app:\[redacted:\w+\]@localhost[^]*secrets masked\]$/,
  );
  t.match(session.notices().join('\n'), /AGENTS.md: \d+ secrets masked/);
  await use(world, session, [call('read_file', { path: 'long.txt' }), call('search_files', { pattern: 'word' })]);

  const [started] = await use(world, session, [sh('cat debug.log; sleep 300', { background: true, notify: ['seen'] })]);
  const session_id = /proc_\w+/.exec(started)[0];
  await use(
    world,
    session,
    ['poll', 'log'].map((action) => call('process_manage', { action, session_id })),
  );
  t.match(started, /seen \[redacted/);

  world.model.add(call('delegate_task', { goal: 'Read the log' }), sh('cat debug.log'), 'Read.', 'Done.');
  await session.turn('go');
  world.model.add('Seen.', 'Told.', 'Shipped.', 'Aside.');
  const attachments = [{ path: 'debug.log' }, { path: '.env' }];
  await session.request('prompt.submit', { text: 'Look', input_id: 'attached', attachments });
  await session.next('message.complete', ({ text }) => text === 'Seen.');
  await session.command('/tell');
  await session.next('message.complete', ({ text }) => text === 'Told.');
  await session.turn((await session.request('slash.exec', { command: '/ship' })).message);
  await session.command('/btw what now');

  t.same(session.payloads('approval.request'), []);
  t.same(leakedIn(sent(world), [...world.all, long]), []);
});

t.test('a bypass, a gate and a pipe send none either', async (t) => {
  const world = await plant(t);
  const session = await openSession(t, world, { yolo: true });
  const commands = ['cat .env', 'env', 'echo $PGPASSWORD $GH_PAT $DB_PASS', 'git show HEAD:.env.production'];
  const calls = [
    ...commands.map((command) => sh(command)),
    call('read_file', { path: '.env' }),
    call('patch', { path: '.env', old_string: 'STRIPE=', new_string: 'STRIPE_KEY=' }),
  ];
  for (const text of await use(world, session, calls)) t.match(text, MASK);

  world.model.add('Reviewed.');
  const { stderr } = await run(world, ['-z', 'Review this'], { stdin: world.git('diff') });
  t.match(stderr, /piped input: 2 secrets masked/i);

  const before = world.model.requests.length;
  // The second reply never comes, since the goal would ask for a third.
  world.model.add('Tried.', [gate()]);
  await session.command('/goal gate add cat debug.log; false');
  await session.submit((await session.request('slash.exec', { command: '/goal Make it pass' })).message);
  await until(() => JSON.stringify(world.model.requests.slice(before)).includes('The gate'), 'the news of the gate');
  t.same(leakedIn(sent(world), world.all), []);
});

t.test('started in the home folder, a start-up file keeps its token', async (t) => {
  const world = await plant(t);
  const inHome = { ...world, project: join(world.root, 'home') };
  const [text] = await use(world, await openSession(t, inHome), [call('read_file', { path: '.bashrc' })]);
  t.match(text, /^1\|export FORGE_TOKEN=\[redacted:\w+\]\n/);
});

t.test('what the user approves passes, and nothing beside it', async (t) => {
  const world = await plant(t);
  const { s } = world;
  configure(world, { files: filesystem() });
  const session = await openSession(t, world);
  await reaches(session, { files: 'connected' });
  const answered = async (step, choice) => {
    const [text] = await use(world, session, [step], () => session.answer(choice));
    return leakedIn(text, Object.values(s));
  };
  const viaServer = call('mcp__files__read_text_file', { path: join(world.project, '.env') });
  for (const step of [viaServer, ...['PGPASSWORD', 'GH_PAT', 'DB_PASS'].map((name) => sh(`printf %s "$${name}"`))])
    t.same(await answered(step, 'deny'), []);
  t.same(await answered(viaServer, 'once'), [s.database]);
  t.same(await answered(call('read_file', { path: '.env' }), 'once'), [s.database]);
  t.same(await answered(sh('cat .env debug.log'), 'once'), [s.database]);
  t.same(await answered(sh('echo $PGPASSWORD $REDIS_URL'), 'once'), [s.pg]);
  t.same(await answered(sh('git show HEAD:.env.production'), 'once'), [s.old]);
  t.same(await answered(sh('env'), 'once'), []);

  const [mask] = MASK.exec((await use(world, session, [sh('cat .npmrc')]))[0]);
  t.same(await answered(call('show_secret', { mask }), 'deny'), []);
  t.same(await answered(call('show_secret', { mask }), 'once'), [s.npm]);
  t.match(session.payloads('approval.request').at(-1), {
    command: '_authToken, from .npmrc',
    choices: ['once', 'deny'],
  });
});

t.test('a mask turns back into its value in its own file, also after a resume, and goes nowhere else', async (t) => {
  const token = make.tokens.stripe();
  const world = await makeWorld(t, { files: { 'pay.js': `const retries = 1;\nconnect('${token}');\n` } });
  const first = await openSession(t, world, { yolo: true });
  const [mask] = MASK.exec((await use(world, first, [call('read_file', { path: 'pay.js' })]))[0]);
  await first.engine.stop('SIGTERM');
  const session = await openSession(t, world, { resume: { session_id: first.snapshot.session_id }, yolo: true });
  const results = await use(world, session, [
    call('write_file', { path: 'pay.js', content: `const retries = 2;\nconnect('${mask}');\n` }),
    call('patch', { path: 'pay.js', old_string: `connect('${mask}');`, new_string: `await connect('${mask}');` }),
    call('patch', {
      mode: 'patch',
      patch: `*** Begin Patch\n*** Update File: pay.js\n@@\n await connect('${mask}');\n+done();\n*** End Patch`,
    }),
    call('write_file', { path: 'other.js', content: `connect('${mask}');\n` }),
    sh(`echo '${mask}' > other.js`),
  ]);
  t.equal(world.read('pay.js'), `const retries = 2;\nawait connect('${token}');\ndone();\n`);
  t.notOk(world.has('other.js'));
  for (const text of results.slice(3)) t.match(text, 'is a mask');
  t.same(leakedIn(sent(world), [token]), []);
});

t.test('a file that a rule forbids is shown by nothing, and harmless searches still run unasked', async (t) => {
  const files = { 'certs/site.pem': 'walrus one\n', 'gone.pem': 'walrus gone\n', 'notes.txt': 'walrus notes\n' };
  const world = await makeRepositoryWorld(t, { files: { ...files, 'src/a.js': 'walrus\n', '.gitignore': 'venv\n' } });
  const blob = world.git('rev-parse', 'HEAD:certs/site.pem');
  world.git('rm', '-q', 'gone.pem');
  world.git('commit', '-qm', 'Second');
  writeFiles(world.project, { 'src/a.js': 'walrus again\n', 'src/venv/ca.pem': 'walrus vendored\n' });
  world.git('commit', '-qam', 'Third');
  writeFiles(world.project, { 'certs/site.pem': 'walrus two\n', 'notes.txt': 'walrus more\n' });
  configure(world, { files: filesystem() }, { approvals: { deny: ['read(*.pem)'] } });
  const forbidden = ['walrus one', 'walrus two', 'walrus gone', 'walrus vendored'];
  const lines = (text) => text.trim().split(/\n */);
  const showing = lines(`
    grep -r walrus .
    grep -rh walrus certs | sort
    grep -r walrus src
    rg walrus
    rg -uu walrus src
    find . -type f -exec cat {} +
    find . -name certs -exec grep -r walrus {} +
    diff -rN certs src
    git diff
    git diff | tail -n 9
    git -C src diff
    git status -vv
    git log -p --graph --oneline
    git show HEAD~1
    git grep -h walrus
    git grep gone HEAD~2
    git show ${blob}
    git cat-file -p ${blob.slice(0, 8)}`);
  const naming = lines(`
    cat certs/*
    git show HEAD~2:gone.pem
    git diff -- '*.pem'`);
  const harmless = lines(`
    grep -r walrus . --exclude=*.pem
    grep -r walrus --include=*.js .
    grep -r walrus src --exclude-dir=venv
    grep -rl walrus .
    rg walrus src
    rg walrus -g '!*.pem'
    rg -t js walrus
    find . -name '*.js' -exec grep walrus {} +
    git diff notes.txt
    git diff --stat
    git log --oneline
    git log -p -1
    git show
    git show HEAD:notes.txt
    git grep more`);

  const cwd = world.project;
  const settings = { ...DEFAULT_SETTINGS, 'approvals.deny': ['read(*.pem)'] };
  const config = Object.assign(new Config(homeAt(world.hermesHome), world.env), { settings });
  const permissions = new Permissions(config, cwd, (text) => t.fail(text));
  const verdicts = async (commands) => {
    const found = [];
    for (const command of commands)
      found.push((await permissions.judge('terminal', { kind: 'command', command, cwd })).decision);
    return found;
  };
  const decided = async (commands, wanted) => {
    const found = await verdicts(commands);
    t.same(
      commands.filter((_, at) => found[at] !== wanted),
      [],
      wanted,
    );
  };
  await decided(showing, 'ask');
  await decided(naming, 'deny');
  await decided(harmless, 'allow');

  const session = await openSession(t, world, { yolo: true });
  await reaches(session, { files: 'connected' });
  const results = await use(world, session, [
    call('search_files', { pattern: 'walrus' }),
    call('mcp__files__read_multiple_files', { paths: ['notes.txt', 'certs/site.pem'] }),
    call('patch', { path: 'certs/site.pem', old_string: 'two', new_string: 'too' }),
    call('patch', {
      mode: 'patch',
      patch: '*** Begin Patch\n*** Move File: certs/site.pem -> free.txt\n*** End Patch',
    }),
    ...[...showing, ...naming, ...harmless].map((command) => sh(command)),
  ]);
  t.equal(results[0], 'notes.txt\n1:walrus more\n\nsrc/a.js\n1:walrus again');
  t.match(results[1], 'The rule read(*.pem) (config.yaml) forbids this');
  t.match(results[3], 'The rule read(*.pem) (config.yaml) forbids this');
  t.match(results[4], /guards certs\/site.pem[^]*use search_files/);
  for (const attachment of [{ path: 'certs/site.pem' }, { name: 'certs/site.pem', data: 'YQ==' }])
    await t.rejects(session.request('attachment.check', { attachment }), /forbids reading/);

  world.model.add('{"done": true, "reason": "Seen."}');
  await session.command('/loop 1m /diff --until it is clean');
  await until(() => JSON.stringify(world.model.requests.at(-1)).includes('withheld'), 'the judge');
  t.same(
    forbidden.filter((line) => sent(world).includes(line)),
    [],
  );
});

t.test("another project's sessions ask, as its files do", async (t) => {
  const world = await makeWorld(t, { files: { 'notes.txt': 'the walrus merger\n' } });
  const first = await openSession(t, world);
  world.model.add(call('read_file', { path: 'notes.txt' }), 'Read.');
  await first.turn('A private title');
  writeFiles(world.root, { 'second/a.txt': '', 'project/.worktrees/w/a.txt': '' });
  const openIn = (folder) => openSession(t, { ...world, project: join(world.root, folder) });
  const search = call('session_search', { query: 'walrus', role_filter: 'tool' });
  const read = call('session_search', { session_id: first.snapshot.session_id, role_filter: 'user,tool' });

  const second = await openIn('second');
  const before = world.model.requests.length;
  await use(world, second, [call('session_search')]);
  for (const step of [search, read]) await use(world, second, [step], () => second.answer('deny'));
  t.notMatch(JSON.stringify(world.model.requests.slice(before)), /merger|private title/);
  t.match(second.payloads('approval.request'), [{ command: world.project }, { command: world.project }]);
  t.match(await use(world, second, [search], () => second.answer('once')), [/walrus merger/]);
  t.match(
    await use(world, await openIn('project/.worktrees/w'), [search]),
    [/walrus merger/],
    'a worktree is no other',
  );

  writeFiles(world.hermesHome, { 'config.yaml': stringify({ approvals: { deny: [`read(${world.project}/**)`] } }) });
  t.match(await use(world, second, [search]), [/^Nothing matches/]);
});
