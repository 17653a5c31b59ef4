// Finds the files of credentials in a project and a home, and keeps up with them at little cost to each call.
import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { HOME_CREDENTIALS, mayHoldSecrets } from '../../base/secrets/files.js';
import { stampOf } from '../../base/stamp.js';
import { STARTUP_FILES } from '../policy/protected-paths.js';
import { foldersFromGitRoot } from '../project/git-root.js';
import type { Credentials } from './credentials.js';

/** The folders nearest the top are looked at before every result, and the others in the background. */
export const NEAR_FOLDERS = 200;
const FAR_INTERVAL_MS = 5000;
const MOST_FOLDERS = 50_000;
export const MOST_IN_A_STORE = 40;

export const NOT_THE_PROJECTS = /^(node_modules|\.git|\.cache|__pycache__|site-packages)$/;
export const MARKS_A_CACHE = /^(pyvenv\.cfg|CACHEDIR\.TAG)$/;
/** macOS asks the user before a program may look into these. */
const GUARDED_IN_A_HOME = /^(Library|Desktop|Documents|Downloads|Pictures|Movies|Music)$/;
/** Large, binary or no setting: what these hold is known only by its form. */
export const NOT_PARSED =
  /_history$|known_hosts|\.pub$|\.md$|\.log$|\.db(-\w+)?$|^Library\/|^\.gnupg$|^\.password-store$/;
export const IN_A_HOME = [...HOME_CREDENTIALS, ...STARTUP_FILES, '.env'].filter((name) => !NOT_PARSED.test(name));

export interface Places {
  workspace: string;
  userHome: string;
  hermesHome: string;
}

interface Folder {
  stamp: string | undefined;
  files: string[];
  folders: string[];
}

export class CredentialFiles {
  /** Resolves once the whole project has been gone through for the first time. */
  readonly complete: Promise<void>;
  private readonly folders = new Map<string, Folder>();
  private readonly inHome: string[];
  private readonly above: string[];
  private farDueAt = Infinity;

  constructor(
    private readonly places: Places,
    private readonly credentials: Credentials,
  ) {
    this.inHome = [...new Set([...IN_A_HOME.map((name) => join(places.userHome, name)), places.hermesHome])];
    this.above = foldersFromGitRoot(places.workspace).slice(0, -1);
    this.complete = this.goFar(this.goNear());
  }

  refresh(): void {
    const queue = this.goNear();
    if (performance.now() >= this.farDueAt) void this.goFar(queue);
  }

  /** Returns the project's folders that were met, of which the first have been looked into. */
  private goNear(): string[] {
    for (const path of this.inHome) {
      const { files, stamp } = this.look(path, (name) => !NOT_PARSED.test(name));
      if (stamp === '') continue;
      for (const file of files.length > 0 ? files.slice(0, MOST_IN_A_STORE) : [path]) this.credentials.learnFile(file);
    }
    for (const folder of this.above) this.visit(folder, []);
    const queue = [this.places.workspace];
    for (let at = 0; at < NEAR_FOLDERS && at < queue.length; at++) this.visit(queue[at] as string, queue);
    return queue;
  }

  private async goFar(queue: string[]): Promise<void> {
    this.farDueAt = Infinity;
    for (let at = NEAR_FOLDERS; at < queue.length && at < MOST_FOLDERS; at++) {
      if (at % NEAR_FOLDERS === 0) await breathe();
      this.visit(queue[at] as string, queue);
    }
    this.farDueAt = performance.now() + FAR_INTERVAL_MS;
  }

  private visit(path: string, queue: string[]): void {
    const { files, folders } = this.look(path, mayHoldSecrets);
    for (const file of files) this.credentials.learnFile(file);
    for (const folder of folders) if (!this.inHome.includes(folder)) queue.push(folder);
  }

  /** A folder is listed again only once its entries have changed. */
  private look(path: string, wanted: (name: string) => boolean): Folder {
    const stamp = stampOf(path);
    const known = this.folders.get(path);
    if (known && stamp !== undefined && known.stamp === stamp) return known;
    const entries = stamp === '' ? [] : entriesOf(path);
    const isCache = entries.some(({ name }) => MARKS_A_CACHE.test(name)) && path !== this.places.workspace;
    const isGuarded = (name: string) =>
      process.platform === 'darwin' && path === this.places.userHome && GUARDED_IN_A_HOME.test(name);
    const pathsOf = (test: (entry: Dirent) => boolean) => entries.filter(test).map(({ name }) => join(path, name));
    const folder = {
      stamp,
      files: pathsOf((entry) => !entry.isDirectory() && wanted(entry.name)),
      folders: pathsOf(
        (entry) => entry.isDirectory() && !isCache && !NOT_THE_PROJECTS.test(entry.name) && !isGuarded(entry.name),
      ),
    };
    this.folders.set(path, folder);
    return folder;
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
