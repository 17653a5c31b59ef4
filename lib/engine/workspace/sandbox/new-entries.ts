// Only what exists can be mounted read-only. A protected name that does not is either held by an empty folder, which
// git ignores, or taken out of the workspace afterwards if a command used it.
import { lstatSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { removeIfEmptyAtExit } from '../../process/children.js';
import type { SandboxRequest } from './confinement.js';
import type { Guarded } from './guarded.js';
import { PROTECTED_NAMES } from './survey.js';

/** An editor or a shell prompt may act on these at once. Holding the rest too would clutter every `ls`. */
const ALWAYS_HELD = ['.git', '.hermes'];
/** File systems round their times. */
const CLOCK_SLACK_MS = 2000;

/** How many commands rely on each placeholder. */
const holders = new Map<string, number>();

export function reserveNames({ workspace, isBackground }: SandboxRequest) {
  const paths = (isBackground ? PROTECTED_NAMES : ALWAYS_HELD).map((name) => join(workspace, name)).filter(hold);
  return { paths, release: () => paths.forEach(letGo) };
}

function hold(path: string): boolean {
  try {
    mkdirSync(path);
    removeIfEmptyAtExit(path, true);
  } catch {
    // It exists, or else the command cannot create it either.
    if (!holders.has(path)) return false;
  }
  holders.set(path, (holders.get(path) ?? 0) + 1);
  return true;
}

function letGo(path: string): void {
  const others = (holders.get(path) ?? 1) - 1;
  if (others > 0) return void holders.set(path, others);
  holders.delete(path);
  removeIfEmptyAtExit(path, false);
  try {
    rmdirSync(path);
  } catch {
    // The user has put it to use meanwhile.
  }
}

/** Deals with the protected entries that appeared while a command ran, and says what it did. */
export async function sweep(
  request: SandboxRequest,
  { entries: before, surveyAgain }: Guarded,
  reserved: string[],
  startedAt: number,
): Promise<string[]> {
  const known = new Set(before.map(({ identity }) => identity));
  const { entries } = await surveyAgain();
  const fresh = entries.filter(({ path, identity }) => !known.has(identity) && !holders.has(path));
  return fresh.flatMap(({ path }) => {
    const name = relative(request.workspace, path);
    try {
      if (reserved.includes(path)) return [];
      const isOlder = lstatSync(path).ctimeMs < startedAt - CLOCK_SLACK_MS;
      // These are as likely to be the user's own work.
      if (request.isBackground || isOlder) return `${name} appeared while a sandboxed command ran; check it.`;
      const place = setAside(path, request.hermesHome);
      const link = before.find((entry) => entry.path === path)?.linkTarget;
      if (link) symlinkSync(link, path);
      return `A sandboxed command may not create ${name}, so it was moved to ${place}.`;
    } catch (error) {
      return `${name} appeared while a sandboxed command ran, and could not be moved; check it. ${messageOf(error)}`;
    }
  });
}

function setAside(path: string, hermesHome: string): string {
  if (realpathSync(dirname(path)) !== dirname(path)) throw new Error('Its folder has become a link.');
  try {
    const quarantine = join(hermesHome, 'tui', 'quarantine');
    mkdirSync(quarantine, { recursive: true, mode: 0o700 });
    return move(path, join(mkdtempSync(`${quarantine}/`), basename(path)));
  } catch {
    // On another file system, a harmless name has to do.
    return move(path, `${path}.blocked-${Date.now()}`);
  }
}

function move(from: string, to: string): string {
  renameSync(from, to);
  return to;
}
