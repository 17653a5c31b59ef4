// Bundles the program into dist/. With --tests, also compiles each module alone into .build/ for unit tests.
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { ripgrepInPlace, withLateModules, withoutNodeFetch, withoutUnusedBlessed } from './bundling/adjustments.js';
import { CATALOGUE_SOURCE, distilledCatalogue } from './bundling/catalogue.js';
import { librariesApart } from './bundling/libraries.js';
import { licencesOf } from './bundling/licences.js';
import { mustApply } from './bundling/must-apply.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const { version, engines } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

const common = {
  absWorkingDir: root,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  define: { PACKAGE_VERSION: JSON.stringify(version), NODE_VERSIONS: JSON.stringify(engines.node) },
  loader: { '.sh': 'text', '.zsh': 'text', '.fish': 'text' },
  logLevel: 'warning',
};

const bundled = {
  ...common,
  outdir: 'dist',
  bundle: true,
  minify: true,
  metafile: true,
  legalComments: 'external',
  // Its other build requires its parts by computed names.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // The first finds binaries beside its own files; neo-blessed names the rest but never loads them here.
  external: ['node-pty', 'term.js', 'pty.js', 'blessed/lib/colors'],
};

// Each of these is one function, which lib/cli/launch.ts runs. A lazy import in there still runs late.
const asFunction = {
  ...bundled,
  format: 'cjs',
  write: false,
  supported: { 'dynamic-import': false },
  define: { ...common.define, 'import.meta.url': 'BUNDLE_URL' },
  banner: { js: '(function(require,BUNDLE_URL,KEEP_COMPILED_CODE){"use strict";var module={};' },
  footer: { js: 'return module.exports})' },
};

const PROCESSES = { chat: 'lib/cli/chat-main.ts', main: 'lib/cli/main.ts', engine: 'lib/cli/engine-main.ts' };

async function buildProcesses() {
  const apart = librariesApart();
  const processes = await build({
    ...asFunction,
    entryPoints: PROCESSES,
    entryNames: '[name].bundle',
    plugins: [
      ...[withoutUnusedBlessed, withLateModules, withoutNodeFetch, ripgrepInPlace, distilledCatalogue].map(mustApply),
      apart.plugin,
    ],
  });
  const buildLibrary = ([name, contents]) =>
    build({
      ...asFunction,
      stdin: { contents, resolveDir: root },
      outdir: undefined,
      outfile: `dist/${name}.bundle.js`,
      plugins: name === 'openai' ? [mustApply(withoutNodeFetch)] : [],
    });
  return [processes, ...(await Promise.all(apart.entries().map(buildLibrary)))];
}

const buildLauncher = (name) =>
  build({
    ...bundled,
    stdin: {
      contents: `import { launch } from './lib/cli/launch.ts'; launch(__dirname, '${name}');`,
      resolveDir: root,
    },
    format: 'cjs',
    outdir: undefined,
    outfile: `dist/${name}.cjs`,
  });

const buildModules = () =>
  build({
    ...bundled,
    entryPoints: {
      'document-worker': 'lib/engine/tools/files/documents/document-worker.ts',
      'parse-worker': 'lib/engine/features/diagnostics/syntax/parse-worker.ts',
      'scale-worker': 'lib/engine/models/images/scale-worker.ts',
      'sqlite-worker': 'lib/engine/store/hermes/sqlite-worker.ts',
      'html-worker': 'lib/engine/features/web/html-worker.ts',
      'plugin-host': 'lib/cli/plugin-host-main.ts',
      'after-kill': 'lib/cli/after-kill-main.ts',
      plugin: 'lib/engine/features/plugins/api.ts',
      'screen-settings-worker': 'lib/config/screen-settings-worker.ts',
    },
    splitting: true,
    // Photon and SQLite read their WebAssembly from beside themselves.
    define: { ...common.define, __dirname: 'import.meta.dirname' },
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  });

// esbuild leaves regular expressions as they are, and one wide character doubles the memory that a source takes.
const toAscii = (text) =>
  text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

// A module that is compiled alone keeps its imports, but Node cannot import a shell program.
const onlyShellScripts = {
  name: 'only-shell-scripts',
  setup(bundler) {
    bundler.onResolve({ filter: /^/ }, ({ path, kind }) =>
      kind === 'entry-point' || /\.(z|fi)?sh$/.test(path) ? undefined : { external: true },
    );
  },
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
const [functions, ...others] = await Promise.all([
  buildProcesses(),
  buildModules(),
  ...Object.keys(PROCESSES).map(buildLauncher),
]);
for (const { path, text } of functions.flatMap(({ outputFiles }) => outputFiles))
  writeFileSync(path, path.endsWith('.js') ? toAscii(text) : text);

const sources = [...functions, ...others].flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync(join(root, 'dist/LICENSES.txt'), licencesOf(root, [...sources, CATALOGUE_SOURCE]));

copyFileSync(join(root, 'lib/engine/features/plugins/api.ts'), join(root, 'dist/plugin.d.ts'));
const PHOTON = 'photon_rs_bg.wasm';
copyFileSync(join(root, 'node_modules/@silvia-odwyer/photon-node', PHOTON), join(root, 'dist', PHOTON));
const SQLITE = 'node-sqlite3-wasm.wasm';
copyFileSync(join(root, 'node_modules/node-sqlite3-wasm/dist', SQLITE), join(root, 'dist', SQLITE));

if (process.argv.includes('--tests')) {
  const modules = readdirSync(join(root, 'lib'), { recursive: true }).filter((name) => /(?<!\.d)\.ts$/.test(name));
  rmSync(join(root, '.build'), { recursive: true, force: true });
  const importsScript = (name) => /\.(z|fi)?sh';$/m.test(readFileSync(join(root, 'lib', name), 'utf8'));
  // Bundling all of them would take several times as long.
  for (const bundle of [false, true]) {
    await build({
      ...common,
      entryPoints: modules.filter((name) => importsScript(name) === bundle).map((name) => join('lib', name)),
      outbase: 'lib',
      outdir: '.build',
      bundle,
      plugins: bundle ? [onlyShellScripts] : [],
      define: { ...common.define, KEEP_COMPILED_CODE: 'Function.prototype' },
    });
  }
  writeFileSync(join(root, '.build/bundle.json'), JSON.stringify(functions[0].metafile));
}
