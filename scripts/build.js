// Bundles the program into dist/. With --tests, also compiles each module alone into .build/ for unit tests.
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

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

// One function of neo-blessed that is never called here requires its main entry, and with that every widget.
const withoutUnusedWidgets = {
  name: 'without-unused-widgets',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\.\/$/ }, ({ importer }) =>
      importer.includes('neo-blessed') ? { path: 'neo-blessed', external: true } : undefined,
    );
  },
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
const { metafile } = await build({
  ...common,
  metafile: true,
  entryPoints: {
    main: 'lib/cli/main.ts',
    engine: 'lib/cli/engine-main.ts',
    'html-worker': 'lib/engine/tools/web/html-worker.ts',
    'plugin-host': 'lib/cli/plugin-host-main.ts',
    plugin: 'lib/engine/plugins/api.ts',
    'screen-settings-worker': 'lib/config/screen-settings-worker.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  // The first two find binaries beside their own files; neo-blessed names the rest but never loads them here.
  external: ['node-pty', '@vscode/ripgrep', 'term.js', 'pty.js', 'blessed/lib/colors'],
  plugins: [withoutUnusedWidgets],
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
});

copyFileSync(join(root, 'lib/engine/plugins/api.ts'), join(root, 'dist/plugin.d.ts'));

if (process.argv.includes('--tests')) {
  const modules = readdirSync(join(root, 'lib'), { recursive: true }).filter((name) => /(?<!\.d)\.ts$/.test(name));
  rmSync(join(root, '.build'), { recursive: true, force: true });
  await build({ ...common, entryPoints: modules.map((name) => join('lib', name)), outbase: 'lib', outdir: '.build' });
  writeFileSync(join(root, '.build/bundle.json'), JSON.stringify(metafile));
}
