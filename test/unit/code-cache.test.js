import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readCode, writeCode } from '#lib/cli/code-cache.js';
import { scratch } from '../support/scratch.js';

t.test('compiled code is used again, but never for another source, nor when it is cut short', async (t) => {
  const folder = scratch(t);
  const [launcher, bundle, cache] = ['cjs', 'bundle.js', 'v8-cache'].map((ending) => join(folder, `main.${ending}`));
  copyFileSync(new URL('../../dist/main.cjs', import.meta.url), launcher);
  const install = (word) =>
    writeFileSync(bundle, `(function(r,u,keep){console.log('${word}');if(process.argv[2])keep()})`);
  const run = (...args) =>
    spawnSync(process.execPath, [launcher, ...args], { env: { HOME: folder }, encoding: 'utf8' }).stdout;

  install('one');
  t.equal(run(), 'one\n');
  t.match(readFileSync(cache, 'latin1'), /^0 /, 'a short run leaves what it compiled');
  run('turn');
  t.match(readFileSync(cache, 'latin1'), /^1 /, 'a turn replaces that');
  const { ino } = statSync(cache);
  t.equal(run('turn'), 'one\n');
  t.equal(statSync(cache).ino, ino, 'and it then stays');

  install('two');
  t.equal(run(), 'two\n', 'though the source is as long as before');
  truncateSync(cache, statSync(cache).size - 100);
  t.equal(run(), 'two\n');
});

t.test('the cache goes to the first folder that takes it, and counts only if nobody else can write it', async (t) => {
  const home = scratch(t);
  const key = { folders: [join(home, 'absent'), home], name: 'cache', stamp: 'a' };
  writeCode(key, Buffer.from('code'), true);
  t.same(readCode(key), { code: Buffer.from('code'), isComplete: true });
  t.equal(readCode({ ...key, stamp: 'b' }), undefined);
  chmodSync(join(home, 'cache'), 0o666);
  t.equal(readCode(key), undefined);
});
