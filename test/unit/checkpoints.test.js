import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { utimesSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import t from 'tap';
import { homeAt } from '#lib/config/home.js';
import { DEFAULT_SETTINGS } from '#lib/config/settings.js';
import { carryOut, planRestore, showPlan } from '#lib/engine/features/undo/restore.js';
import { prune } from '#lib/engine/store/checkpoints/prune.js';
import { Recorder } from '#lib/engine/store/checkpoints/recorder.js';
import { CheckpointStore } from '#lib/engine/store/checkpoints/store.js';
import { onLinux } from '../support/sandbox.js';
import { scratch } from '../support/scratch.js';
import { until } from '../support/wait.js';

const { signal } = new AbortController();

async function setUp(t, script, { folder = '.', settings, home = 'home' } = {}) {
  const root = scratch(t);
  const project = join(root, 'project');
  mkdirSync(project);
  const sh = (text) => execFileSync('sh', ['-ec', text], { cwd: project, env: { PATH: process.env.PATH } }).toString();
  sh(script);
  const all = { ...DEFAULT_SETTINGS, ...settings };
  const store = await CheckpointStore.open(homeAt(join(root, home)), join(project, folder), () => all);
  let turns = 0;
  /** A turn of one command. Resolves with what would be read-only to it. */
  const turn = async (change, session = 's') => {
    const id = String(++turns);
    const recorder = await Recorder.begin(store, { id, session, label: id }, signal);
    try {
      const unheld = await recorder.enter(signal);
      if (typeof change === 'string') sh(change);
      else await change();
      await recorder.leave();
      return unheld.map((path) => relative(project, path));
    } finally {
      await recorder.end();
    }
  };
  const undo = async (count = 1, scope, from = 0) => {
    const plan = await planRestore(store, store.list().slice(from, from + count), signal, scope);
    t.same([...(await carryOut(store, plan, { session: 's', label: 'undo' }, signal))], []);
    const changed = plan.rewrites.map(({ target }) => relative(project, target));
    const left = Object.fromEntries([...plan.untouched].map(([path, reason]) => [relative(project, path), reason]));
    return { changed, left, warnings: plan.warnings };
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
      const content = (stats.isSymbolicLink() ? readlinkSync : readFileSync)(at(path), 'latin1');
      return [[path, stats.mode, content.length > 100_000 ? content.length : content]];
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
  'an ignored file': [
    'git init -q; echo "*.csv" > .gitignore; echo 1 > a.csv; echo 2 > b.csv',
    'echo 3 > a.csv; rm b.csv',
  ],
  'an ignored file that was moved': ['git init -q; echo .env > .gitignore; echo key > .env', 'mv .env .env.local'],
  'a file that was moved into an ignored folder': [
    'git init -q; mkdir old; echo old > .gitignore; echo 1 > a',
    'mv a old',
  ],
  'a moved repository, with all that it holds': [
    'git init -q app; mkdir app/node_modules; echo 1 > app/node_modules/m; echo 2 > app/a; echo 3 > app/b',
    'mv app web; echo 4 > web/a; rm web/b; touch web/c',
  ],
  'a file too large to hold that was moved': ['head -c 11000000 /dev/zero > big', 'mkdir d; mv big d/large'],
  'a file that outgrew the cap': ['echo 1 > a', 'head -c 11000000 /dev/zero >> a'],
  'a file renamed only in case': ['echo 1 > readme.md', 'mv readme.md README.md'],
  'a file renamed in case and edited': ['echo 1 > readme.md', 'mv readme.md README.md; echo 2 >> README.md'],
  'a folder renamed only in case': ['mkdir docs; echo 1 > docs/a', 'mv docs tmp; mv tmp Docs'],
  'an empty workspace': ['true', 'touch a'],
  ...(process.platform === 'linux' && { 'a name that is not UTF-8': [`touch "$(printf 'a\\377')"`, 'rm a*'] }),
};

for (const [name, [before, change]] of Object.entries(ROUND_TRIPS)) {
  t.test(`undo restores ${name}`, async (t) => {
    const { project, turn, undo } = await setUp(t, before);
    const original = picture(project);
    await turn(change);
    const changed = picture(project);
    t.notSame(changed, original);
    t.same((await undo()).left, {});
    t.same(picture(project), original);
    t.same((await undo()).left, {});
    t.same(picture(project), changed, 'and the undo can be undone');
  });
}

t.test('what a build makes again is left out, but not a folder that only has such a name', async (t) => {
  const layout = 'git init -q; mkdir node_modules dist build .venv; touch .venv/pyvenv.cfg; echo dist > .gitignore';
  const { turn, undo } = await setUp(t, layout);
  t.same(await turn('touch node_modules/a dist/a build/a .venv/a'), []);
  t.same((await undo()).changed, ['build/a']);
});

t.test('what is too large to hold is named, and does not crowd out the rest', async (t) => {
  const layout = `git init -q; printf 'data\\nnotes' > .gitignore; mkdir data; touch notes; (cd data; touch $(seq 200))
    head -c 11000000 /dev/zero > big`;
  const { turn, undo } = await setUp(t, layout, { settings: { 'checkpoints.max_files': 100 } });
  t.same(await turn('echo 1 > notes; rm big'), ['big', 'data']);
  t.match(await undo(), { changed: ['notes'], warnings: [/Not covered.*: big\./] });
});

t.test('a rename in case alone goes back as a rename, since a disk may take both names for one file', async (t) => {
  const { project, turn, undo } = await setUp(t, 'echo 1 > readme.md');
  await turn('mv readme.md README.md');
  const { ino } = lstatSync(join(project, 'README.md'));
  t.same([(await undo()).changed, readdirSync(project)], [[], ['readme.md']]);
  t.equal(lstatSync(join(project, 'readme.md')).ino, ino);
});

t.test('a new file goes, whatever its permissions have become', async (t) => {
  const { sh, turn, undo } = await setUp(t, 'true');
  await turn('echo 1 > a');
  sh('chmod 777 a');
  t.same(await undo(), { changed: ['a'], left: {}, warnings: [] });
});

t.test('repositories that cannot move back stay whole', async (t) => {
  const { project, turn, undo } = await setUp(t, 'git init -q a; git init -q b; echo 1 > a/f; echo 2 > b/f');
  await turn('mv a c; mv b a; mv c b');
  const swapped = picture(project);
  t.same((await undo()).left, { a: 'folder stays', b: 'folder stays' });
  t.same(picture(project), swapped);
});

const ARRIVALS = {
  'a file from outside': ['echo 1 > ../logo', 'mv ../logo a', 'a'],
  'a folder from outside': ['mkdir ../d; echo 1 > ../d/a', 'mv ../d d', 'd/a'],
  'a file from a folder that is left out': ['mkdir node_modules; echo 1 > node_modules/a', 'mv node_modules/a a', 'a'],
  'a file from outside that was then edited': ['echo 1 > ../logo', 'mv ../logo a; echo 2 >> a', 'a'],
};

for (const [name, [before, change, path]] of Object.entries(ARRIVALS)) {
  t.test(`undo keeps the only copy of ${name}`, async (t) => {
    const { sh, turn, undo } = await setUp(t, before);
    // Time stamps are coarse, on some disks to two seconds.
    t.capture(Date, 'now', () => Math.round(performance.timeOrigin + performance.now()) + 3000);
    await turn(change);
    t.same((await undo()).left, { [path]: 'origin' });
    t.match(sh(`cat ${path}`), /^1/);
  });
}

t.test("what two sessions' commands may each have done is left, unless told", async (t) => {
  const { project, turn, undo } = await setUp(t, 'true');
  await turn(async () => {
    writeFileSync(join(project, 'mine'), '1');
    await turn('touch either', 'other');
  });
  t.match(await undo(1, {}, 1), { changed: ['mine'], left: { either: 'author' } });
  t.same((await undo(1, { reach: 'likely' }, 2)).changed, ['either']);
});

t.test('no diff is worked out that would not be shown', async (t) => {
  const { store, turn } = await setUp(t, 'for f in a b c; do seq 100000 > $f; done; echo 1 > d');
  await turn('for f in a b c; do seq 200000 300000 > $f; done; echo 2 > d');
  const shown = await showPlan(store, await planRestore(store, store.list(), signal), signal);
  t.match(
    shown.map(({ text }) => text),
    ['to show: a (+100000 -100001)', 'to show: b (+', 'to show: c (from 700,007 bytes to 588,895)', /-2\n\+1/],
  );
});

t.test('a later checkpoint stores only what has changed', async (t) => {
  const { store, turn } = await setUp(
    t,
    'for d in a b c; do mkdir $d; for f in $(seq 50); do echo $d$f > $d/$f; done; done',
  );
  const puts = t.capture(store.objects, 'put', store.objects.put.bind(store.objects));
  const storedByTurn = () => turn('echo $$ >> b/1').then(() => puts().length);
  t.ok((await storedByTurn()) > 150);
  // A file is read again for as long as its time stamps could hide a change.
  await t.resolves(until(async () => (await storedByTurn()) <= 6));
});

t.test('in a large workspace, later scans pass over quiet folders and miss nothing', onLinux, async (t) => {
  const layout = `mkdir -p many a/b/c d; (cd many; touch $(seq 5000)); echo 1 > a/b/c/f; echo 1 > d/f; ln d/f ../link
    head -c 11000000 /dev/zero > a/b/big`;
  const { project, store, sh, turn, undo } = await setUp(t, layout);
  const isQuiet = async () => {
    await turn('true');
    return [...store.scanner.listings.values()].every(({ size }) => size < 5000);
  };
  await until(isQuiet);
  const state = () => ['a', 'd', 'e'].map((name) => existsSync(join(project, name)) && picture(join(project, name)));
  const flood = 'for n in $(seq 9000); do echo > many/1; echo > many/2; done';
  for (const [byHand, change] of [
    ['echo 2 >> a/b/c/f', 'rm a/b/c/f'],
    ['echo 2 >> ../link', 'echo 3 >> ../link'],
    ['rm -r a/b/c; mkdir a/b/c; echo 4 > a/b/c/f', 'echo 5 > a/b/c/f'],
    ['mv a e; mkdir -p a/b/c; mv e/b/big a/b', 'touch a/b/c/new; echo 6 > e/b/c/f'],
    [`${flood}; echo 7 > e/b/c/f`, 'rm e/b/c/f'],
  ]) {
    sh(byHand);
    const before = state();
    t.same(await turn(change), ['a/b/big']);
    await undo();
    t.same(state(), before, change);
    await until(isQuiet);
  }
});

t.test('a home inside the workspace is left out', async (t) => {
  const { turn, undo } = await setUp(t, 'true', { home: 'project/.hermes' });
  await turn('touch a .hermes/.env');
  t.same(await undo(), { changed: ['a'], left: {}, warnings: [] });
});

t.test('several turns are merged around edits between them; a conflict leaves the whole file', async (t) => {
  const { project, sh, turn, undo } = await setUp(t, 'seq 9 > a; seq 9 > b');
  const edit = (pattern, names) => `for f in ${names}; do sed ${pattern} $f > tmp; mv tmp $f; done`;
  await turn(edit('s/1/first/', 'a b'));
  sh(`${edit('s/5/mine/', 'a')}; ${edit('s/first/mine/', 'b')}`);
  await turn(edit('s/9/second/', 'a b'));
  t.same((await undo(2)).left, { b: 'conflict' });
  t.equal(readFileSync(join(project, 'a'), 'utf8'), '1\n2\n3\n4\nmine\n6\n7\n8\n9\n');
  t.match(readFileSync(join(project, 'b'), 'utf8'), /^mine[^]*second/);
});

t.test('old checkpoints and stores go, but not on the first day after a leap of the clock', async (t) => {
  const { store, turn, folder } = await setUp(t, 'true');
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
    await prune(store, signal);
    return [store.list().map(({ label }) => label), existsSync(other)];
  };
  t.same(await keptAfter(0), [['1'], true]);
  t.same(await keptAfter(400), [['2', '1'], true]);
  t.same(await keptAfter(400.5), [['3', '2', '1'], true]);
  t.same(await keptAfter(401.2), [['4', '3', '2'], false]);
});

t.test('the caps on count and size hold, and what is kept still works', async (t) => {
  const settings = { 'checkpoints.max_snapshots': 3, 'checkpoints.max_total_size_mb': 1 };
  const { project, store, turn, undo } = await setUp(t, 'true', { settings });
  const labels = () => store.list().map(({ label }) => label);
  for (const change of ['touch a', 'touch b', 'touch c', 'touch d', 'true']) await turn(change);
  await prune(store, signal);
  t.same(labels(), ['5', '4', '3', '2']);

  for (let count = 0; count < 3; count++) await turn(() => writeFileSync(join(project, 'a'), randomBytes(400_000)));
  await prune(store, signal);
  t.same(labels(), ['8', '5']);
  t.equal((await undo()).changed.length, 1);
  writeFileSync(join(project, 'a'), randomBytes(2_000_000));
  await t.rejects(turn('true'), /max_total_size_mb/);
});

t.test('sessions share a store, and one of a newer version is refused', async (t) => {
  const { store, turn, folder } = await setUp(t, 'true');
  await Promise.all(['a', 'b', 'c'].map((name) => turn(`touch ${name}`, name)));
  t.equal(store.list().filter(({ steps }) => steps.some(({ after }) => after)).length, 3);
  writeFileSync(join(folder, readdirSync(folder)[0], 'checkpoints.json'), '{"version": 3}');
  await t.rejects(turn('true'), /newer hermes-tui/);
});
