import { lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../config/home.js';

// Copies of project files, caches, what was typed, and what only a running engine needs.
const PASSED_OVER =
  /^tui\/(checkpoints|quarantine|snapshots|logs|sockets|drafts|history.*|cron\/ticker-.*|mcp-catalogs|config\.cache|screen-settings\.json)$|\.(lock|claim|tmp|v8-cache)$/;

/** The ordinary files at or below these paths of a home. Only a link at the top is followed. */
export function homeFiles({ root }: Pick<Home, 'root'>, paths: string[], isTop = true): string[] {
  return paths.flatMap((path) => {
    if (PASSED_OVER.test(path)) return [];
    const status = (isTop ? statSync : lstatSync)(join(root, path), { throwIfNoEntry: false });
    if (!status?.isDirectory()) return status?.isFile() ? [path] : [];
    return homeFiles(
      { root },
      readdirSync(join(root, path)).map((name) => join(path, name)),
      false,
    );
  });
}
