import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import t from 'tap';
import { ripgrepInPlace, withLateModules } from '../../scripts/bundling/adjustments.js';
import { licencesOf } from '../../scripts/bundling/licences.js';
import { mustApply } from '../../scripts/bundling/must-apply.js';
import { scratch } from '../support/scratch.js';

const read = (path) => readFileSync(join(import.meta.dirname, '../..', path), 'utf8');

t.test('the build fails when a patch no longer applies', async (t) => {
  const bundle = (plugin, library, source) =>
    build({
      stdin: {
        contents: `import '${library}'`,
        resolveDir: scratch(t, { [`node_modules/${library}/index.js`]: source }),
      },
      bundle: true,
      write: false,
      platform: 'node',
      logLevel: 'silent',
      plugins: [mustApply(plugin)],
    });
  await t.resolves(bundle(ripgrepInPlace, '@vscode/ripgrep', 'console.log(import.meta.url)'));
  await t.rejects(bundle(ripgrepInPlace, '@vscode/ripgrep', 'console.log(__filename)'), /lacks import\.meta\.url/);
  await t.rejects(bundle(ripgrepInPlace, 'renamed', ''), /ripgrep-in-place no longer applies/);
  await t.rejects(bundle(withLateModules, 'commander', "require('assert')"), /no longer applies to .*child_process/);
});

t.test('the package carries the licence of all that is bundled into it', async (t) => {
  const licences = read('dist/LICENSES.txt');
  const { inputs } = JSON.parse(read('.build/bundle.json'));
  const paths = Object.entries(inputs).flatMap(([path, { imports }]) => [
    path,
    ...imports.map((each) => each.path.replace(/^library:[\w-]+:/, 'node_modules/')),
  ]);
  const inProcesses = paths.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
  // In a worker, behind a library of its own, and as data.
  const elsewhere = ['turndown', '@mixmark-io/domino', 'gaxios', '@pydantic/genai-prices'];
  const unnamed = [...new Set([...inProcesses, ...elsewhere])].filter((name) => !licences.includes(`\n${name} `));
  t.same(unnamed, []);
  for (const file of ['zod/LICENSE', 'openai/LICENSE', '@pydantic/genai-prices/LICENSE'])
    t.ok(licences.includes(read(`node_modules/${file}`).trim()), file);
});

t.test("a copy of another's code keeps its licence, and a package with none is refused", async (t) => {
  const root = scratch(t, {
    'node_modules/a/package.json': '{"name":"a","version":"1.0.0"}',
    'node_modules/a/LICENSE': 'Its own.',
    'node_modules/a/vendor/b/LICENSE.md': "The other's.",
    'node_modules/c/package.json': '{"name":"c","version":"2.0.0"}',
  });
  t.match(licencesOf(root, ['node_modules/a/vendor/b/index.js']), /a 1\.0\.0\n=+\n\nIts own\.\n\nThe other's\./);
  t.throws(() => licencesOf(root, ['node_modules/c/index.js']), /c 2\.0\.0 states no licence/);
});
