import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { circlesIn, importsOf, LIB, sources } from '../support/imports.js';

// In each of these lists, a folder imports only from those after it.
const SHARED = ['config', 'protocol', 'base'];
const ENGINE = [
  'gateway',
  'features',
  'commands',
  'tools',
  'agent',
  'secrets',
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
// The last stands for the files beside these folders.
const AGENT = ['session', 'turn', 'toolbox', 'context', 'model', 'approvals', ''];

// The features whose entry files each feature may import.
const FEATURE_USES = {
  board: ['worktrees'],
  goals: ['plan'],
  learning: ['cron', 'memory', 'skills'],
  skills: ['plugins'],
};

const folderOf = (path) => path.split('/', path.startsWith('engine/') ? 2 : 1).join('/');
const agentPartOf = (path) => /^engine\/agent\/([^/]+(?=\/)|)/.exec(path)?.[1];
const featureOf = (path) => /^engine\/features\/([^/]+)\//.exec(path)?.[1];
const isEntry = (path) => /^engine\/features\/[^/]+\/index\.ts$/.test(path);
const isInOrder = (order, above, below) => order.includes(above) && order.indexOf(above) <= order.indexOf(below);
const usersOf = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ path }) => path);
const imports = sources.flatMap(importsOf);

/** Each rule says whether one import is allowed, and has imports that it must refuse. */
const RULES = {
  'imports point down their wing, and never across': {
    allows: (from, to) => WINGS.some((wing) => isInOrder(wing, folderOf(from), folderOf(to))),
    refuses: [
      ['engine/tools/index.ts', 'engine/features/web/index.ts'],
      ['tui/run.ts', 'engine/policy/decide.ts'],
      ['engine/unplanned/a.ts', 'base/clip.ts'],
    ],
  },
  "the agent's folders import only from those below them": {
    allows: (from, to) =>
      [from, to].map(agentPartOf).includes(undefined) || isInOrder(AGENT, agentPartOf(from), agentPartOf(to)),
    refuses: [
      ['engine/agent/model/meter.ts', 'engine/agent/turn/turn.ts'],
      ['engine/agent/feed.ts', 'engine/agent/approvals/gate.ts'],
    ],
  },
  "only the shell's subcommands reach into a feature": {
    allows: (from, to) =>
      !featureOf(to) || featureOf(from) === featureOf(to) || isEntry(to) || /^cli\/(?!wiring\/)/.test(from),
    refuses: [
      ['engine/features/learning/refine.ts', 'engine/features/skills/load.ts'],
      ['engine/gateway/handlers.ts', 'engine/features/worktrees/command.ts'],
      ['cli/wiring/features.ts', 'engine/features/cron/scheduler.ts'],
    ],
  },
  'a feature imports only the features listed for it': {
    allows: (from, to) =>
      !featureOf(from) ||
      [undefined, featureOf(from), ...(FEATURE_USES[featureOf(from)] ?? [])].includes(featureOf(to)),
    refuses: [['engine/features/skills/index.ts', 'engine/features/learning/index.ts']],
  },
  'within a feature, only its entry and its commands get the whole session': {
    allows: (from, to) =>
      to !== 'engine/agent/session/session.ts' ||
      !featureOf(from) ||
      isEntry(from) ||
      /\bcommands?\b/.test(from.split('/').slice(3).join('/')),
    refuses: [['engine/features/cron/runner.ts', 'engine/agent/session/session.ts']],
  },
};

for (const [name, { allows, refuses }] of Object.entries(RULES)) {
  t.test(name, async (t) => {
    t.same(
      imports.filter((pair) => !allows(...pair)),
      [],
    );
    for (const pair of refuses) t.notOk(allows(...pair), pair.join(' may not import '));
  });
}

t.test('every kind of import is seen', async (t) => {
  const text = `import type { A } from './clip.js'; export { B } from './json.js'; import './lock.js'; await import(\n'./errors.js');`;
  t.same(
    importsOf({ path: 'base/a.ts', text }).map(([, to]) => to),
    ['base/clip.ts', 'base/json.ts', 'base/lock.ts', 'base/errors.ts'],
  );
  t.ok(imports.length > 1000);
});

t.test('there is no circle of imports, not even of types, and none of features', async (t) => {
  t.same(circlesIn(imports), []);
  const uses = Object.entries(FEATURE_USES).flatMap(([feature, used]) => used.map((other) => [feature, other]));
  t.same(circlesIn(uses), []);
  t.ok(circlesIn([...uses, ['plugins', 'learning']]).length > 0);
  t.ok(circlesIn([...imports, ['base/clip.ts', 'engine/gateway/serve.ts']]).length > 0);
});

t.test('every feature is wired in by its entry file, and every listed use is real', async (t) => {
  const wired = imports.filter(([from, to]) => from === 'cli/wiring/features.ts' && isEntry(to));
  t.same(new Set(wired.map(([, to]) => featureOf(to))), new Set(sources.flatMap(({ path }) => featureOf(path) ?? [])));
  for (const [feature, used] of Object.entries(FEATURE_USES)) {
    for (const other of used)
      t.ok(
        imports.some(([from, to]) => featureOf(from) === feature && featureOf(to) === other),
        `${feature} uses ${other}`,
      );
  }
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

t.test('neither an unchanged config.yaml nor a server that is not started loads a library', async (t) => {
  const roots = ['config/settings/read.ts', 'config/settings/kept-parse.ts', 'engine/features/mcp/pool.ts'];
  const packages = packagesOf(
    loadedWith(
      'engine',
      roots.map((path) => `lib/${path}`),
    ),
  );
  t.same(
    packages.filter((name) => /yaml|modelcontextprotocol/.test(name)),
    [],
  );
});

t.test('an engine starts with no library but zod and the one that decodes text', async (t) => {
  t.same(packagesOf(loadedWith('engine', ['lib/cli/engine-main.ts'])), ['@exodus/bytes', 'zod']);
});
