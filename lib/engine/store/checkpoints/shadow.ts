// The shadow repository of one workspace. It holds trees and blobs only: the list of checkpoints is what keeps them.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../../base/atomic-write.js';
import { type Git, gitAt, splitNul } from '../../process/git.js';
import { isAmong } from './paths.js';

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
/** The mode that stands for a symbolic link; any other is a file's permissions. */
export const LINK = 0o120000;

// These outrank every .gitattributes, so bytes go in as they are.
const ATTRIBUTES = '* -text -eol -crlf -ident -filter -working-tree-encoding\n';
const CONFIG = '[core]\nrepositoryformatversion = 0\nfilemode = true\ncompression = 1\nprotectNTFS = false\n';

const Hash = z.string().regex(/^[0-9a-f]{40}$/);
export const Snapshot = z.object({ tree: Hash, details: Hash });
export type Snapshot = z.infer<typeof Snapshot>;

/** What a git tree cannot say. */
export const Details = z.object({
  /** Files and folders that were there but are not in the tree. */
  uncovered: z.array(z.string()),
  /** Permissions other than `usualMode`. */
  modes: z.array(z.tuple([z.string(), z.number()])),
});
export type Details = z.infer<typeof Details>;

export interface Version {
  mode: number;
  /** For a link, its target. */
  content: string;
}

/** An undefined side is a file that does not exist. */
export interface Change {
  path: string;
  from: Version | undefined;
  to: Version | undefined;
}

export const usualMode = (isExecutable: boolean) => (isExecutable ? 0o755 : 0o644);
export const sha1 = (text: string) => createHash('sha1').update(text).digest('hex');

export class Shadow {
  readonly gitDir: string;
  readonly git: Git;

  constructor(
    readonly folder: string,
    readonly signal: AbortSignal,
  ) {
    this.gitDir = join(folder, 'git');
    this.git = this.gitIn(folder);
  }

  gitIn(workTree: string, config?: Record<string, string>): Git {
    const isolated = { GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null', GIT_ATTR_NOSYSTEM: '1' };
    const env = { ...isolated, GIT_DIR: this.gitDir, GIT_WORK_TREE: workTree };
    return gitAt({ cwd: workTree, env, config }, this.signal);
  }

  /** Call with the store's lock held: then a lock of git's own can only be left from a killed process. */
  async prepare(): Promise<void> {
    await rm(join(this.gitDir, 'index.lock'), { force: true });
    if (existsSync(join(this.gitDir, 'HEAD'))) return;
    for (const name of ['objects', 'refs', 'info', 'details'])
      await mkdir(join(this.gitDir, name), { recursive: true });
    await writeFile(join(this.gitDir, 'info', 'attributes'), ATTRIBUTES);
    await writeFile(join(this.gitDir, 'config'), CONFIG);
    await writeAtomically(join(this.gitDir, 'HEAD'), 'ref: refs/heads/unused\n');
  }

  async saveDetails(details: Details): Promise<string> {
    const json = JSON.stringify(details);
    const path = join(this.gitDir, 'details', sha1(json));
    if (!existsSync(path)) await writeAtomically(path, json);
    return sha1(json);
  }

  async details({ details }: Snapshot): Promise<Details> {
    return Details.parse(JSON.parse(await readFile(join(this.gitDir, 'details', details), 'utf8')));
  }

  /**
   * `unknown` lists what changed out of sight. A file that only entered or left the cover, as when .gitignore is
   * edited, was neither created nor deleted, and must not be taken for that.
   */
  async compare(from: Snapshot, to: Snapshot, isWanted: (path: string) => boolean) {
    const [old, now] = await Promise.all([this.side(from), this.side(to)]);
    const { output } = await this.git(['diff-tree', '-r', '-z', '--no-renames', from.tree, to.tree]);
    const rows = new Map<string, (Blob | undefined)[]>();
    for (const [, oldMode, newMode, oldHash, newHash, path = ''] of output.matchAll(RAW_ROW)) {
      rows.set(path, [old.blob(path, oldMode, oldHash), now.blob(path, newMode, newHash)]);
    }
    const remoded = [...old.modes.keys(), ...now.modes.keys()].filter(
      (path) => !rows.has(path) && old.modes.get(path) !== now.modes.get(path),
    );
    if (remoded.length > 0) {
      const wanted = new Set(remoded);
      for (const row of splitNul((await this.git(['ls-tree', '-r', '-z', to.tree])).output)) {
        const [, mode, hash, path = ''] = /^(\d+) blob (\w+)\t([^]*)$/.exec(row) ?? [];
        if (wanted.has(path)) rows.set(path, [old.blob(path, mode, hash), now.blob(path, mode, hash)]);
      }
    }

    const known = [...rows].filter(
      ([path, [before, after]]) =>
        isWanted(path) && (before || !isAmong(path, old.uncovered)) && (after || !isAmong(path, now.uncovered)),
    );
    const contents = await this.read(known.flatMap(([, blobs]) => blobs.flatMap((blob) => blob?.hash ?? [])));
    const version = (blob?: Blob) => blob && { mode: blob.mode, content: contents.get(blob.hash) ?? '' };
    const changes: Change[] = known.map(([path, [a, b]]) => ({ path, from: version(a), to: version(b) }));
    const unknown = [...old.uncovered, ...now.uncovered].filter(
      (path) => isWanted(path) && isAmong(path, old.uncovered) !== isAmong(path, now.uncovered),
    );
    return { changes, unknown };
  }

  async sizeInBytes(): Promise<number> {
    const { output } = await this.git(['count-objects', '-v']);
    return Number(/^size: (\d+)/m.exec(output)?.[1]) * 1024;
  }

  /** Drops all that neither these snapshots nor the index need. */
  async keepOnly(snapshots: Snapshot[]): Promise<void> {
    await this.git(['prune', '--expire=now', ...new Set(snapshots.map(({ tree }) => tree))]);
    const folder = join(this.gitDir, 'details');
    for (const name of await readdir(folder)) {
      if (!snapshots.some(({ details }) => details === name)) await rm(join(folder, name));
    }
  }

  private async side(snapshot: Snapshot) {
    const details = await this.details(snapshot);
    const modes = new Map(details.modes);
    const blob = (path: string, gitMode = '', hash = ''): Blob | undefined => {
      if (gitMode === '000000') return undefined;
      return { hash, mode: gitMode === '120000' ? LINK : (modes.get(path) ?? usualMode(gitMode === '100755')) };
    };
    return { modes, blob, uncovered: new Set(details.uncovered) };
  }

  private async read(hashes: string[]): Promise<Map<string, string>> {
    const contents = new Map<string, string>();
    if (hashes.length === 0) return contents;
    const { output } = await this.git(['cat-file', '--batch'], { input: `${[...new Set(hashes)].join('\n')}\n` });
    for (let position = 0; position < output.length;) {
      const start = output.indexOf('\n', position) + 1;
      const [hash = '', type, size] = output.slice(position, start - 1).split(' ');
      if (type !== 'blob') throw new Error(`the store is damaged; delete ${this.folder} to start afresh`);
      contents.set(hash, output.slice(start, start + Number(size)));
      position = start + Number(size) + 1;
    }
    return contents;
  }
}

const RAW_ROW = /:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)\0/g;

interface Blob {
  mode: number;
  hash: string;
}
