// The language servers that the user has. Those built in are set up so that they run none of the project's code.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { reveal } from '../../../../base/sanitize.js';
import type { Config } from '../../../../config/config.js';
import { isOutside, ownEnvironment, ownProgram } from '../own-programs.js';

export interface ServerSpec {
  id: string;
  argv: string[];
  env: NodeJS.ProcessEnv;
  /** The language of each extension that it takes. */
  languages: Record<string, string>;
  options?: unknown;
  /** Its answers to `workspace/configuration`, by section. */
  sections?: Record<string, unknown>;
}

interface BuiltIn {
  command: string[];
  languages: Record<string, string>;
  /** Undefined if it cannot be run safely. */
  setUp(program: string, root: string): Pick<ServerSpec, 'options' | 'sections'> | undefined;
}

const BUILT_IN: Record<string, BuiltIn> = {
  typescript: {
    command: ['typescript-language-server', '--stdio'],
    languages: {
      ...Object.fromEntries(['.ts', '.mts', '.cts'].map((extension) => [extension, 'typescript'])),
      ...Object.fromEntries(['.js', '.mjs', '.cjs'].map((extension) => [extension, 'javascript'])),
      '.tsx': 'typescriptreact',
      '.jsx': 'javascriptreact',
    },
    // Left alone, it would run the project's copy of TypeScript, and download types.
    setUp(program, root) {
      for (let folder = realpathSync(program); folder !== '/'; folder = dirname(folder)) {
        const path = join(dirname(folder), 'node_modules/typescript/lib/tsserver.js');
        if (isOutside(root, path))
          return { options: { disableAutomaticTypingAcquisition: true, tsserver: { path, useSyntaxServer: 'never' } } };
      }
      return undefined;
    },
  },
  pyright: {
    command: ['pyright-langserver', '--stdio'],
    languages: { '.py': 'python', '.pyi': 'python' },
    // It is shown a virtualenv's packages, so that it need not run that one's Python.
    setUp(_, root) {
      const libraries = ['.venv/lib', 'venv/lib'].map((name) => join(root, name)).filter((path) => existsSync(path));
      const packages = libraries.flatMap((path) => readdirSync(path).map((name) => join(path, name, 'site-packages')));
      const analysis = { autoSearchPaths: true, extraPaths: packages };
      return { sections: { python: { analysis }, 'python.analysis': analysis } };
    },
  },
};

export function installedServers({ settings, shellEnv }: Config, root: string): ServerSpec[] {
  if (!settings['lsp.enabled']) return [];
  const configured = settings['lsp.servers'];
  const env = ownEnvironment(shellEnv, root);
  return Object.keys({ ...configured, ...BUILT_IN }).flatMap((id) => {
    const [entry, builtIn] = [configured[id], BUILT_IN[id]];
    const [name, ...args] = entry?.command?.length ? entry.command : (builtIn?.command ?? []);
    const program = name && !entry?.disabled && ownProgram(name, env, root);
    const setUp = program && (builtIn ? builtIn.setUp(program, root) : {});
    if (!program || !setUp) return [];
    const named = entry?.extensions?.map((each) => [
      each.replace(/^\.?/, '.'),
      entry.language_id ?? each.replace('.', ''),
    ]);
    return {
      id,
      argv: [program, ...args],
      env: { ...env, ...entry?.env },
      languages: { ...builtIn?.languages, ...Object.fromEntries(named ?? []) },
      sections: setUp.sections,
      options: { ...(setUp.options as object | undefined), ...entry?.initialization_options },
    };
  });
}

export const offerOf = ({ id }: ServerSpec) =>
  `Run your language server ${reveal(id)} on its files, outside the sandbox`;
