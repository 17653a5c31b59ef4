// Changes to libraries as they are bundled. Each hook must apply, so each thing to be changed has a hook of its own.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { mustReplace } from './must-apply.js';

// neo-blessed names its terminal driver, its debug log, its scrolling and, in one function, every widget. None is used here.
export const withoutUnusedBlessed = {
  name: 'without-unused-blessed',
  setup(bundler) {
    for (const filter of [/^\.\.\/$/, /^\.\.\/program$/, /^\.\/log$/, /^\.\/scrollablebox$/]) {
      bundler.onResolve({ filter }, ({ importer }) =>
        importer.includes('neo-blessed') ? { path: 'unused', namespace: 'unused' } : undefined,
      );
    }
    bundler.onLoad({ filter: /^/, namespace: 'unused' }, () => ({ contents: 'module.exports = null' }));
  },
};

// These two require modules that are slow to load and that the first frame has no use for.
export const withLateModules = {
  name: 'with-late-modules',
  setup(bundler) {
    for (const filter of [/^(node:)?assert$/, /^(node:)?child_process$/, /^\.\.?\/colors$/, /^\.\.?\/unicode$/]) {
      bundler.onResolve({ filter }, ({ path, importer, resolveDir }) =>
        /node_modules\/(neo-blessed|commander)\//.test(importer)
          ? { path: basename(path), namespace: 'late', pluginData: { path, resolveDir } }
          : undefined,
      );
    }
    bundler.onLoad({ filter: /^/, namespace: 'late' }, ({ pluginData: { path, resolveDir } }) => ({
      contents: `module.exports = new Proxy({}, { get: (_, name) => require('${path}')[name] })`,
      resolveDir,
    }));
  },
};

// Naming Node's Headers or FormData loads all of its fetch, for 20 ms and 8 MB. These two SDKs get their fetch from us.
export const withoutNodeFetch = {
  name: 'without-node-fetch',
  setup(bundler) {
    bundler.onLoad({ filter: /node_modules\/(@anthropic-ai\/sdk|openai)\/.*\.mjs$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!/\b(FormData|Headers)\b/.test(source)) return undefined;
      const standIns = JSON.stringify(fileURLToPath(new URL('light-fetch.js', import.meta.url)));
      return { contents: `import { FormData, Headers } from ${standIns};\n${source}` };
    });
  },
};

// It finds its binary from its own place, and Node 20 cannot `require` it.
export const ripgrepInPlace = {
  name: 'ripgrep-in-place',
  setup(bundler) {
    bundler.onLoad({ filter: /@vscode\/ripgrep\/.*\.js$/ }, ({ path }) => ({
      contents: mustReplace(
        readFileSync(path, 'utf8'),
        'import.meta.url',
        "createRequire(BUNDLE_URL).resolve('@vscode/ripgrep')",
      ),
    }));
  },
};
