import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { homeAt } from '#lib/config/home.js';
import { DEFAULT_SETTINGS } from '#lib/config/settings.js';
import { planRestore } from '#lib/engine/features/undo/restore.js';
import { applyChanges } from '#lib/engine/store/checkpoints/reversal.js';
import { CheckpointStore } from '#lib/engine/store/checkpoints/store.js';
import { WorkTree } from '#lib/engine/store/checkpoints/work-tree.js';
import { scratch } from '../support/scratch.js';

const { signal } = new AbortController();

function setUp(t, script, { folder = '.', settings, home = 'home' } = {}) {
  const root = scratch(t);
  const project = join(root, 'project');
  mkdirSync(project);
  const sh = (text) => execFileSync('sh', ['-ec', text], { cwd: project, env: { PATH: process.env.PATH } });
  sh(script);
  const store = new CheckpointStore(
    homeAt(join(root, home)),
    join(project, folder),
    { ...DEFAULT_SETTINGS, ...settings },
    t.fail,
  );
  let turns = 0;
  const turn = async (change, session = 's') => {
    const id = String(++turns);
    await store.begin({ id, session, label: id }, signal);
    if (typeof change === 'string') sh(change);
    else change();
    await store.finish(id, signal);
  };
  const undo = async (count = 1) => {
    const plan = await planRestore(store, store.list().slice(0, count), signal);
    t.same([...(await applyChanges(new WorkTree(store.workspace, Infinity), plan.changes))], []);
    return plan;
  };
  return { project, sh, store, turn, undo, folder: join(root, home, 'tui', 'checkpoints') };
}

/** Every file and link, with its mode and bytes. */
function picture(folder) {
  const at = (path) => Buffer.from(path, 'latin1');
  return readdirSync(at(folder), 'latin1')
    .sort()
    .flatMap((name) => {
      const path = `${folder}/${name}`;
      const stats = lstatSync(at(path));
      if (stats.isDirectory()) return picture(path);
      return [[path, stats.mode, (stats.isSymbolicLink() ? readlinkSync : readFileSync)(at(path), 'latin1')]];
    });
}

const ROUND_TRIPS = {
  modes: ['echo a > a; echo b > b; echo c > c; chmod 600 b; chmod 755 c', 'chmod 640 a; rm b; chmod 644 c'],
  links: ['echo a > a; ln -s a l; ln -s nowhere m', 'rm a l m; ln -s .. a; echo x > l; ln -s other m'],
  'bytes, whatever the attributes': [
    `echo '* text eol=crlf ident' > .gitattributes; printf 'a\\r\\nb\\n$Id: x $' > a; printf '\\0\\377' > bin`,
    'echo > a; echo > bin',
  ],
  'odd names': [`touch -- -n 'a b' '*' ':(top)' 'é' '"q' 'git~1' "$(printf 'x\\ny')"`, 'rm -- *; touch ./--new'],
  'a file becomes a folder, and back': [
    'echo a > a; mkdir -p d/e; touch d/e/f',
    'rm -r a d; mkdir -p a/z; touch a/b d',
  ],
  'a folder becomes a link': ['mkdir d e; echo 1 > d/f; echo 2 > e/f', 'rm -r d; ln -s e d'],
  'nested repositories': ['git init -q n; git init -q n/m; git init -q o; echo 1 > n/m/a', 'echo 2 > n/m/a; touch o/b'],
  'files tracked though ignored': [
    'git init -q; mkdir out; echo out > .gitignore; touch out/junk out/a out/b; git add -f out/a out/b',
    'echo 2 > out/a; rm out/b',
  ],
  'an ignored file that comes into view': ['echo .env > .gitignore; echo key > .env', 'rm .gitignore'],
  'a file that goes out of view': ['mkdir d; echo 1 > d/a', 'echo d > .gitignore'],
  'an empty workspace': ['true', 'touch a'],
  ...(process.platform === 'linux' && { 'a name that is not UTF-8': [`touch "$(printf 'a\\377')"`, 'rm a*'] }),
};

for (const [name, [before, change]] of Object.entries(ROUND_TRIPS)) {
  t.test(`undo restores ${name}`, async (t) => {
    const { project, turn, undo } = setUp(t, before);
    const original = picture(project);
    await turn(change);
    t.notSame(picture(project), original);
    t.equal((await undo()).untouched.size, 0);
    t.same(picture(project), original);
  });
}

t.test("a subfolder obeys its repository's rules, unless they ignore all of it", async (t) => {
  const layout = 'git init -q; mkdir sub hidden; printf "*.log\\nhidden\\n" > .gitignore';
  for (const [folder, undone] of Object.entries({ sub: ['a'], hidden: ['a', 'a.log'] })) {
    const { turn, undo } = setUp(t, layout, { folder });
    await turn(`touch above ${folder}/a ${folder}/a.log`);
    t.same(
      (await undo()).changes.map(({ path }) => path),
      undone,
    );
  }
});

t.test('a home inside the workspace is left out', async (t) => {
  const { turn, undo } = setUp(t, 'true', { home: 'project/.hermes' });
  await turn('touch a .hermes/.env');
  t.match(await undo(), { changes: { length: 1, 0: { path: 'a' } }, warnings: { length: 0 } });
});

t.test('several turns are merged around edits between them; a conflict leaves the whole file', async (t) => {
  const { project, sh, turn, undo } = setUp(t, 'seq 9 > a; seq 9 > b');
  const edit = (pattern, names) => `for f in ${names}; do sed ${pattern} $f > tmp; mv tmp $f; done`;
  await turn(edit('s/1/first/', 'a b'));
  sh(`${edit('s/5/mine/', 'a')}; ${edit('s/first/mine/', 'b')}`);
  await turn(edit('s/9/second/', 'a b'));
  t.same([...(await undo(2)).untouched.keys()], ['b']);
  t.equal(readFileSync(join(project, 'a'), 'utf8'), '1\n2\n3\n4\nmine\n6\n7\n8\n9\n');
  t.match(readFileSync(join(project, 'b'), 'utf8'), /^mine[^]*second/);
});

t.test('old checkpoints and stores go, but not on the first day after a leap of the clock', async (t) => {
  const { store, turn, folder } = setUp(t, 'true');
  const start = Date.now();
  let now = start;
  t.capture(Date, 'now', () => now);
  const other = join(folder, 'other');
  mkdirSync(other, { recursive: true });
  const keptAfter = async (days) => {
    now = start + days * 24 * 60 * 60 * 1000;
    await turn(`touch ${days}`);
    // The file system keeps the real time.
    for (const name of readdirSync(folder))
      if (name !== 'other') utimesSync(join(folder, name), now / 1000, now / 1000);
    await store.prune(signal);
    return [store.list().map(({ label }) => label), existsSync(other)];
  };
  t.same(await keptAfter(0), [['1'], true]);
  t.same(await keptAfter(400), [['2', '1'], true]);
  t.same(await keptAfter(400.5), [['3', '2', '1'], true]);
  t.same(await keptAfter(401.2), [['4', '3', '2'], false]);
});

t.test('the caps on count and size hold, and what is kept still works', async (t) => {
  const settings = { 'checkpoints.max_snapshots': 3, 'checkpoints.max_total_size_mb': 1 };
  const { project, store, turn, undo } = setUp(t, 'true', { settings });
  const labels = () => store.list().map(({ label }) => label);
  for (const change of ['touch a', 'touch b', 'touch c', 'touch d', 'true']) await turn(change);
  await store.prune(signal);
  t.same(labels(), ['5', '4', '3', '2']);

  for (let count = 0; count < 3; count++) await turn(() => writeFileSync(join(project, 'a'), randomBytes(400_000)));
  await store.prune(signal);
  t.same(labels(), ['8', '5']);
  t.equal((await undo()).changes.length, 1);
  await t.rejects(
    turn(() => writeFileSync(join(project, 'a'), randomBytes(2_000_000))),
    /max_total_size_mb/,
  );
});

t.test('sessions share a store, and one of a newer version is refused', async (t) => {
  const { store, turn, folder } = setUp(t, 'true');
  await Promise.all(['a', 'b', 'c'].map((name) => turn(`touch ${name}`, name)));
  t.equal(store.list().filter(({ after, late }) => after && !late).length, 3);
  writeFileSync(join(folder, readdirSync(folder)[0], 'checkpoints.json'), '{"version": 2}');
  await t.rejects(turn('true'), /newer hermes-tui/);
});
