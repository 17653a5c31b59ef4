import t from 'tap';
import { importsOf, sources } from '../support/imports.js';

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
  'agents',
  'widgets',
  'views',
  'markdown',
  'state',
  'paint',
  'input',
];

const isOfScreen = (path) => path.startsWith('tui/');
const files = sources.filter(({ path }) => isOfScreen(path));
const imports = files.flatMap(importsOf).filter((pair) => pair.every(isOfScreen));
const partOf = (path) => path.split('/')[1];
const widgetOf = (path) => /^tui\/widgets\/([^/]+)/.exec(path)?.[1];

t.test('the parts of the screen import only from those below them', async (t) => {
  t.same(new Set(files.map(({ path }) => partOf(path))), new Set(ORDER));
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
