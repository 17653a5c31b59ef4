import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import t from 'tap';
import { TimedOut, waitAtMost, withTimeLimit } from '#lib/base/waiting.js';

const reasonOf = async (signal) => (signal.aborted || (await once(signal, 'abort'))) && signal.reason;
const never = new AbortController().signal;

t.test('a time limit runs out, even if memory is collected meanwhile', async (t) => {
  setFlagsFromString('--expose-gc');
  setImmediate(() => runInNewContext('gc()'));
  t.type(await withTimeLimit(50, never, reasonOf), TimedOut);
  const own = new Error('too slow');
  t.equal(await withTimeLimit(1, never, reasonOf, own), own);
});

t.test("the work is told of a cancellation, before or during it, in the canceller's words", async (t) => {
  t.equal(await withTimeLimit(60_000, AbortSignal.abort('early'), reasonOf), 'early');
  const stop = new AbortController();
  const waiting = withTimeLimit(60_000, stop.signal, reasonOf);
  stop.abort('late');
  t.equal(await waiting, 'late');
});

t.test('a bounded wait ends with the work or without it', async (t) => {
  await t.resolves(waitAtMost(1, new Promise(() => {})));
  await t.resolves(waitAtMost(600_000, Promise.reject(new Error('failed'))));
});
