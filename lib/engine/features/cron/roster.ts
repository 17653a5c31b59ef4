// Each engine that could tick leaves an empty file. The first living one in order of name is the profile's ticker.
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../../config/home.js';
import { announceSelf, isPresent } from '../../../base/presence.js';

/** A gateway sorts before a screen. */
export type Role = 'gateway' | 'screen';

const ENTRY = /^ticker-(gateway|screen)-\d+-(.+)$/;

/** Returns the entry's path. Among equals, the one that has waited longest comes first. */
export function enlist(home: Home, role: Role): string {
  const path = join(home.cron, `ticker-${role}-${Date.now()}-${announceSelf()}`);
  writeFileSync(path, '', { mode: 0o600 });
  return path;
}

export function currentTicker(home: Home): { path: string; role: Role; pid: number } | undefined {
  for (const name of existsSync(home.cron) ? readdirSync(home.cron).sort() : []) {
    const [, role, holder] = ENTRY.exec(name) ?? [];
    if (!holder) continue;
    const path = join(home.cron, name);
    if (isPresent(holder)) return { path, role: role as Role, pid: parseInt(holder, 10) };
    rmSync(path, { force: true });
  }
  return undefined;
}
