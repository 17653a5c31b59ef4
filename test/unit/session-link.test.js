import { Duplex } from 'node:stream';
import t from 'tap';
import { SessionLink } from '#lib/client/session-link.js';
import { until } from '../support/wait.js';

/** A link to engines whose requests the test answers. Like a socket, a stream closes a while after it is destroyed. */
function openLink() {
  const engines = [];
  function startEngine() {
    const requests = [];
    const stream = new Duplex({
      read() {},
      write(frame, _encoding, done) {
        requests.push(JSON.parse(frame));
        done();
      },
      destroy: (error, done) => setImmediate(done, error),
    });
    async function answer(method, result) {
      const request = await until(() => requests.find((open) => open.method === method && !open.isAnswered));
      request.isAnswered = true;
      stream.push(`${JSON.stringify({ id: request.id, result })}\n`);
      return request.params;
    }
    engines.push({ stream, requests, answer });
    return { stream, stop: async () => {} };
  }
  return { link: new SessionLink({ start: startEngine }, { method: 'session.create', params: {} }, () => {}), engines };
}

const snapshot = (session_id) => ({ session_id, info: { cwd: '/' } });

t.test('a prompt sent at the moment the engine dies reaches the next engine', async (t) => {
  const { link, engines } = openLink();
  await engines[0].answer('session.create', snapshot('a'));
  engines[0].stream.destroy();
  const sent = link.submit('hello', 'one');
  const next = await until(() => engines[1]);
  await next.answer('session.resume', snapshot('a'));
  t.match(await next.answer('prompt.submit', {}), { session_id: 'a', text: 'hello' });
  await sent;
});

t.test('a prompt typed after /new goes to the new session, even before the engine is ready', async (t) => {
  const { link, engines } = openLink();
  const done = Promise.all([link.startNewSession(), link.submit('hello', 'one')]);
  await engines[0].answer('session.create', snapshot('old'));
  await engines[0].answer('session.create', snapshot('new'));
  t.match(await engines[0].answer('prompt.submit', {}), { session_id: 'new' });
  t.match(await engines[0].answer('session.close', {}), { session_id: 'old' });
  await done;
});

t.test('a prompt behind a /new that dies with its engine waits for the session to be resumed', async (t) => {
  const { link, engines } = openLink();
  await engines[0].answer('session.create', snapshot('old'));
  const refused = t.rejects(link.startNewSession(), /engine stopped/);
  await until(() => engines[0].requests.length === 2);
  const sent = link.submit('hello', 'one');
  engines[0].stream.destroy();
  await refused;
  const next = await until(() => engines[1]);
  await new Promise(setImmediate);
  t.same(
    next.requests.map(({ method }) => method),
    ['session.resume'],
  );
  await next.answer('session.resume', snapshot('old'));
  t.match(await next.answer('prompt.submit', {}), { session_id: 'old' });
  await sent;
});
