import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { withLock } from '../../../base/lock.js';
import { badArguments, RequestError } from '../../../protocol/errors.js';
import { WORKTREES_FOLDER } from '../../../protocol/conventions.js';
import { messageOf } from '../../../base/errors.js';
import { filtersOff, projectGit, toText } from '../../process/git.js';

const NAME = /^(?!.*(\.\.|\.$|\.lock$))\w[\w.-]{0,63}$/;
const EXCLUDED = `/${WORKTREES_FOLDER}/`;

export interface Worktree {
  name: string;
  path: string;
  branch: string;
}

/** What would be lost with a tree. */
export interface Holdings {
  changed: number;
  /** Commits that no remote has, nor any branch but ours. */
  unpushed: number;
  ignored: string[];
}

const unavailable = (message: string) => new RequestError('command_unavailable', message);

/** The worktrees that we keep in a repository. Git runs here without hooks and filters, since nobody approved them. */
export class Repository {
  private constructor(
    /** The main working tree. */
    readonly root: string,
    private readonly gitFolder: string,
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
        throw unavailable(
          `A worktree needs a git repository at ${folder}; "git init" makes one. (${messageOf(error)})`,
        );
      },
    );
    const [common = '', top = ''] = answer.split('\n');
    const gitFolder = await realpath(resolve(folder, common));
    // A submodule keeps its git folder elsewhere.
    const root = basename(gitFolder) === '.git' ? dirname(gitFolder) : top.replace(/\/\.worktrees\/[^/]+$/, '');
    return new Repository(root, gitFolder, folder, gitWith(await filtersOff(projectGit(folder, signal))));
  }

  async list(): Promise<Worktree[]> {
    const lines = (await this.git(this.root, 'worktree', 'list', '--porcelain')).split('\n');
    const paths = lines.flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? []);
    const ours = await this.branches();
    return paths
      .map((path) => this.named(basename(path)))
      .filter(({ path, branch }, index) => path === paths[index] && ours.includes(branch) && existsSync(path));
  }

  async freeName(stem: string): Promise<string> {
    const branches = await this.branches();
    for (let count = 1; ; count++) {
      const { name, path, branch } = this.named(count === 1 ? stem : `${stem}-${count}`);
      if (!existsSync(path) && !branches.includes(branch)) return name;
    }
  }

  /** It starts from `base` if that is a branch of ours, and otherwise from the commit that the folder is on. */
  async add(name = Math.random().toString(36).slice(2, 8), base?: string): Promise<Worktree> {
    const refuse = (problem: string) => badArguments(`${problem} For example: /worktree new fix-login`);
    if (!NAME.test(name)) throw refuse("A worktree's name has up to 64 letters, digits, -, _ and single dots.");
    if ((await this.freeName(name)) !== name)
      throw refuse(`The folder or branch for ${name} exists; choose another name.`);
    const head = await this.git(this.folder, 'rev-parse', '--verify', 'HEAD').catch(() => {
      throw unavailable(`${this.root} has no commit to start a worktree from; commit something first.`);
    });
    const tree = this.named(name);
    const start = base && (await this.branches()).includes(base) ? base : head;
    return this.checkOut(tree, '-b', tree.branch, tree.path, start);
  }

  /** Makes again whatever of it has been removed. */
  async reopen(name: string): Promise<Worktree> {
    const tree = this.named(name);
    if (existsSync(join(tree.path, '.git'))) return tree;
    if (!(await this.branches()).includes(tree.branch)) return this.add(name);
    // Git still lists a tree whose folder was deleted by hand.
    return this.checkOut(tree, '--force', tree.path, tree.branch);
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

  async hasChanges(folder: string): Promise<boolean> {
    return (await this.status(folder)).some((line) => !line.startsWith('!!'));
  }

  /** Never forced, so git itself refuses a tree that is locked or has changed meanwhile. */
  async remove({ path, branch }: Worktree): Promise<void> {
    await this.git(this.root, 'worktree', 'remove', path);
    await this.git(this.root, 'branch', '-D', branch);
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

  private async checkOut(tree: Worktree, ...args: string[]): Promise<Worktree> {
    const home = dirname(tree.path);
    await mkdir(home, { recursive: true });
    if ((await realpath(home)) !== home) throw unavailable(`${home} is a link; make it a plain folder.`);
    // Git can trip over a tree that another git has half made. Only this short step is under the lock.
    await withLock(join(this.gitFolder, 'hermes-worktrees.lock'), async () => {
      await this.exclude();
      await this.git(this.root, 'worktree', 'add', '--quiet', '--no-checkout', ...args);
    });
    await this.git(tree.path, 'reset', '--hard', '--quiet', '--no-recurse-submodules');
    return tree;
  }

  private async exclude(): Promise<void> {
    const file = join(this.gitFolder, 'info', 'exclude');
    const text = existsSync(file) ? await readFile(file, 'utf8') : '';
    if (text.split('\n').includes(EXCLUDED)) return;
    await mkdir(dirname(file), { recursive: true });
    await appendFile(file, `${/[^\n]$/.test(text) ? '\n' : ''}${EXCLUDED}\n`);
  }
}
