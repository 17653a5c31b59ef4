// The files of Hermes Agent's store, in the states that a writer, a crash or a user leaves them in.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import t from 'tap';
import { hermesStore, reply, user } from '../support/hermes-store.js';
import { run } from '../support/program.js';
import { until } from '../support/wait.js';
import { makeWorld } from '../support/world.js';

const exported = (world, id) => run(world, ['sessions', 'export', id]);
const cutOff = (path, bytes) => truncateSync(path, statSync(path).size - bytes);

/** A home with the store's files as they are now, which is what a kill leaves. */
async function afterKill(t, store, ...suffixes) {
  const world = await makeWorld(t);
  mkdirSync(world.hermesHome, { recursive: true });
  const path = join(world.hermesHome, 'state.db');
  for (const suffix of ['', ...suffixes]) copyFileSync(store.path + suffix, path + suffix);
  return { world, path };
}

t.test('a conversation that is being rewritten is copied whole', async (t) => {
  const world = await makeWorld(t);
  const store = hermesStore(t, world);
  const history = (round) => Array.from({ length: 700 }, (_, index) => user(`round ${round} line ${index}`));
  store.session('busy', {}, history(0));
  let round = 0;
  const writer = setInterval(() => {
    store.database.exec('BEGIN; DELETE FROM messages');
    store.add('busy', history(++round));
    store.database.exec(`COMMIT; ${round % 3 ? '' : 'VACUUM;'} PRAGMA wal_checkpoint(TRUNCATE)`);
    // So that a slow reader gets its turn too.
    if (round === 12) clearInterval(writer);
  }, 100);
  const { stdout } = await exported(world, 'busy').finally(() => clearInterval(writer));
  const rounds = stdout.match(/round \d+(?= line)/g);
  t.ok(rounds.length >= 700);
  t.equal(new Set(rounds.slice(-700)).size, 1);
});

t.test('a torn last frame costs only its own change', async (t) => {
  const store = hermesStore(t, await makeWorld(t));
  store.session('torn', {}, [user('Whole'), reply('Half written')]);
  const { world, path } = await afterKill(t, store, '-wal');
  cutOff(`${path}-wal`, 100);
  const { stdout } = await exported(world, 'torn');
  t.match(stdout, /Whole/);
  t.notMatch(stdout, /Half/);
});

t.test('what cannot be read whole is named, and not copied', async (t) => {
  const store = hermesStore(t, await makeWorld(t));
  store.database.exec('PRAGMA journal_mode = DELETE');
  store.session('long', { title: 'Long' }, [user('Hello'), reply('x'.repeat(100_000))]);
  async function isRefused({ world }, cause) {
    t.match(await exported(world, 'long'), { stdout: /^$/, stderr: new RegExp(`Cannot read Hermes.*\\(${cause}\\)`) });
    t.notOk(existsSync(join(world.hermesHome, 'tui/sessions/long.jsonl')));
  }
  const home = await afterKill(t, store);
  cutOff(home.path, 2000);
  await isRefused(home, 'its end is missing');
  writeFileSync(home.path, '');
  await isRefused(home, 'it has no table of sessions');
  rmSync(home.path);
  mkdirSync(home.path);
  await isRefused(home, 'it is not a file');

  // With so small a cache, the change reaches the file before it is committed.
  store.database.exec("PRAGMA cache_size = 1; BEGIN; UPDATE messages SET content = replace(content, 'x', 'y')");
  await isRefused(await afterKill(t, store, '-journal'), 'it is in the middle of a change');
});

t.test("the kept list follows a linked store's log, holds no secret, and is not exported", async (t) => {
  const world = await makeWorld(t);
  const elsewhere = { ...world, hermesHome: join(world.root, 'disk') };
  const store = hermesStore(t, elsewhere);
  mkdirSync(join(world.hermesHome, 'tui'), { recursive: true });
  symlinkSync(store.path, join(world.hermesHome, 'state.db'));
  store.session('one', {}, [user('Open postgres://app:q7Zr2mVx9LbT4wKe@db/app')]);
  await until(() => Date.now() - statSync(`${store.path}-wal`).ctimeMs > 100);
  t.match((await run(world, ['sessions', 'list'])).stdout, /^one /);
  const kept = readFileSync(join(world.hermesHome, 'tui/hermes-sessions.cache'), 'utf8');
  t.match(JSON.parse(kept), { version: 1, conversations: [{ title: 'Open postgres://app:[redacted]@db/app' }] });
  store.session('two', {}, [user('Later')]);
  t.match((await run(world, ['sessions', 'list'])).stdout, /^two /);

  const archive = join(world.root, 'copy.tar.gz');
  t.match(await run(world, ['profile', 'export', '-o', archive]), { code: 0 });
  t.notMatch(gunzipSync(readFileSync(archive)).toString(), /hermes-sessions/);
});
