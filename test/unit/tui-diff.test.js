import t from 'tap';
import { loadWantedLibraries } from '#lib/tui/markdown/on-demand.js';
import { rowWidth } from '#lib/tui/paint/row.js';
import { STYLES, styleSequences } from '#lib/tui/paint/theme.js';
import { loadDiffView, openDiff } from '#lib/tui/views/diff/index.js';
import { seeded } from '../support/random.js';

await loadDiffView();

const change = (before, after, name = 'f') =>
  [
    `--- a/${name}\n+++ b/${name}\n@@ -1,${before.length} +1,${after.length} @@`,
    ...before.map((line) => `-${line}`),
    ...after.map((line) => `+${line}`),
    '',
  ].join('\n');

function rowsOf(text, width = 60) {
  const feed = openDiff({}, text).feed(width);
  return Array.from({ length: feed.length }, (_, block) => feed.at(block)).flat();
}
const words = (row) => row.reduce((all, [text]) => all + text, '').trimEnd();
const shown = (text, width) => rowsOf(text, width).map((row) => words(row).replace(/ ─+/, ' ─'));
const styled = (text, pattern) => rowsOf(text).flatMap((row) => row.filter(([, style]) => pattern.test(style)));

rowsOf(change(['let a'], ['let b'], 'f.js'));
await loadWantedLibraries();

t.test('each file has a heading with its counts, and each line its numbers', async (t) => {
  const diff =
    'Before.\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n top\n-a\n+A\n@@ -9 +9,2 @@ main()\n--- b\n+++ B\n+C\n' +
    '--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+c\n\\ No newline at end of file\n--- a/h\n+++ /dev/null\n\\ Empty file deleted\n';
  t.same(shown(diff), [
    'Before.',
    'f ─ +3 -2',
    ' 1  1   top',
    ' 2    - a',
    '    2 + A',
    ' ⋯ main()',
    ' 9    - -- b',
    '    9 + ++ B',
    '   10 + C',
    'g new file ─ +1',
    '    1 + c  ‹no newline at the end›',
    'h deleted ─',
    'Empty file deleted',
  ]);
});

t.test('changed words are marked, with or without colour, on the line that they replace', async (t) => {
  const diff = change(['send(user, 10, "old")'], ['log("unrelated")', 'send(admin, 10, "new")']);
  t.same(styled(diff, /Word$/), [
    ['user', 'removedWord'],
    ['old', 'removedWord'],
    ['admin', 'addedWord'],
    ['new', 'addedWord'],
  ]);
  const bare = styleSequences('dark', 0);
  t.not(bare[STYLES.indexOf('addedWord')], bare[STYLES.indexOf('added plain')]);
  t.same(styled(change([], ['return 1;'], 'f.js'), /Keyword/), [['return', 'added codeKeyword']]);
});

t.test('what cannot be seen is spelled out', async (t) => {
  const lines = (before, after) => shown(change([before], [after])).slice(1);
  t.same(lines('\tgo()', '    go()'), ['1   - →   go()', '  1 + ····go()  ‹tabs → spaces›']);
  t.same(lines('go()', 'go() '), ['1   - go()', '  1 + go()·  ‹trailing space added›']);
  t.same(lines('go()\r', 'go()'), ['1   - go()<CR>', '  1 + go()  ‹CRLF → LF›']);
  t.same(lines('a b', 'a\u00a0b\x1b[2K')[1], '  1 + a<U+00A0>b<U+001B>[2K');
});

t.test("git's headers become words", async (t) => {
  const diff = [
    'diff --git a/run me b/run me\nold mode 100644\nnew mode 100755',
    'diff --git a/old b/new\nsimilarity index 100%\nrename from old\nrename to new',
    'diff --git "a/\\303\\251.png" "b/\\303\\251.png"\nindex 1..2 100644\nBinary files a/x and b/x differ',
    '--- /dev/null\n+++ b/untracked\n@@ -0,0 +1 @@\n+x\n',
  ];
  t.same(shown(diff.join('\n'), 80), [
    'run me · was not executable (644), becomes executable (755) ─',
    'new · renamed from old ─',
    'é.png · binary ─',
    'untracked new file ─ +1',
    '  1 + x',
  ]);
});

t.test('where there is room, a line stands beside the one that it replaces', async (t) => {
  const rows = shown(change(['keep(1)'], ['other', 'keep(2)']), 100).map((row) => row.replace(/ +/g, ' '));
  t.same(rows.slice(1), [' │ 1 + other', '1 - keep(1) │ 2 + keep(2)']);
});

t.test('at every width each line is shown once and whole, and no row is too wide', async (t) => {
  const { below, pick } = seeded();
  const word = () => pick(['ab', '日本語', 'e\u0301', '👍🏽', 'x'.repeat(30)]);
  for (let round = 0; round < 40; round++) {
    const lines = (mark) =>
      Array.from({ length: below(6) }, () => Array.from({ length: 1 + below(9) }, word).join(mark) + mark);
    const [before, after, width] = [lines('<'), lines('>'), 30 + below(170)];
    const rows = rowsOf(change(before, after), width);
    t.same(
      rows.filter((row) => rowWidth(row) > width),
      [],
    );
    const textIn = (kind) => rows.flat().filter(([, style]) => new RegExp(`^${kind}( |Word)`).test(style));
    t.same(
      ['removed', 'added'].map((kind) => words(textIn(kind)).replaceAll(' ', '')),
      [before.join(''), after.join('')],
    );
  }
});

t.test('a very long line is folded to its change, and is otherwise shown whole', async (t) => {
  const side = 'ab '.repeat(100_000);
  const folded = shown(change([`${side}OLD${side}`], [`${side}NEW${side}`]));
  t.ok(folded.length < 15);
  t.match(folded.join('\n'), /299,940 unchanged characters[^]*OLD[^]*NEW/);
  t.equal(
    shown(change([], ['😀'.repeat(3001)]))
      .join('')
      .match(/😀/gu).length,
    3001,
  );
});

t.test('in brief, the change itself is in view', async (t) => {
  const line = (end) => `    ${'word '.repeat(30)}${end}`;
  const diff = openDiff({}, change([line('old')], [line('new'), 'a', 'b']));
  t.same(diff.brief(40, 3).map(words), ['- …d word word old', '+ …d word word new', '… 2 more']);
  t.equal(words(diff.counts), '+3 -1');
});
