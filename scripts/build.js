// Bundles the program into dist/. With --tests, also compiles each module alone into .build/ for unit tests.
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { ripgrepInPlace, withLateModules, withoutNodeFetch, withoutUnusedBlessed } from './bundling/adjustments.js';
import { distilledCatalogue } from './bundling/catalogue.js';
import { librariesApart } from './bundling/libraries.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

const common = {
  absWorkingDir: root,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  define: { PACKAGE_VERSION: JSON.stringify(version) },
  logLevel: 'warning',
};

const bundled = {
  ...common,
  outdir: 'dist',
  bundle: true,
  minify: true,
  legalComments: 'external',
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
    metafile: true,
    plugins: [
      withoutUnusedBlessed,
      withLateModules,
      withoutNodeFetch,
      ripgrepInPlace,
      distilledCatalogue,
      apart.plugin,
    ],
  });
  const buildLibrary = ([name, contents]) =>
    build({
      ...asFunction,
      stdin: { contents, resolveDir: root },
      outdir: undefined,
      outfile: `dist/${name}.bundle.js`,
      plugins: name === 'openai' ? [withoutNodeFetch] : [],
    });
  const all = [processes, ...(await Promise.all(apart.entries().map(buildLibrary)))];
  return { outputFiles: all.flatMap(({ outputFiles }) => outputFiles), metafile: processes.metafile };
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
      'html-worker': 'lib/engine/features/web/html-worker.ts',
      'plugin-host': 'lib/cli/plugin-host-main.ts',
      plugin: 'lib/engine/features/plugins/api.ts',
      'screen-settings-worker': 'lib/config/screen-settings-worker.ts',
    },
    splitting: true,
    banner: {
      js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
    },
  });

// esbuild leaves regular expressions as they are, and one wide character doubles the memory that a source takes.
const toAscii = (text) =>
  text.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

rmSync(join(root, 'dist'), { recursive: true, force: true });
const [{ outputFiles, metafile }] = await Promise.all([
  buildProcesses(),
  buildModules(),
  ...Object.keys(PROCESSES).map(buildLauncher),
]);
for (const { path, text } of outputFiles) writeFileSync(path, path.endsWith('.js') ? toAscii(text) : text);

copyFileSync(join(root, 'lib/engine/features/plugins/api.ts'), join(root, 'dist/plugin.d.ts'));

if (process.argv.includes('--tests')) {
  const modules = readdirSync(join(root, 'lib'), { recursive: true }).filter((name) => /(?<!\.d)\.ts$/.test(name));
  rmSync(join(root, '.build'), { recursive: true, force: true });
  await build({
    ...common,
    entryPoints: modules.map((name) => join('lib', name)),
    outbase: 'lib',
    outdir: '.build',
    define: { ...common.define, KEEP_COMPILED_CODE: 'Function.prototype' },
  });
  writeFileSync(join(root, '.build/bundle.json'), JSON.stringify(metafile));
}
