// Each project's sandbox has caches of its own, so that no command can poison the user's, or another project's.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { digest } from '../../../base/digest.js';
import type { PackageSettings } from './package-settings.js';
import type { Places } from './places.js';

const FOLDERS = {
  XDG_CACHE_HOME: '',
  npm_config_cache: 'npm',
  pnpm_config_store_dir: 'pnpm-store',
  // Yarn 2 keeps this one in the project, and Yarn 1 goes by XDG_CACHE_HOME.
  YARN_CACHE_FOLDER: undefined,
  YARN_GLOBAL_FOLDER: 'yarn-berry',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  CARGO_HOME: 'cargo',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-modules',
  CCACHE_DIR: 'ccache',
};
/** These hold what the user has installed, such as browsers, so they show through. Like the rest of the home, read-only. */
const INSTALLED = ['ms-playwright', 'Cypress', 'pypoetry/virtualenvs', 'huggingface', 'torch'];
const USERS_CACHES = ['.cache', '.npm', '.cargo', '.yarn', '.bun', 'go/pkg', '.m2', '.gradle', 'Library/Caches'];

export interface Caches {
  folder: string;
  /** We write into these, so no command may put a link in their place. */
  pinned: string[];
  /** Before version 11, pnpm insists on the store that filled `node_modules`. So ours is shown in that one's place. */
  pnpmStore: { ours: string; users: string };
}

export function prepareCaches(places: Places, { files }: PackageSettings, env: NodeJS.ProcessEnv): Caches {
  const { hermesHome, workspace, userHome } = places;
  const folder = join(hermesHome, 'tui/sandbox-caches', `${basename(workspace).slice(0, 40)}-${digest(workspace, 12)}`);
  const [cargo = '', poetry = '', pnpm = ''] = ['cargo', 'pypoetry', 'pnpm-store'].map((name) => join(folder, name));
  for (const each of [cargo, poetry, pnpm]) mkdirSync(each, { recursive: true, mode: 0o700 });
  // A command may have left anything under these names. It then harms only its own project's sandbox.
  const attempt = (change: () => void) => {
    try {
      change();
    } catch {}
  };
  for (const name of INSTALLED) {
    const target = join(env.XDG_CACHE_HOME || join(userHome, '.cache'), name);
    if (existsSync(target) && !existsSync(join(folder, name))) attempt(() => symlinkSync(target, join(folder, name)));
  }
  // Cargo keeps its settings in the same folder as its cache.
  const settings = files.find(({ tool }) => tool === 'cargo');
  const [fresh, config] = [join(cargo, randomUUID()), join(cargo, 'config.toml')];
  attempt(() => {
    if (!settings) return rmSync(config, { force: true });
    writeFileSync(fresh, settings.text, { flag: 'wx' });
    renameSync(fresh, config);
  });
  const pnpmHome = env.PNPM_HOME || join(env.XDG_DATA_HOME || join(userHome, '.local/share'), 'pnpm');
  return { folder, pinned: [cargo, poetry, pnpm], pnpmStore: { ours: pnpm, users: join(pnpmHome, 'store') } };
}

/** `folder` is what the caches are called inside. npm takes its variables in either case. */
export function withCaches(env: NodeJS.ProcessEnv, folder: string): NodeJS.ProcessEnv {
  const ours = Object.entries(FOLDERS).flatMap(([name, sub]) => (sub === undefined ? [] : [[name, join(folder, sub)]]));
  const names = new Set(Object.keys(FOLDERS).map((name) => name.toLowerCase()));
  const others = Object.entries(env).filter(([name]) => !names.has(name.toLowerCase()));
  return Object.fromEntries([...others, ...ours]) as NodeJS.ProcessEnv;
}

/** They stay read-only where the workspace holds them, as when it is the home. */
export function usersCaches({ userHome }: Places): string[] {
  return USERS_CACHES.map((name) => join(userHome, name));
}
