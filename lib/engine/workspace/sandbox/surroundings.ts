// Finds the credentials of other projects, and what rules guard beyond the workspace. A whole machine cannot be searched
// for each command, so the search spreads from the workspace and the home, nearest first.
import { type Dirent, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { isWithin } from '../../../base/paths.js';
import { isCredentialName, mayHoldSecrets } from '../../../base/secrets/files.js';
import { abortable } from '../../../base/waiting.js';
import type { ReadRules } from '../../policy/reading.js';
import { childOf, Folders } from './folders.js';
import { credentialPaths, parentsOf, type Places, sealedPaths } from './places.js';

/** These many are looked at before every command, and the others in the background. */
const NEAR_FOLDERS = 300;
const MOST_FOLDERS = 30_000;
const FAR_INTERVAL_MS = 30_000;
const LARGEST_KEY = 64 * 1024;

const SERVED_PROJECTS = ['/srv', '/var/www'];
/** What is installed or built, where a `.env` is somebody's example. */
const HOLDS_NO_PROJECT =
  /\/(node_modules|site-packages|__pycache__|pkg\/mod|\.local\/(share|lib|state)|\.(git|cache|npm|nvm|bun|volta|pyenv|rbenv|rvm|asdf|cargo|rustup|gradle|m2|nuget|sdkman|vscode[\w-]*)|(ana|mini)(conda|forge)\d?)$/;
const MARKS_A_CACHE = /^(pyvenv\.cfg|CACHEDIR\.TAG)$/;
/** The system's own, other machines' disks, and /tmp, which a command does not see. */
const NOT_SEARCHED =
  /^\/(bin|boot|dev|etc|lib\w*|media|mnt|net|nix|opt|proc|run|sbin|snap|sys|tmp|usr|var|private|Applications|Library|System|Volumes)$/;
/** macOS asks the user before a program may look into these. */
const GUARDED_ON_A_MAC = ['Library', 'Desktop', 'Documents', 'Downloads', 'Pictures', 'Movies', 'Music'];

type Summary = Record<'folders' | 'secrets', string[]>;

/** One breadth-first search, whose near end is kept fresh. */
class Search {
  private readonly folders: Folders<Summary>;
  private far: string[] = [];
  private first: Promise<void> | undefined;
  private farDueAt = Infinity;

  constructor(
    private readonly roots: string[],
    summarize: (folder: string, entries: Dirent[]) => Summary,
  ) {
    this.folders = new Folders((folder, entries = []) => summarize(folder, entries));
  }

  async find(signal: AbortSignal): Promise<string[]> {
    if (this.first) await abortable(this.first, signal);
    const queue = [...this.roots];
    const near: string[] = [];
    for (let at = 0; at < NEAR_FOLDERS && at < queue.length; at++)
      this.take(this.folders.look(queue[at] as string), queue, near);
    this.folders.keepOnly(queue.slice(0, NEAR_FOLDERS));
    if (!this.first) await abortable((this.first = this.goFar(queue, near)), signal);
    else if (performance.now() >= this.farDueAt) void this.goFar(queue, near);
    return [...near, ...this.far];
  }

  private async goFar(queue: string[], near: string[]): Promise<void> {
    this.farDueAt = Infinity;
    // New folders may push one that is near now out of that group.
    const found = [...near];
    for (let at = NEAR_FOLDERS; at < queue.length && at < MOST_FOLDERS; at++) {
      if (at % NEAR_FOLDERS === 0) await breathe();
      // To remember them all would take over 10 MB.
      this.take(this.folders.glance(queue[at] as string), queue, found);
    }
    this.far = found;
    this.farDueAt = performance.now() + FAR_INTERVAL_MS;
  }

  private take({ folders, secrets }: Summary, queue: string[], found: string[]): void {
    for (const path of secrets) found.push(path);
    for (const path of folders) if (queue.length < MOST_FOLDERS && !this.roots.includes(path)) queue.push(path);
  }
}

export class Surroundings {
  private readonly searches: Search[];

  constructor(places: Places, rules: ReadRules) {
    this.searches = [forCredentials(places), forGuarded(places, rules)];
  }

  /** Nearest first. Some may have gone since. */
  async find(signal: AbortSignal): Promise<string[]> {
    return (await Promise.all(this.searches.map((search) => search.find(signal)))).flat();
  }
}

function forCredentials(places: Places): Search {
  const { workspace, userHome } = places;
  const above = dirname(workspace) === '/' ? ['/'] : parentsOf(workspace).filter((path) => !NOT_SEARCHED.test(path));
  const roots = [...new Set([...above, userHome, ...SERVED_PROJECTS])].filter((path) => !isWithin(workspace, path));
  const guarded = process.platform === 'darwin' ? GUARDED_ON_A_MAC.map((name) => join(userHome, name)) : [];
  const skipped = new Set([workspace, ...sealedPaths(places), ...credentialPaths(places), ...guarded]);
  return new Search(roots, (folder, entries) => {
    const isCache = entries.some(({ name }) => MARKS_A_CACHE.test(name)) && !roots.includes(folder);
    // Tools look upwards for their settings, such as a monorepo's .npmrc. Those are the project's own.
    const isOwn = above.includes(folder) && folder !== userHome;
    const isSecret = (name: string) => (isOwn ? isCredentialName(name) : holdsSecrets(folder, name));
    return {
      secrets: pathsOf(folder, entries, (entry) => !entry.isDirectory() && isSecret(entry.name)),
      folders: pathsOf(folder, entries, (entry) => entry.isDirectory() && !isCache).filter(
        (path) => !skipped.has(path) && !HOLDS_NO_PROJECT.test(path) && !NOT_SEARCHED.test(path),
      ),
    };
  });
}

/** It goes wherever a rule with a wildcard reaches, and so also into the workspace's `node_modules`. */
function forGuarded(places: Places, { folders: roots, guard }: ReadRules): Search {
  const skipped = new Set([...sealedPaths(places), '/proc', '/sys', '/dev']);
  return new Search(roots, (folder, entries) => ({
    secrets: pathsOf(folder, entries, () => true).filter(guard),
    folders: pathsOf(folder, entries, (entry) => entry.isDirectory() && entry.name !== '.git').filter(
      (path) => !skipped.has(path) && guard(path) !== 'deny',
    ),
  }));
}

function pathsOf(folder: string, entries: Dirent[], test: (entry: Dirent) => boolean): string[] {
  return entries.filter(test).map(({ name }) => childOf(folder, name));
}

/** A `.pem` file is as often a list of public certificates, which toolchains need. */
function holdsSecrets(folder: string, name: string): boolean {
  if (!name.toLowerCase().endsWith('.pem')) return mayHoldSecrets(name);
  try {
    const path = childOf(folder, name);
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LARGEST_KEY && readFileSync(path).includes('PRIVATE KEY');
  } catch {
    return false;
  }
}
