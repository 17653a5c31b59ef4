import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, linkSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { acquireLock, withLock } from '#lib/base/lock.js';
import { rewriteFile, withLockedFiles } from '#lib/base/locked-file.js';
import { ownIdentity } from '#lib/base/processes.js';
import { CONTAINER, withNamespaces } from '../support/namespaces.js';
import { scratch } from '../support/scratch.js';

const IMPORTS = `
  import { acquireLock } from '${import.meta.resolve('#lib/base/lock.js')}';
  import { rewriteFile, withLockedFiles } from '${import.meta.resolve('#lib/base/locked-file.js')}';
  const path = process.argv[1];`;
const HOLD = `{ console.log('held'); await new Promise(() => setInterval(() => {}, 1000)); }`;
const briefly = { patienceMs: 50 };

function other(t, script, path, before = []) {
  const [program, ...args] = [...before, process.execPath, '--input-type=module', '-e', IMPORTS + script, path];
  const child = spawn(program, args, { env: { PATH: process.env.PATH }, stdio: ['ignore', 'pipe', 'inherit'] });
  t.teardown(() => child.kill('SIGKILL'));
  return child;
}

const KINDS = {
  'a named lock': {
    script: `acquireLock(path + '.lock'); ${HOLD}`,
    take: (path, patience) => withLock(`${path}.lock`, async () => 'taken', patience),
  },
  "a file's own lock": {
    script: `await withLockedFiles([path], async ([file]) => { await file.write(Buffer.from('new')); ${HOLD} });`,
    take: (path, patience) => withLockedFiles([path], async () => 'taken', patience),
  },
};

for (const [kind, { script, take }] of Object.entries(KINDS)) {
  for (const { place, before, options } of [
    { place: 'here', before: [], options: {} },
    { place: 'in a container', before: CONTAINER, options: withNamespaces },
  ]) {
    t.test(`${kind} stays with a holder ${place} until that is killed`, options, async (t) => {
      const folder = scratch(t, { f: '' });
      const path = join(folder, 'f');
      const holder = other(t, script, path, before);
      await once(holder.stdout, 'data');
      await t.rejects(take(path, briefly), /holds a lock/);
      holder.kill('SIGSTOP');
      await t.rejects(take(path, briefly), /holds a lock/, 'a pause changes nothing');
      await t.rejects(take(path, { signal: AbortSignal.abort(new Error('Esc')) }), /Esc/);
      holder.kill('SIGKILL');
      t.equal(await take(path), 'taken');
      t.same(readdirSync(folder), ['f']);
    });
  }
}

t.test('the links by which version 0.1 locks are respected, and made', async (t) => {
  const path = join(scratch(t), 'lock');
  symlinkSync(ownIdentity(), path);
  t.throws(() => acquireLock(path), { pid: process.pid });
  t.same(readdirSync(join(path, '..')), ['lock']);
  rmSync(path);
  symlinkSync(`${process.pid}@1`, path);
  const release = acquireLock(path);
  t.equal(readlinkSync(path), ownIdentity());
  if (process.platform === 'linux') t.match(ownIdentity(), new RegExp(`^${process.pid}@\\d+$`));
  release();
  release();
  t.same(readdirSync(join(path, '..')), []);
});

t.test('processes that make and rewrite one file at once lose nothing', withNamespaces, async (t) => {
  const folder = scratch(t);
  const script = `await Promise.all(Array.from({ length: 15 }, () =>
    rewriteFile(path, (bytes) => ({ bytes: Buffer.from(String(Number(bytes ?? 0) + 1)) }))));`;
  const children = [[], [], CONTAINER, CONTAINER].map((before) => other(t, script, join(folder, 'count'), before));
  await Promise.all(children.map((child) => once(child, 'exit')));
  t.same([readFileSync(join(folder, 'count'), 'utf8'), readdirSync(folder)], ['60', ['count']]);
});

t.test('what an editor, which takes no lock, saves in the middle of a rewrite stays', async (t) => {
  for (const files of [{ f: 'old\n' }, {}]) {
    const path = join(scratch(t, files), 'f');
    let tries = 0;
    await rewriteFile(path, (bytes = '') => {
      if (++tries === 1) appendFileSync(path, 'by hand\n');
      return { bytes: Buffer.from(`${bytes}ours\n`) };
    });
    t.equal(readFileSync(path, 'utf8'), `${files.f ?? ''}by hand\nours\n`);
  }
});

t.test('settings with a second hard link change under both names', async (t) => {
  const folder = scratch(t, { f: 'a longer text' });
  linkSync(join(folder, 'f'), join(folder, 'g'));
  await rewriteFile(join(folder, 'f'), () => ({ bytes: Buffer.from('new') }));
  t.equal(readFileSync(join(folder, 'g'), 'utf8'), 'new');
});
