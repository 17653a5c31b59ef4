import { appendFileSync, utimesSync } from 'node:fs';
import t from 'tap';
import { redact } from '#lib/base/secrets/redact.js';
import { sessionFile, SessionLog } from '#lib/engine/store/sessions/session-log.js';
import { Recall } from '#lib/engine/features/recall/recall.js';
import { scratch } from '../support/scratch.js';

const folder = scratch(t);
const SECRET = `sk-${'a1'.repeat(20)}`;
const user = (text) => ({ type: 'user', admission_id: 'a', text });
const reply = (text) => ({ type: 'assistant', model: 'm', content: [{ type: 'text', text }] });
const result = (text, by_user) => {
  const item = { role: 'tool', id: 'i', name: 'terminal', summary: 'make', state: 'succeeded', output: text, by_user };
  return { type: 'tool_result', call_id: 'c', text, item };
};

let clock = 1000;
function store(title, write) {
  const log = SessionLog.create(folder, { cwd: '/project', source: 'test', title });
  log.admit('1', title);
  write(log);
  log.close();
  utimesSync(sessionFile(folder, log.header.id), ++clock, clock);
  return log;
}

let centre;
const old = store('Ports', (log) => {
  log.append(user('Which port does Postgres use?'));
  centre = log.append(reply(`Postgres is on port 5433, with ${SECRET}`));
  log.append(result(`walrus ${'x'.repeat(5_000_000)}`));
  log.append(result('built the heron'));
  log.append(result('private otter', true));
  appendFileSync(sessionFile(folder, log.header.id), '{"damaged\n');
  log.branchBefore(log.append(user('undone badger')).id);
  log.append(user('Thanks'));
});
store('Backups', (log) => log.append(user('Back up postgres (c++)')));
const current = store('Now', (log) => {
  log.append(user('summarised lynx'));
  log.append({ type: 'compaction', text: 'Summary', kept_from: log.append(user('live lynx')).id });
});

const access = { decide: async () => 'allow', authorize: async () => {}, clean: redact, isGuardedRead: () => false };
const ask = (request, timeLimitMs) =>
  new Recall(folder, current, access, new AbortController().signal, timeLimitMs).answer(request);
const titles = async (request) =>
  [...(await ask(request)).matchAll(/^Session \S+ "(\w+)"/gm)].map(([, title]) => title);

t.test('search', async (t) => {
  t.same(await titles({ query: 'POSTGRES' }), ['Ports', 'Backups']);
  t.same(await titles({ query: 'postg*', sort: 'newest', limit: 1 }), ['Backups']);
  t.same(await titles({ query: 'postgres NOT port' }), ['Backups']);
  t.same(await titles({ query: '"port 5433" OR (c++)', sort: 'oldest' }), ['Ports', 'Backups']);
  t.same(await titles({ query: 'heron' }), []);
  t.same(await titles({ query: 'heron', role_filter: 'tool' }), ['Ports']);
  for (const query of ['otter', 'badger', 'live', 'sk-a1', 'walrus'])
    t.match(await ask({ query, role_filter: 'user,assistant,tool' }), /^Nothing matches[^[]*$/, query);
  t.match(await ask({ query: 'lynx' }), /1 matching\n.* user: summarised lynx$/);
  t.match(await ask({ query: '5433' }), `[${centre.id}] assistant: Postgres is on port 5433, with [redacted]`);
  t.match(await ask({ query: 'postgres' }, 0), '3 of 3 sessions were unreadable, or not reached in time');
});

t.test('read and list', async (t) => {
  const session_id = old.header.id;
  t.match(
    await ask({ session_id, around_message_id: centre.id, window: 1 }),
    /1 to 3 of 3[^]*Which port[^]*\[redacted][^]*Thanks$/,
  );
  t.match(await ask({ session_id, window: 0 }), /3 to 3 of 3\n\n\S+ user: Thanks$/);
  t.same(await titles({}), ['Backups', 'Ports']);
  await t.rejects(ask({ session_id: '../elsewhere' }), /no session/);
  await t.rejects(ask({ session_id, around_message_id: 'gone' }), /no message/);
  await t.rejects(new Recall(folder, current, access, AbortSignal.abort()).answer({ query: 'a' }), {
    name: 'AbortError',
  });
});
