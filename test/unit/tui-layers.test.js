import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import t from 'tap';

const TUI = fileURLToPath(new URL('../../lib/tui', import.meta.url));

// Each of these imports only from those after it.
const ORDER = [
  'run.ts',
  'farewell.ts',
  'terminal.ts',
  'effects',
  'plain',
  'queue.ts',
  'screen.ts',
  'reduce.ts',
  'routing.ts',
  'actions.ts',
  'mouse.ts',
  'commands',
  'frame.ts',
  'layout.ts',
  'widgets',
  'views',
  'markdown',
  'state',
  'paint',
  'input',
];

const files = readdirSync(TUI, { recursive: true }).filter((path) => /(?<!\.d)\.ts$/.test(path));
const textOf = (path) => readFileSync(join(TUI, path), 'utf8');
const imports = files.flatMap((path) =>
  [...textOf(path).matchAll(/(?:from |import\()'(\.[^']+)\.js'/g)]
    .map(([, target]) => [path, join(dirname(path), `${target}.ts`)])
    .filter(([, target]) => files.includes(target)),
);
const partOf = (path) => path.split('/')[0];
const widgetOf = (path) => /^widgets\/([^/]+)/.exec(path)?.[1];

t.test('the parts of the screen import only from those below them', async (t) => {
  t.same(new Set(files.map(partOf)), new Set(ORDER));
  t.ok(imports.length > 100);
  t.same(
    imports.filter(([from, to]) => ORDER.indexOf(partOf(from)) > ORDER.indexOf(partOf(to))),
    [],
  );
});

t.test('widgets never import each other', async (t) => {
  const betweenWidgets = imports.filter((pair) => pair.every(widgetOf));
  t.ok(betweenWidgets.length > 10);
  t.same(
    betweenWidgets.filter(([from, to]) => widgetOf(from) !== widgetOf(to)),
    [],
  );
});
