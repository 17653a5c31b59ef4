import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openEditor } from '../support/editor.js';
import { openSession } from '../support/engine.js';
import { calls, hermesStore, reply, result, user } from '../support/hermes-store.js';
import { call } from '../support/model-server.js';
import { resultsSentTo, run, sessionFiles, spoken } from '../support/program.js';
import { launch } from '../support/terminal.js';
import { DUMMY_KEY, makeWorld } from '../support/world.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const PASSWORD = 'q7Zr2mVx9LbT4wKe';
const digest = (id) => createHash('sha256').update(id).digest('hex').slice(0, 8);
const listed = async (world) => JSON.parse((await run(world, ['sessions', 'list', '--json'])).stdout);
const found = async (world, ...words) =>
  JSON.parse((await run(world, ['sessions', 'search', ...words, '--json'])).stdout).map(({ session_id }) => session_id);
const theirFiles = ({ hermesHome }) =>
  readdirSync(hermesHome)
    .filter((name) => name.startsWith('state.db'))
    .map((name) => [name, statSync(join(hermesHome, name)).ctimeMs]);

t.test(
  'conversations are listed and searched, while Hermes runs and after, and its files stay as they are',
  async (t) => {
    const world = await makeWorld(t);
    const store = hermesStore(t, world);
    const marked = (name) => ({ parent_session_id: 'main', model_config: JSON.stringify({ [name]: 'main' }) });
    store.session('main', { title: 'Ledger', end_reason: 'compression' }, [user('Balance the ledger'), reply('Done')]);
    store.session('helper', marked('_delegate_from'), [user('ledger errand')]);
    store.session('branch', { ...marked('_branched_from'), cwd: null }, [user('')]);
    store.session('main2', { parent_session_id: 'main', title: 'Ledger #2', model_config: '{' }, [
      user('And the invoices'),
      user('A slip', { active: 0 }),
    ]);
    store.session('empty', {}, []);
    store.session('shelved', { archived: 1 }, [user('ledger of old')]);
    store.session('../odd', {}, [user('Odd id')]);
    store.session('/./odd', { title: 'Odd \x1b[2Jtoo\nmore' }, [user('Another')]);
    store.database.run("UPDATE messages SET content = char(0) || ? WHERE session_id = 'branch'", [
      'json:[{"type":"text","text":"Please try Z\\u00fcrich"}]',
    ]);

    for (const when of ['running', 'ended']) {
      const before = theirFiles(world);
      const rows = (await listed(world)).map(({ session_id, title, source, cwd }) => [session_id, title, source, cwd]);
      const expected = [
        [`___odd_${digest('/./odd')}`, 'Odd too'],
        [`___odd_${digest('../odd')}`, 'Odd id'],
        ['main', 'Ledger #2'],
        ['branch', 'try Zürich'],
      ];
      t.same(
        rows,
        expected.map((row) => [...row, 'hermes', world.project]),
        when,
      );
      t.same(await found(world, 'LEDGER', 'invoices'), ['main']);
      t.same(await found(world, 'zürich'), ['branch']);
      t.same(await found(world, 'slip'), [], 'what was undone');
      t.same(theirFiles(world), before);
      store.close();
    }
    t.match(await run(world, ['sessions', 'delete', 'main']), { code: 2, stderr: /is Hermes Agent's/ });
    t.match(await run(world, ['doctor']), { stdout: /ok +Hermes +\S+state.db: 5 conversations, used/ });
  },
);

t.test('a resumed history is valid for every API, and holds no secret', async (t) => {
  for (const mode of ['anthropic_messages', 'chat_completions', 'codex_responses']) {
    const world = await makeWorld(t, { replies: ['Carrying on.'] });
    const store = hermesStore(t, world);
    const address = mode === 'anthropic_messages' ? world.model.url : `${world.model.url}/v1`;
    const model = {
      default: 'claude-sonnet-5-6',
      provider: 'custom',
      base_url: address,
      api_key: DUMMY_KEY,
      api_mode: mode,
    };
    writeFileSync(join(world.hermesHome, 'config.yaml'), JSON.stringify({ model }));
    const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${PIXEL}` } };
    store.session('20260101_120000_abcdef', { title: 'Old work' }, [
      user('Summarised away', { active: 0, compacted: 1 }),
      user('[CONTEXT SUMMARY]: We met.'),
      reply('[PRIOR CONTEXT — for reference only; not a new message]\nMerged summary'),
      result('orphan', { output: 'of no call' }),
      user([{ type: 'text', text: 'Look' }, image]),
      {
        ...calls(['a|1', 'terminal', { command: 'env' }], ['b', 'todo', '{"broken'], ['c', 'browser.click', {}]),
        reasoning: 'Hm.',
      },
      result('a|1', { output: `LANG=C\nDATABASE_URL=postgres://app:${PASSWORD}@db/app`, exit_code: 0, error: null }),
      user('Taken back', { active: 0 }),
      user('Review the conversation above and update the skill library.'),
      reply('Reviewed'),
      user('Again'),
      reply('', { codex_message_items: '[{"type":"message","content":[{"type":"output_text","text":"As items"}]}]' }),
      calls(['b', 'process', { action: 'list' }]),
    ]);
    t.match(await run(world, ['-r', 'old work', '-z', 'Go on']), { code: 0, stdout: 'Carrying on.\n' }, mode);
    const sent = JSON.stringify(world.model.requests);
    for (const part of ['We met.', 'Merged summary', 'LANG=C\\nDATABASE_URL', PIXEL, 'As items', 'has no result'])
      t.ok(sent.includes(part), part);
    for (const part of ['Summarised away', 'Taken back', 'Hm.', 'Review the conv', 'Reviewed', PASSWORD])
      t.notOk(sent.includes(part), part);
    const { stdout } = await run(world, ['sessions', 'export', 'Old work']);
    t.match(stdout, /Summarised away[^]*compacted[^]*Carrying on/);
    t.notMatch(stdout, /We met|Merged summary/, 'a summary is for the model');
  }
});

t.test('the copy is made once, and what Hermes adds later is another session', async (t) => {
  const world = await makeWorld(t, { replies: ['One.', 'Two.', 'Three.', 'Four.'] });
  const store = hermesStore(t, world);
  store.session('20260101_1', {}, [user('Elsewhere')]);
  store.session('20260102_abc', {}, [user('Start'), reply('Started')]);
  const lastSent = () => spoken(world.model.requests.at(-1)).join();
  t.match(await run(world, ['-r', '2026', '-z', 'x']), { code: 2, stderr: /starts 2 ids/ });
  t.match(await run(world, ['-c', '-z', 'first']), { code: 0, stderr: /^$/ });
  t.match(await run(world, ['-r', '20260102', '-z', 'second']), { code: 0, stderr: /^$/ });
  t.match(lastSent(), /Start.*Started.*first.*second/s);
  t.equal(sessionFiles(world).length, 1);
  t.same(
    (await listed(world)).map(({ source }) => source),
    ['cli', 'hermes'],
  );

  store.add('20260102_abc', [user('Later, in Hermes')]);
  t.match(await run(world, ['-r', '20260102_abc', '-z', 'third']), { stderr: /gone on in Hermes.*20260102_abc-4/ });
  t.notMatch(lastSent(), /Later/);
  t.same(await found(world, 'later'), ['20260102_abc-4']);
  t.match(await run(world, ['-r', '20260102_abc-4', '-z', 'fourth']), { code: 0, stderr: /^$/ });
  t.match(lastSent(), /Started.*Later, in Hermes.*fourth/s);
  t.notMatch(lastSent(), /second/);
});

t.test('the first schema works, and a session without a folder goes on here', async (t) => {
  const world = await makeWorld(t, { replies: ['Yes.'] });
  const store = hermesStore(t, world, { isOld: true });
  store.session('early', {}, [user('An early question'), reply('An early answer')]);
  store.close();
  t.match(await run(world, ['-r', 'An early question', '-z', 'Still there?']), { code: 0 });
  t.match(spoken(world.model.requests[0]).join(), /An early answer/);
  t.match(await listed(world), [{ session_id: 'early', cwd: world.project }]);
});

t.test('a copy of a session without a folder is of none until it is resumed', async (t) => {
  const world = await makeWorld(t, { replies: [call('session_search', { query: 'walrus' }), 'Done.', 'Yes.'] });
  const store = hermesStore(t, world);
  for (const id of ['exported', 'renamed']) store.session(id, { cwd: null, title: id }, [user('A foreign walrus')]);
  t.match(await run(world, ['sessions', 'export', 'exported']), { code: 0, stdout: /foreign walrus/ });
  const { request } = await openSession(t, world);
  await request('session.rename', { session_id: 'renamed', title: 'Tusks' });
  t.match(await run(world, ['-c', '-z', 'x']), { code: 2, stderr: /No session was started in/ });
  await run(world, ['-z', 'Recall']);
  t.match(JSON.stringify(resultsSentTo(world)), /Only sessions of other projects match/);
  t.notMatch(JSON.stringify(world.model.requests), /foreign/);

  t.match(await run(world, ['-r', 'Tusks', '-z', 'Go on']), { code: 0 });
  t.notMatch(JSON.stringify(world.model.requests.at(-1)), /has moved/);
  const folders = Object.fromEntries((await listed(world)).map(({ session_id, cwd }) => [session_id, cwd]));
  t.same([folders.exported, folders.renamed], ['', world.project]);
});

t.test('what a compaction kept is shown once and in its place, and is still sent', async (t) => {
  const world = await makeWorld(t, { replies: ['Yes.'] });
  const store = hermesStore(t, world);
  const summary = user('[CONTEXT SUMMARY]: We met.');
  const work = (output) => [calls(['a', 'terminal', { command: 'ls' }]), result('a', { output }), reply('w3')];
  const compacted = [
    [user('w0'), reply('w1'), user('w2'), ...work('w9')],
    [user('w0'), summary, ...work('cleared'), user('w4'), reply('w5')],
  ].flat();
  const live = [user('w0'), summary, user('w4'), reply('w5'), user('w4'), reply('w6')];
  store.session('long', { title: 'Long' }, [
    ...compacted.map((message) => ({ ...message, active: 0, compacted: 1 })),
    ...live,
  ]);
  await run(world, ['-r', 'long', '-z', 'Go on']);
  const words = (text) => text.match(/\bw\d\b|cleared/g).join(' ');
  t.equal(words(JSON.stringify(world.model.requests[0].messages)), 'w0 w4 w5 w4 w6');
  t.equal(
    words((await run(world, ['sessions', 'export', 'long', '--format', 'json'])).stdout),
    'w0 w1 w2 w9 w3 w4 w5 w4 w6',
  );
});

t.test('a row with a parent is a branch, a fresh start, a continuation or a subagent', async (t) => {
  const world = await makeWorld(t, { replies: ['Yes.'] });
  const store = hermesStore(t, world);
  const child = (id, parent, marks, fields) =>
    store.session(id, { parent_session_id: parent, model_config: JSON.stringify(marks), ...fields }, [
      user(`In ${id}`),
    ]);
  const compressed = { end_reason: 'compression', ended_at: 1 };
  store.session('root', { end_reason: 'branched', ended_at: 1_700_000_005 }, [user('In root')]);
  child('unmarked-helper', 'root', {});
  child('named-helper', 'root', {}, { source: 'subagent' });
  child('unmarked-branch', 'root', {});
  child('fresh', 'root', { _reset_from: 'root' }, compressed);
  child('second', 'fresh', { _reset_from: 'root' }, compressed);
  child('stale', 'fresh', { _reset_from: 'root' }, { ended_at: 2 });
  child('third', 'second', { _reset_from: 'root' });
  child('branch', 'second', { _branched_from: 'second' });
  store.add('second', [user('A late write')]);
  t.same(
    (await listed(world)).map(({ session_id }) => session_id),
    ['branch', 'fresh', 'unmarked-branch', 'root'],
  );
  await run(world, ['-r', 'fresh', '-z', 'Go on']);
  t.same(JSON.stringify(world.model.requests[0].messages).match(/\bIn \w+|A late write/g), ['In third']);
});

t.test("an editor's list and the slash worker's have them, or ours alone if the store is damaged", async (t) => {
  const world = await makeWorld(t, { replies: ['Yes.'] });
  await run(world, ['-z', 'Ours']);
  const store = hermesStore(t, world);
  store.session('theirs', { title: 'Garden plan' }, [user('Where do beans go?')]);
  store.close();
  const editor = await openEditor(t, world);
  const titles = async () => (await editor.request('session/list', {})).sessions.map(({ title }) => title);
  const inWorker = async () =>
    (await run(world, ['slash-worker', '--session-key', 'w'], { stdin: '{"id":1,"command":"/sessions"}\n' })).stdout;
  t.same(await titles(), ['Ours', 'Garden plan']);
  t.match(await inWorker(), /Ours.*theirs.*Garden plan/);
  await editor.open({ sessionId: 'theirs' });
  t.equal(editor.text('user_message_chunk'), 'Where do beans go?');
  writeFileSync(store.path, 'no database'.repeat(99));
  t.same((await titles()).filter(Boolean), ['Garden plan', 'Ours']);
  t.match(await inWorker(), /Ours.*Cannot read Hermes/);
});

t.test('a damaged store is named, and our own sessions go on', async (t) => {
  const world = await makeWorld(t, {
    replies: ['Kept.', call('session_search', { query: 'kept' }), 'Found.', 'Again.'],
  });
  await run(world, ['-z', 'Ours']);
  const store = hermesStore(t, world);
  store.session('theirs', {}, [user('x'.repeat(100_000))]);
  store.close();
  const complaint = /Cannot read Hermes Agent's \S+state.db \(.+\)\. Your other sessions are not affected/;
  for (const damage of [
    () => truncateSync(store.path, 9000),
    () => writeFileSync(store.path, 'no database'.repeat(99)),
  ]) {
    damage();
    t.match(await run(world, ['sessions', 'list']), { code: 0, stdout: /Ours/, stderr: complaint });
  }
  t.match(await run(world, ['sessions', 'search', 'kept']), { code: 0, stdout: /Kept/, stderr: complaint });
  t.match(await run(world, ['-r', 'theirs', '-z', 'x']), { code: 2, stderr: complaint });
  await run(world, ['-z', 'Search']);
  t.match(JSON.stringify(resultsSentTo(world)), /assistant: Kept.*Cannot read Hermes/);
  t.match(await run(world, ['-r', 'Ours', '-z', 'More']), { code: 0 });
  t.match(await run(world, ['doctor']), { stdout: /warn +Hermes +Cannot read/ });
});

t.test('session_search keeps to the project rule, the read rules and the secrets filter', async (t) => {
  const searches = [{ query: 'walrus', role_filter: 'user,tool' }, { session_id: 'far' }, { session_id: 'near' }];
  const world = await makeWorld(t, {
    home: { 'config.yaml': 'approvals:\n  deny: ["read(private.txt)"]\n' },
    replies: [...searches.map((input) => call('session_search', input)), 'Done.'],
  });
  const store = hermesStore(t, world);
  mkdirSync(join(world.root, 'other'));
  store.session('near', {}, [
    user(`The walrus is at postgres://app:${PASSWORD}@db/app`),
    calls(['a', 'read_file', { path: 'private.txt' }]),
    result('a', { content: '1|walrus diary' }),
  ]);
  store.session('far', { cwd: join(world.root, 'other') }, [user('A foreign walrus')]);
  store.session('relative', { cwd: '.' }, [user('A foreign walrus')]);
  store.session('nowhere', { cwd: null }, [user('A foreign walrus')]);
  await run(world, ['-z', 'Recall']);
  const results = JSON.stringify(resultsSentTo(world));
  t.match(results, /Session near .*The walrus is at.*Session nowhere of another project.*Session far of another/);
  t.notMatch(results, new RegExp(`foreign|diary|${PASSWORD}`));
});

t.test('the picker lists, searches, previews and resumes them', async (t) => {
  const world = await makeWorld(t);
  const store = hermesStore(t, world);
  store.session('one', { title: 'Garden plan' }, [user('Where do beans go?'), reply('Beside the quince.')]);
  store.session('two', { title: 'Tax return' }, [user('Sum it')]);
  const app = await launch(t, world);
  await app.sees(/\/resume lists Hermes's sessions/);
  await app.ask('/resume');
  await app.sees(/Tax return +Hermes Agent/);
  app.type('quince');
  await app.sees(/Where do beans go/);
  app.press('Enter');
  await app.sees(/Copied from Hermes Agent's session one/);
  t.match(readFileSync(join(world.hermesHome, 'tui/sessions/one.jsonl'), 'utf8'), /Beside the quince/);
});

t.test("our own list does not wait for Hermes's store", async (t) => {
  const world = await makeWorld(t, { home: { 'state.db': 'no database'.repeat(99) } });
  const { request } = await openSession(t, world);
  t.match(await request('session.list', {}), { sessions: [], has_hermes: true });
  await t.rejects(request('session.list', { with_hermes: true }), /Cannot read Hermes/);
});
