import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import t from 'tap';

const LIB = fileURLToPath(new URL('../../lib', import.meta.url));

// Within a wing, a folder imports only from those after it.
const SHARED = ['config', 'protocol', 'base'];
const ENGINE = [
  'gateway',
  'features',
  'commands',
  'tools',
  'agent',
  'project',
  'models',
  'workspace',
  'store',
  'net',
  'process',
  'policy',
];
const WINGS = [
  ['cli', 'tui', 'headless', 'client', ...SHARED],
  ['cli', ...ENGINE.map((name) => `engine/${name}`), ...SHARED],
];

// These still import from above.
const UNSETTLED = [
  'base/shell-words.ts',
  'engine/commands/dispatch.ts',
  'engine/commands/handlers.ts',
  'engine/commands/staged-writes.ts',
  'engine/project/project.ts',
  'engine/store/staged-writes.ts',
  'engine/tools/index.ts',
];

const folderOf = (path) => path.split('/', path.startsWith('engine/') ? 2 : 1).join('/');
const sources = readdirSync(LIB, { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path, text: readFileSync(join(LIB, path), 'utf8') }));
const usersOf = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ path }) => path);

t.test('imports point down their wing, and never across', async (t) => {
  const imports = sources.flatMap(({ path, text }) =>
    [...text.matchAll(/(?:from |import\()'(\.[^']+)\.js'/g)]
      .map(([, target]) => [path, join(dirname(path), `${target}.ts`)])
      // The demo's project is text that has imports of its own.
      .filter(([, target]) => existsSync(join(LIB, target))),
  );
  const pointsDown = ([from, to]) =>
    WINGS.some((wing) => wing.includes(folderOf(from)) && wing.indexOf(folderOf(from)) <= wing.indexOf(folderOf(to)));
  t.ok(imports.length > 100);
  t.same(
    imports.filter((pair) => !pointsDown(pair) && !UNSETTLED.includes(pair[0])),
    [],
  );
});

t.test('engine code cannot touch the terminal', async (t) => {
  const users = usersOf(/process\.std(in|out|err)\b|node:readline|node:tty/);
  t.ok(users.length > 0);
  t.same(
    users.filter((path) => !/^(cli|tui|headless)\//.test(path)),
    [],
  );
});

const { inputs, outputs } = JSON.parse(readFileSync(join(LIB, '../.build/bundle.json'), 'utf8'));

/** The modules that run when these do, in this bundle or a library's own: all but the lazily imported. */
function loadedWith(bundle, roots) {
  const reached = new Set(roots);
  const apart = [];
  for (const module of reached) {
    for (const { path, kind, external } of inputs[module].imports) {
      if (kind === 'dynamic-import') continue;
      if (!external) reached.add(path);
      else if (path.startsWith('library:')) apart.push(path.replace(/^library:\w+:/, 'node_modules/'));
    }
  }
  const isKept = (path) => outputs[`dist/${bundle}.bundle.js`].inputs[path]?.bytesInOutput > 0;
  return [...[...reached].filter(isKept), ...apart];
}

const packagesOf = (modules) =>
  [...new Set(modules.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []))].sort((a, b) =>
    a.localeCompare(b),
  );

t.test('the client never loads an SDK or the engine', async (t) => {
  const clients = Object.keys(inputs).filter((path) => /^lib\/(cli\/main|tui|headless)/.test(path));
  const modules = loadedWith('main', clients);
  t.ok(modules.some((path) => path.includes('neo-blessed')));
  t.same(
    modules.filter((path) => /lib\/engine\/|\/sdk\//.test(path)),
    [],
  );
});

t.test('little is loaded before the first frame', async (t) => {
  const modules = loadedWith('chat', ['lib/cli/chat-main.ts', 'lib/tui/run.ts']);
  const bytes = modules.reduce((sum, path) => sum + outputs['dist/chat.bundle.js'].inputs[path].bytesInOutput, 0);
  t.same(packagesOf(modules), ['commander', 'fast-string-truncated-width', 'fast-string-width', 'neo-blessed']);
  t.ok(bytes < 326_000, `${bytes} bytes of code`);
});

t.test('an engine starts with no library but zod', async (t) => {
  t.same(packagesOf(loadedWith('engine', ['lib/cli/engine-main.ts'])), ['zod']);
});
