import { existsSync, lstatSync } from 'node:fs';
import { appendFile, mkdir, readFile, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { withLock } from '../../../base/lock.js';
import { badArguments, RequestError } from '../../../protocol/errors.js';
import { checkoutAbove, WORKTREES_FOLDER } from '../../../protocol/conventions.js';
import { messageOf } from '../../../base/errors.js';
import { filtersOff, projectGit, toText } from '../../process/git.js';
import { linkedGitFolder } from '../../project/checkout.js';
import { Checkout, unavailable } from './checkout.js';
import { copyIncluded } from './include.js';
import { recover } from './landing.js';
import { prunedIn, recordIn } from './record.js';

const NAME = /^(?!.*(\.\.|\.$|\.lock$))\w[\w.-]{0,63}$/;
const EXCLUDED = `/${WORKTREES_FOLDER}/`;
const MAX_PRUNED = 1000;
const MERGE_PATIENCE_MS = 60_000;

/** Stands for the base of a worktree that has none of its own, while the main checkout is on no branch. */
export const DETACHED = 'HEAD';

export interface Worktree {
  name: string;
  path: string;
  branch: string;
}

export interface NewWorktree extends Worktree {
  /** What the user should know of how it was made. */
  notes: string[];
}

export interface OpenTree extends Worktree {
  repository: Repository;
  git: Checkout;
  /** The branch that it is merged into. */
  base: string;
}

/** What would be lost with a tree. */
export interface Holdings {
  changed: number;
  /** Commits that no remote has, nor any branch but ours. */
  unpushed: number;
  ignored: string[];
}

/** There is no repository, or no commit in it. */
export class NoStart extends RequestError {
  constructor(message: string) {
    super('command_unavailable', message);
  }
}

/** The worktrees that we keep in a repository. Git runs here without hooks and filters, since nobody approved them. */
export class Repository {
  private constructor(
    /** The main working tree. */
    readonly root: string,
    readonly gitFolder: string,
    readonly signal: AbortSignal,
    private readonly folder: string,
    private readonly git: (cwd: string, ...args: string[]) => Promise<string>,
  ) {}

  static async around(folder: string, signal: AbortSignal): Promise<Repository> {
    const gitWith =
      (config?: Record<string, string>) =>
      async (cwd: string, ...args: string[]) => {
        try {
          return toText((await projectGit(cwd, signal, config)(args)).output).replace(/\n$/, '');
        } catch (error) {
          throw unavailable(messageOf(error));
        }
      };
    const answer = await gitWith()(folder, 'rev-parse', '--git-common-dir', '--show-toplevel').catch(
      (error: unknown) => {
        const message = `A worktree needs a git repository at ${folder}; "git init" makes one. (${messageOf(error)})`;
        throw /not a git repository|git is not installed/.test(message) ? new NoStart(message) : unavailable(message);
      },
    );
    const [common = '', top = ''] = answer.split('\n');
    const gitFolder = await realpath(resolve(folder, common));
    // A submodule keeps its git folder elsewhere.
    const root = basename(gitFolder) === '.git' ? dirname(gitFolder) : checkoutAbove(top);
    return new Repository(root, gitFolder, signal, folder, gitWith(await filtersOff(projectGit(folder, signal))));
  }

  static rootOf(tree: string): string {
    return dirname(dirname(tree));
  }

  /** Goes by what the repository says of the tree, since a session could have rewritten the tree's own `.git`. */
  static async open(path: string, signal: AbortSignal): Promise<OpenTree> {
    if (!existsSync(path)) throw unavailable(`The worktree ${path} has been removed.`);
    const repository = await Repository.around(Repository.rootOf(path), signal);
    const git = await repository.checkoutAt(path);
    const { base } = recordIn(git.gitFolder).read();
    const [branch, hasBase] = await Promise.all([git.branch(), base && git.resolve(`refs/heads/${base}`)]);
    const fallback = async () => (await (await repository.checkoutAt(repository.root)).branch()) || DETACHED;
    const named = repository.named(basename(path));
    return { ...named, branch: branch || named.branch, repository, git, base: (hasBase && base) || (await fallback()) };
  }

  /** Undefined if no folder has that branch checked out. */
  async checkoutOn(branch: string): Promise<Checkout | undefined> {
    const entries = (await this.git(this.root, 'worktree', 'list', '--porcelain')).split('\n\n');
    const index = entries.findIndex((entry) => entry.split('\n').includes(`branch refs/heads/${branch}`));
    // For a submodule, git lists its git folder in place of the main checkout.
    const path = index === 0 ? this.root : /^worktree (.*)/.exec(entries[index] ?? '')?.[1];
    return path && existsSync(path) ? this.checkoutAt(path) : undefined;
  }

  /** One merge at a time. `work` is told the checkout in which one that was cut off has just been taken back. */
  exclusively<Outcome>(work: (repaired: string | undefined) => Promise<Outcome>): Promise<Outcome> {
    const patience = { signal: this.signal, patienceMs: MERGE_PATIENCE_MS };
    return withLock(
      join(this.gitFolder, 'hermes-merge.lock'),
      async () => work(await recover(this.gitFolder)),
      patience,
    );
  }

  async list(): Promise<Worktree[]> {
    const lines = (await this.git(this.root, 'worktree', 'list', '--porcelain')).split('\n');
    const paths = lines.flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? []);
    const ours = await this.branches();
    return paths
      .map((path) => this.named(basename(path)))
      .filter(({ path, branch }, index) => path === paths[index] && ours.includes(branch) && existsSync(path));
  }

  /** From the commit that the folder is on. */
  async add(name = Math.random().toString(36).slice(2, 8)): Promise<NewWorktree> {
    const refuse = (problem: string) => badArguments(`${problem} For example: fix-login`);
    if (!NAME.test(name)) throw refuse("A worktree's name has up to 64 letters, digits, -, _ and single dots.");
    return this.addAs(async () => {
      if (this.isFree(name, await this.branches())) return name;
      throw refuse(`The folder or branch for ${name} exists; choose another name.`);
    });
  }

  /** With a number after the name if that is or was taken, so that an old session never finds another's work. */
  addLike(stem: string): Promise<NewWorktree> {
    return this.addAs(async () => {
      const pruned = prunedIn(this.gitFolder).read().names;
      const taken = [...(await this.branches()), ...pruned.map((name) => this.named(name).branch)];
      for (let count = 1; ; count++) {
        const name = count === 1 ? stem : `${stem}-${count}`;
        if (this.isFree(name, taken)) return name;
      }
    });
  }

  /** Makes again whatever of it has been removed. */
  async reopen(name: string): Promise<NewWorktree> {
    const tree = this.named(name);
    if (existsSync(join(tree.path, '.git'))) return { ...tree, notes: [] };
    if (!(await this.branches()).includes(tree.branch)) return this.add(name);
    // Git still lists a tree whose folder was deleted by hand.
    return this.checkOut(
      () => Promise.resolve(name),
      ({ path, branch }) => ['--force', path, branch],
    );
  }

  async holdings({ path, branch }: Worktree): Promise<Holdings> {
    const [status, unpushed] = await Promise.all([
      this.status(path),
      this.git(
        path,
        'rev-list',
        '--count',
        'HEAD',
        branch,
        '--not',
        '--remotes',
        '--exclude=hermes/*',
        '--branches',
        '--',
      ),
    ]);
    const ignored = status.filter((line) => line.startsWith('!!')).map((line) => line.slice(3));
    return { changed: status.length - ignored.length, unpushed: Number(unpushed), ignored };
  }

  /** Whether it has ignored files besides those, unchanged, that were copied in or made by the set-up command. */
  async hasOwnIgnored({ path }: Worktree): Promise<boolean> {
    const git = await this.checkoutAt(path);
    const { prepared_at = 0 } = recordIn(git.gitFolder).read();
    const files = await git.records(['ls-files', '-z', '--others', '--ignored', '--exclude-standard']);
    return files.some((file) => file.endsWith('/') || lstatSync(join(path, toText(file))).ctimeMs > prepared_at + 1);
  }

  async hasChanges(folder: string): Promise<boolean> {
    return (await this.status(folder)).some((line) => !line.startsWith('!!'));
  }

  /** Never forced, so git itself refuses a tree that is locked or has changed meanwhile. */
  async remove({ name, path, branch }: Worktree): Promise<void> {
    await this.git(this.root, 'worktree', 'remove', path);
    await this.git(this.root, 'branch', '-D', branch);
    await prunedIn(this.gitFolder).update((pruned) => (pruned.names = [...pruned.names, name].slice(-MAX_PRUNED)));
  }

  private named(name: string): Worktree {
    return { name, path: join(this.root, WORKTREES_FOLDER, name), branch: `hermes/${name}` };
  }

  private async branches(): Promise<string[]> {
    return (await this.git(this.root, 'for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/hermes')).split('\n');
  }

  private async status(folder: string): Promise<string[]> {
    const options = ['--porcelain', '--ignored', '--untracked-files=normal', '--ignore-submodules=dirty'];
    return (await this.git(folder, 'status', ...options)).split('\n').filter(Boolean);
  }

  private isFree(name: string, branches: string[]): boolean {
    const { path, branch } = this.named(name);
    return !existsSync(path) && !branches.includes(branch);
  }

  private checkoutAt(path: string): Promise<Checkout> {
    const own = linkedGitFolder(path);
    if (own && dirname(dirname(own)) === this.gitFolder) return Checkout.open(path, own, this.signal);
    if (path === this.root) return Checkout.open(path, this.gitFolder, this.signal);
    throw unavailable(`${path} is not a worktree of ${this.root}. If it was moved, run "git worktree repair" there.`);
  }

  private async addAs(choose: () => Promise<string>): Promise<NewWorktree> {
    const answer = await this.git(this.folder, 'rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--').catch(() => {
      throw new NoStart(`${this.root} has no commit to start a worktree from; commit something first.`);
    });
    const [head = '', ref = ''] = answer.split('\n');
    const base = /^refs\/heads\/(.*)/.exec(ref)?.[1];
    return this.checkOut(choose, ({ path, branch }) => ['-b', branch, path, head], base);
  }

  private async checkOut(choose: () => Promise<string>, argsFor: (tree: Worktree) => string[], base?: string) {
    const home = join(this.root, WORKTREES_FOLDER);
    await mkdir(home, { recursive: true });
    if ((await realpath(home)) !== home) throw unavailable(`${home} is a link; make it a plain folder.`);
    // Git can trip over a tree that another git has half made. Only this short step is under the lock.
    const tree = await withLock(
      join(this.gitFolder, 'hermes-worktrees.lock'),
      async () => {
        const chosen = this.named(await choose());
        await this.exclude();
        await this.git(this.root, 'worktree', 'add', '--quiet', '--no-checkout', ...argsFor(chosen));
        return chosen;
      },
      { signal: this.signal, patienceMs: MERGE_PATIENCE_MS },
    );
    const git = await this.checkoutAt(tree.path);
    await git.run(['reset', '--hard', '--quiet', '--no-recurse-submodules']);
    const notes = await copyIncluded(await this.checkoutAt(this.root), git).catch((error: unknown) => [
      `The files of .worktreeinclude were not copied: ${messageOf(error)}`,
    ]);
    await recordIn(git.gitFolder).update((record) =>
      Object.assign(record, { base, is_new: true, prepared_at: Date.now() }),
    );
    return { ...tree, notes };
  }

  private async exclude(): Promise<void> {
    const file = join(this.gitFolder, 'info', 'exclude');
    const text = existsSync(file) ? await readFile(file, 'utf8') : '';
    if (text.split('\n').includes(EXCLUDED)) return;
    await mkdir(dirname(file), { recursive: true });
    await appendFile(file, `${/[^\n]$/.test(text) ? '\n' : ''}${EXCLUDED}\n`);
  }
}
