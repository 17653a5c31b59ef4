import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { scratch } from '../support/scratch.js';
import { toolsIn } from '../support/tools.js';

function searcher(folder, options) {
  const { call } = toolsIn(folder, options);
  return async (pattern, rest) => (await call('search_files', { pattern, ...rest })).text;
}

const PROJECT = {
  '.git/config': 'hit',
  '.gitignore': 'ignored.js\nbuild/\n',
  '.hidden': 'hit',
  'build/out.js': 'hit',
  'ignored.js': 'hit',
  'src/a.js': 'one\r\nhit\r\nthree\r\n',
  'src/deep/b.ts': 'hit\nhit\n',
  'src/image.png': 'hit\0',
};

t.test('each output mode sees hidden files, but nothing ignored or linked', async (t) => {
  const folder = scratch(t, { ...PROJECT, rgrc: '--no-ignore\n--follow\n' });
  symlinkSync(scratch(t, { secret: 'hit' }), join(folder, 'link'));
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  const search = searcher(folder, { env: { RIPGREP_CONFIG_PATH: join(folder, 'rgrc') } });
  t.equal(await search('hit$'), '.hidden\n1:hit\n\nsrc/a.js\n2:hit\n\nsrc/deep/b.ts\n1:hit\n2:hit');
  t.equal(await search('hit', { output_mode: 'files_only', file_glob: '*.js' }), 'src/a.js');
  t.equal(await search('hit', { output_mode: 'count', path: 'src' }), 'src/a.js: 1\nsrc/deep/b.ts: 2');
  t.equal(await search('hit', { path: 'ignored.js' }), 'ignored.js\n1:hit');
  t.match(await search('hit', { path: 'src/image.png' }), /binary file matches/);
  t.match(await search('one\nhit'), /within one line/);
  t.equal(await search('absent'), 'No matches.');
  t.equal(await search('hit', { file_glob: '*.none' }), 'No matches.');
  t.match(await search('hit', { path: 'pipe' }), /neither a folder nor a regular file/);
  t.match(await search('hit', { path: 'nowhere' }), /does not exist/);
  t.match(await search('hit('), /The search failed[^]*unclosed group/);
});

t.test('other encodings are searched, or the miss says how', async (t) => {
  const files = { wide: Buffer.from('\uFEFFun café', 'utf16le'), old: Buffer.from('du thé', 'latin1') };
  const search = searcher(scratch(t, files));
  t.equal(await search('café'), 'wide\n1:un café');
  t.match(await search('thé'), 'matches only as (?-u:.)');
  t.equal(await search('th(?-u:.)$', { output_mode: 'files_only' }), 'old');
});

t.test('a search of a folder shows no line of a file of credentials', async (t) => {
  const folder = scratch(t, { '.env.example': 'PIN=', 'app/.env': 'PIN=12\nPIN_2=34' });
  const search = searcher(folder);
  const withheld = 'app/.env: matches, but may hold credentials; name it in path to see them';
  t.equal(await search('PIN', { context: 1 }), `.env.example\n1:PIN=\n${withheld}`);
  t.equal(await search('.', { file_glob: '.env' }), withheld);
  const named = await toolsIn(folder).prepare('search_files', { pattern: 'PIN=', path: 'app/.env' });
  t.same(named.action, { kind: 'read', path: join(folder, 'app/.env') }, 'which asks');
  t.equal((await named.run()).text, 'app/.env\n1:PIN=12');
});

t.test('files are found by glob', async (t) => {
  const search = searcher(scratch(t, PROJECT));
  const files = (pattern, rest) => search(pattern, { target: 'files', ...rest });
  t.equal(await files('*'), '.gitignore\n.hidden\nsrc/a.js\nsrc/deep/b.ts\nsrc/image.png');
  t.equal(await files('**/*.{js,ts}'), 'src/a.js\nsrc/deep/b.ts');
  t.equal(await files('src/*.{js,ts}'), 'src/a.js');
  t.equal(await files('{src/deep,lib}/**'), 'src/deep/b.ts');
  t.equal(await files('mage'), 'src/image.png');
  t.equal(await files('[ab].*', { file_glob: '*.ts' }), 'src/deep/b.ts');
  t.equal(await files('!*.{png,ts}', { path: 'src' }), 'src/a.js');
  t.equal(
    await searcher(scratch(t, { '.gitignore': 'a', a: 'hit' }))('hit'),
    'No matches.\n[Only ignored files match, such as a. To search one, name it in path.]',
    'also outside a repository',
  );
});

t.test('odd patterns and names are only that', async (t) => {
  const search = searcher(scratch(t, { '--help': '--version', '-': 'dash', 'two\nlines': 'odd' }));
  t.equal(await search('--version', { path: '--help' }), '--help\n1:--version');
  t.equal(await search('dash', { path: '-' }), '-\n1:dash');
  t.equal(await search('--h*', { target: 'files' }), '--help');
  t.equal(await search('odd'), 'two\nlines\n1:odd');
});

t.test('pages follow one another, with context', async (t) => {
  const search = searcher(scratch(t, { a: 'a\nhit\nb\nc\nd\nhit\ne\nf\nhit\ng\n' }));
  t.match(
    await search('hit', { context: '1', limit: 2 }),
    /^a\n1-a\n2:hit\n3-b\n--\n5-d\n6:hit\n7-e\n\[More.*offset=2/,
  );
  t.equal(await search('hit', { context: 1, offset: 2 }), 'a\n8-f\n9:hit\n10-g');
  t.equal(await search('hit', { offset: 5 }), 'No more results: there are 3 in all.');
});

t.test('output is bounded, and a search can be cancelled', async (t) => {
  const folder = scratch(t, { a: `hit${'x'.repeat(5000)}\n`.repeat(1000) });
  const text = await searcher(folder)('hit', { limit: 1e9 });
  t.ok(text.length < 50_200);
  t.match(text, /Continue with offset=24/);

  const stop = new AbortController();
  const running = toolsIn(folder).call('search_files', { pattern: 'absent' }, { signal: stop.signal });
  stop.abort();
  t.match(await running, { text: /Cancelled/, isError: true });
});

t.test('a glob with folders reads as ripgrep reads one', async (t) => {
  const names = ['app/(shop)/a.tsx', 'app/shop/a.tsx', 'app/.hid/b.ts', 'app/c.js', 'app/d.js'];
  const search = searcher(scratch(t, Object.fromEntries(names.map((name) => [name, '']))));
  const found = (glob) => search(glob, { target: 'files' });
  t.equal(await found('app/(shop)/*.tsx'), 'app/(shop)/a.tsx');
  t.equal(await found('./app/*/*.{ts,js}'), 'app/.hid/b.ts');
  t.equal(await found('app/[!c].js'), 'app/d.js');
  t.equal(await found('/app/shop/'), 'app/shop/a.tsx');
  t.match(await found('app/{a/b'), /not a valid glob/);
});

t.test("the project's own files come before installed ones, which a search can still name", async (t) => {
  const installed = ['.venv/lib', 'env2/lib/site-packages', 'app/node_modules/x'].flatMap((folder) =>
    Array.from({ length: 30 }, (_, n) => `${folder}/rates${n}.py`),
  );
  const own = ['.config/rates.py', 'app/rates.py', 'src/rates.py'];
  const files = Object.fromEntries([...installed, ...own, 'venv/rates.py'].map((name) => [name, 'convert()\n']));
  const search = searcher(scratch(t, { ...files, 'venv/.gitignore': '*\n' }));
  for (const [pattern, how] of Object.entries({ convert: { output_mode: 'files_only' }, rates: { target: 'files' } })) {
    const pages = [await search(pattern, how), await search(pattern, { ...how, offset: 50 })];
    const found = pages.flatMap((page) => page.split('\n')).filter((line) => !line.startsWith('['));
    t.same(found.slice(0, 3), own);
    t.same([new Set(found.slice(3)), found.length], [new Set(installed), 93]);
  }
  t.equal(await search('convert', { path: 'venv' }), 'venv/rates.py\n1:convert()');
});
