// A mount goes with the file that git replaces, so for the rest of that one command the new file is not read-only.
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const MOST_ENTRIES = 2000;

const inodeOf = (path: string) => {
  try {
    const { ino, birthtimeNs } = lstatSync(path, { bigint: true });
    return `${ino}@${birthtimeNs}`;
  } catch {
    return '';
  }
};

function fingerprintOf(path: string): string {
  try {
    const below = lstatSync(path).isDirectory() ? readdirSync(path, { recursive: true, encoding: 'utf8' }) : [];
    const all = [path, ...below.slice(0, MOST_ENTRIES).map((name) => join(path, name))];
    return all
      .map((each) => lstatSync(each, { bigint: true }))
      .map(({ ino, ctimeNs, size }) => `${ino} ${ctimeNs} ${size}`)
      .join();
  } catch {
    return '';
  }
}

/** Learns which protected paths something other than git has changed since git replaced them. */
export class Replaced {
  readonly asGitLeft = new Map<string, string>();
  private inodes = new Map<string, string>();
  private readonly changed = new Set<string>();

  beforeGit(paths: string[]): void {
    this.check();
    this.inodes = new Map(paths.map((path) => [path, inodeOf(path)]));
  }

  check(): string[] {
    for (const [path, left] of this.asGitLeft) if (fingerprintOf(path) !== left) this.changed.add(path);
    return [...this.changed].filter(inodeOf);
  }

  afterGit(): void {
    for (const [path, inode] of this.inodes)
      if (inodeOf(path) !== inode || this.asGitLeft.has(path)) this.asGitLeft.set(path, fingerprintOf(path));
  }
}

/** Those of the paths that are there, and no longer as git left them. */
export function changedSinceGit(asGitLeft: Record<string, string>): string[] {
  return Object.entries(asGitLeft).flatMap(([path, left]) =>
    fingerprintOf(path) !== left && inodeOf(path) ? path : [],
  );
}
