// Brings the shadow index up to date with the workspace. Git finds what changed; the caps are applied here.
import { accessSync, constants, existsSync, lstatSync, type Stats } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import * as z from 'zod';
import { withTimeLimit } from '../../../base/waiting.js';
import { writeAtomically } from '../../../base/atomic-write.js';
import { type Git, joinNul, OutOfReach, projectGit, splitNul, toText } from '../../process/git.js';
import { isAmong, onDisk, pathWithin } from './paths.js';
import { Details, EMPTY_TREE, type Shadow, type Snapshot, usualMode } from './shadow.js';

const LISTING_PATIENCE_MS = 5000;
const MAX_LISTING = 32 * 1024 * 1024;
const STATS_AT_A_TIME = 500;
// Git compares whole seconds.
const RECENT_MS = 1100;
const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';
const STATUS = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching'];

/** Goes with the index, and is missing while the two may disagree. */
const IndexNotes = z.object({
  root: z.string(),
  maxFileBytes: z.number(),
  modes: Details.shape.modes,
  /** Changed so lately that a further change might leave the same time stamps. */
  recent: z.array(z.string()),
});

export interface ScanRequest {
  workspace: string;
  /** Folders of our own, which are left out where they lie in the workspace. */
  private: string[];
  maxFiles: number;
  maxFileBytes: number;
  maxTotalBytes: number;
  /** Paths to cover even if they are ignored. */
  force: string[];
}

export async function takeSnapshot(shadow: Shadow, request: ScanRequest): Promise<Snapshot> {
  await shadow.prepare();
  const repository = findRepository(request.workspace);
  const root = repository && !(await isIgnoredIn(repository, request.workspace, shadow)) ? repository : undefined;
  return new Scan(shadow, request, root).run();
}

/** Paths are relative to the top of the project's repository, so that the .gitignore files above count too. */
class Scan {
  private readonly root: string;
  private readonly prefix: string;
  private readonly git: Git;
  private readonly hidden: string[];
  private readonly forced: string[];
  private readonly skipped = new Set<string>();
  private readonly seeded = new Set<string>();
  private readonly recent = new Set<string>();
  private readonly startedAt = Date.now();
  private modes = new Map<string, number>();
  private tracked: Promise<string[]> | undefined;
  private addedBytes = 0;

  constructor(
    private readonly shadow: Shadow,
    private readonly request: ScanRequest,
    private readonly repository: string | undefined,
  ) {
    this.root = repository ?? request.workspace;
    const inside = pathWithin(this.root, request.workspace);
    this.prefix = inside ? `${inside}/` : '';
    this.git = gitOver(this.root, shadow);
    this.hidden = this.fromWorkspace(request.private.flatMap((path) => pathWithin(request.workspace, path) || []));
    this.forced = this.fromWorkspace(request.force);
  }

  async run(): Promise<Snapshot> {
    const { shadow, root, prefix } = this;
    const { maxFileBytes } = this.request;
    const notesFile = join(shadow.gitDir, 'index-notes.json');
    const notes = await readFile(notesFile, 'utf8')
      .then((text) => IndexNotes.parse(JSON.parse(text)))
      .catch(() => undefined);
    const isCurrent = notes?.root === root && notes.maxFileBytes === maxFileBytes;
    const recheck = isCurrent ? notes.recent : [];
    if (isCurrent) this.modes = new Map(notes.modes);
    else await rm(join(shadow.gitDir, 'index'), { force: true });

    let pass;
    let isFirst = true;
    do {
      pass = await this.pass(isFirst, isFirst ? recheck : [], () => rm(notesFile, { force: true }));
      isFirst = false;
    } while (pass.again);

    const modes = [...this.modes].sort(([a], [b]) => (a < b ? -1 : 1));
    if (!existsSync(notesFile))
      await writeAtomically(notesFile, JSON.stringify({ root, maxFileBytes, modes, recent: [...this.recent] }));
    const subtree = prefix ? [`--prefix=${toText(prefix)}`] : [];
    const tree = pass.count === 0 ? EMPTY_TREE : (await this.git(['write-tree', ...subtree])).output.trim();
    const details = await shadow.saveDetails({
      uncovered: [...pass.ignored, ...this.skipped, ...this.hidden].map((path) => path.slice(prefix.length)).sort(),
      modes: modes.map(([path, mode]) => [path.slice(prefix.length), mode]),
    });
    return { tree, details };
  }

  /** One round of listing and storing. Some changes show what lies behind them only to the next round. */
  private async pass(isFirst: boolean, recheck: string[], beforeWriting: () => Promise<void>) {
    const { indexed, gone, touched, ignored, nested } = await this.list();
    const ignoredSet = new Set(ignored);
    const wanted = ignored.length > 0 ? [...(await this.trackedByProject()), ...this.forced] : [];
    const despite = wanted.filter((path) => !indexed.has(path) && isAmong(path, ignoredSet));
    const missing = new Set(gone);
    const unsure = recheck.filter((path) => indexed.has(path) && !missing.has(path));
    const candidates = [...new Set([...touched, ...unsure, ...despite])].filter((path) => !this.skipped.has(path));
    this.checkCount(new Set([...indexed, ...candidates]).size - gone.length);

    const { accepted, refused } = await this.sort(candidates);
    const hasNewRules = isFirst && indexed.size > 0 && accepted.some((path) => /(^|\/)\.gitignore$/.test(path));
    const newlyIgnored = new Set(hasNewRules ? await this.ignoredInIndex() : []);
    const removed = [...gone, ...refused.filter((path) => indexed.has(path)), ...newlyIgnored];
    const added = accepted.filter((path) => !newlyIgnored.has(path));
    // Git walks into a nested repository only if the index has a path in it. The next round finds this one gone.
    const seeds = nested.filter((path) => !this.seeded.has(path));

    if (removed.length + added.length + seeds.length > 0) await beforeWriting();
    await this.update(['--force-remove', '--stdin'], removed);
    await this.update(['--add', '--remove', '--replace', '--stdin'], added);
    await this.update(
      ['--index-info'],
      seeds.map((path) => `100644 ${EMPTY_BLOB}\t${path}/.checkpoint-seed`),
    );
    for (const path of seeds) this.seeded.add(path);
    for (const path of removed) this.modes.delete(path);
    for (const path of removed) indexed.delete(path);
    for (const path of added) indexed.add(path);

    const becameFolder = removed.some((path) => this.stat(path)?.isDirectory());
    const again = seeds.length + newlyIgnored.size > 0 || becameFolder || despite.some((path) => indexed.has(path));
    return { again, count: indexed.size, ignored: ignored.filter((path) => !indexed.has(path)) };
  }

  private async list() {
    const pathspec = [
      '--',
      this.prefix ? `:(literal)${toText(this.prefix)}` : '.',
      ...this.hidden.map((path) => `:(exclude,literal)${toText(path)}`),
    ];
    const tooSlow = new OutOfReach(`listing this folder takes over ${LISTING_PATIENCE_MS / 1000} seconds`);
    // Status overlooks a file whose permissions alone have changed; diff-files goes by the time stamps.
    const list = (signal: AbortSignal) => {
      const options = { signal, maxOutput: MAX_LISTING };
      return Promise.all([
        this.git([...STATUS, '--ignore-submodules=dirty', ...pathspec], options),
        this.git(['diff-files', '-z', '--name-only', '--diff-filter=d', '--ignore-submodules=dirty'], options),
      ]);
    };
    const [status, stale] = await withTimeLimit(LISTING_PATIENCE_MS, this.shadow.signal, list, tooSlow);

    const indexed = new Set<string>();
    const touched = splitNul(stale.output);
    const [gone, ignored, nested]: [string[], string[], string[]] = [[], [], []];
    const hidden = new Set(this.hidden);
    for (const row of splitNul(status.output)) {
      const isFolder = row.endsWith('/');
      const path = row.slice(3, isFolder ? -1 : undefined);
      if (row[0] === 'A') {
        indexed.add(path);
        if (row[1] !== ' ') (row[1] === 'D' ? gone : touched).push(path);
      } else if (path.startsWith(this.prefix) && !isAmong(path, hidden)) {
        (row[0] === '!' ? ignored : isFolder ? nested : touched).push(path);
      }
    }
    return { indexed, gone, touched, ignored, nested };
  }

  private async sort(paths: string[]) {
    const [accepted, refused]: [string[], string[]] = [[], []];
    for (const [position, path] of paths.entries()) {
      if (position % STATS_AT_A_TIME === STATS_AT_A_TIME - 1) await yieldToOthers(null, { signal: this.shadow.signal });
      const stats = this.stat(path);
      const isStorable = stats && (stats.isSymbolicLink() || this.isStorableFile(path, stats));
      (isStorable ? accepted : refused).push(path);
      this.modes.delete(path);
      if (!stats || stats.isDirectory()) continue;
      if (!isStorable) this.skipped.add(path);
      else if (stats.isFile()) this.account(path, stats);
    }
    return { accepted, refused };
  }

  private account(path: string, { mode, size, ctimeMs }: Stats): void {
    if (ctimeMs > this.startedAt - RECENT_MS) this.recent.add(path);
    if ((mode & 0o777) !== usualMode((mode & 0o100) !== 0)) this.modes.set(path, mode & 0o777);
    this.addedBytes += size;
    if (this.addedBytes > this.request.maxTotalBytes) {
      throw new OutOfReach('this folder holds more than checkpoints.max_total_size_mb');
    }
  }

  private checkCount(count: number): void {
    const { maxFiles } = this.request;
    if (count > maxFiles) throw new OutOfReach(`this folder has over ${maxFiles} files (checkpoints.max_files)`);
  }

  private isStorableFile(path: string, stats: Stats): boolean {
    if (!stats.isFile() || stats.size > this.request.maxFileBytes) return false;
    try {
      accessSync(onDisk(this.root, path), constants.R_OK);
      return true;
    } catch {
      return false;
    }
  }

  private stat(path: string): Stats | undefined {
    try {
      return lstatSync(onDisk(this.root, path));
    } catch {
      return undefined;
    }
  }

  private async update(flags: string[], records: string[]): Promise<void> {
    if (records.length > 0) await this.git(['update-index', '-z', ...flags], { input: joinNul(records) });
  }

  private async ignoredInIndex(): Promise<string[]> {
    const { output } = await this.git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']);
    const kept = new Set([...(await this.trackedByProject()), ...this.forced]);
    return splitNul(output).filter((path) => !kept.has(path));
  }

  /** The files that the project tracks although it ignores them. A repository that git refuses to read has none. */
  private trackedByProject(): Promise<string[]> {
    if (!this.repository) return Promise.resolve([]);
    const git = projectGit(this.request.workspace, this.shadow.signal);
    this.tracked ??= git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'], {
      accept: () => true,
    }).then(({ output }) => this.fromWorkspace(splitNul(output)));
    return this.tracked;
  }

  private fromWorkspace(paths: string[]): string[] {
    return paths.map((path) => this.prefix + path);
  }
}

function gitOver(root: string, shadow: Shadow): Git {
  const excludes = join(root, '.git', 'info', 'exclude');
  return shadow.gitIn(root, existsSync(excludes) ? { 'core.excludesFile': excludes } : {});
}

function findRepository(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return folder === dirname(folder) ? undefined : findRepository(dirname(folder));
}

/** A workspace that a repository above it ignores is a project of its own. */
async function isIgnoredIn(repository: string, workspace: string, shadow: Shadow): Promise<boolean> {
  if (repository === workspace) return false;
  const git = gitOver(repository, shadow);
  const { exitCode } = await git(['check-ignore', '-q', '--no-index', workspace], { accept: (code) => code === 1 });
  return exitCode === 0;
}
