import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { RequestError } from '../../../protocol/errors.js';
import { filtersOff, gitAt, gitLaunch, type GitOptions, joinNul, splitNul, toText } from '../../process/git.js';
import type { Launch } from '../../process/launch.js';

const INHERITED = /^(HOME|XDG_CONFIG_HOME|TZ|EMAIL|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL))$/;
const SETTINGS = { 'core.splitIndex': 'false', 'submodule.recurse': 'false', 'merge.renormalize': 'false' };
// An empty driver would succeed, and drop one side without a word.
const TEXT_MERGE = 'git merge-file --marker-size=%L %A %O %B';
const NAMED_PATHS = 5;

export const unavailable = (message: string) => new RequestError('command_unavailable', message);

/** For a message. A line break in a name must not pass for a line of ours. */
export const shown = (path: string) => (/[\x00-\x1f]/.test(path) ? JSON.stringify(toText(path)) : toText(path));

export function listed(paths: string[]): string {
  const rest = paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : '';
  return paths.slice(0, NAMED_PATHS).map(shown).join(', ') + rest;
}

/** One path that differs between two trees. A side that lacks it has no blob. */
export interface Difference {
  path: string;
  from?: string;
  to?: string;
  /** It becomes a submodule, of which git writes no file. */
  isSubmodule: boolean;
}

/** A folder of checked-out files, and a git for it that starts no hook, filter, merge driver or other program. */
export class Checkout {
  private constructor(
    readonly path: string,
    readonly gitFolder: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly config: Record<string, string>,
    private readonly signal: AbortSignal,
  ) {}

  static async open(path: string, gitFolder: string, signal: AbortSignal): Promise<Checkout> {
    const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
    const place = { GIT_DIR: gitFolder, GIT_WORK_TREE: path, GIT_LITERAL_PATHSPECS: '1', GIT_NO_REPLACE_OBJECTS: '1' };
    const env = { ...Object.fromEntries(inherited), ...place };
    const keys = await gitAt({ cwd: path, env }, signal)(['config', '-z', '--name-only', '--list']);
    const drivers = splitNul(keys.output).filter((key) => /^merge\.[^]*\.driver$/.test(key));
    if (drivers.some((key) => toText(key).includes('\ufffd')))
      throw unavailable("A git merge driver's name is not UTF-8; rename it.");
    const config = {
      ...SETTINGS,
      ...(await filtersOff(() => Promise.resolve(keys))),
      ...Object.fromEntries(drivers.map((key) => [toText(key), TEXT_MERGE])),
    };
    return new Checkout(path, gitFolder, env, config, signal);
  }

  with(env: NodeJS.ProcessEnv, signal = this.signal): Checkout {
    return new Checkout(this.path, this.gitFolder, { ...this.env, ...env }, this.config, signal);
  }

  /** The same repository, seen from an empty folder with no index, where no .gitattributes applies. */
  elsewhere(empty: string): Checkout {
    const env = { ...this.env, GIT_WORK_TREE: empty, GIT_INDEX_FILE: join(empty, 'index') };
    return new Checkout(empty, this.gitFolder, env, this.config, this.signal);
  }

  get launch(): Launch {
    return gitLaunch({ cwd: this.path, env: this.env, config: this.config });
  }

  run(args: string[], options?: GitOptions) {
    return gitAt({ cwd: this.path, env: this.env, config: this.config }, this.signal)(args, options);
  }

  /** Empty where git answers with exit code 1. */
  async line(...args: string[]): Promise<string> {
    return toText((await this.run(args, { accept: (code) => code === 1 })).output).replace(/\n$/, '');
  }

  async records(args: string[], input: string[] = []): Promise<string[]> {
    return splitNul((await this.run(args, { input: joinNul(input) })).output);
  }

  /** Empty if there is no such thing. */
  resolve(revision: string): Promise<string> {
    return this.line('rev-parse', '--quiet', '--verify', revision);
  }

  /** Empty when detached. */
  async branch(): Promise<string> {
    return (await this.line('symbolic-ref', '--quiet', 'HEAD')).replace(/^refs\/heads\//, '');
  }

  async differences(from: string, to: string): Promise<Difference[]> {
    const fields = await this.records(['diff-tree', '-r', '-z', '--ignore-submodules=none', from, to]);
    const blob = (id = '') => (/^0+$/.test(id) ? undefined : id);
    return fields.flatMap((field, index) => {
      const [, mode, before, after] = field.split(' ');
      return index % 2
        ? []
        : [{ path: fields[index + 1] ?? '', from: blob(before), to: blob(after), isSubmodule: mode === '160000' }];
    });
  }

  /** Brings the index up to date with files that were only touched. */
  async refresh(): Promise<void> {
    await this.line('update-index', '-q', '--ignore-submodules', '--unmerged', '--refresh');
  }

  /** Without its filter, such a file would be stored or written in the wrong form: unencrypted, or as a pointer. */
  async refuseFiltered(paths: string[]): Promise<void> {
    if (!Object.keys(this.config).some((key) => key.startsWith('filter.'))) return;
    const fields = await this.records(['check-attr', '-z', '--stdin', 'filter'], paths);
    const isFiltered = (name = '') =>
      ['clean', 'smudge', 'process'].some((step) => `filter.${toText(name)}.${step}` in this.config);
    const filtered = fields.filter((_, index) => index % 3 === 0 && isFiltered(fields[index + 2]));
    if (filtered.length > 0)
      throw unavailable(
        `A git filter, such as Git LFS, applies to ${listed(filtered)}. None is run here, so commit and merge this with git.`,
      );
  }

  /** Besides a merge, which each caller judges for itself. */
  refuseUnfinished(...also: string[]): void {
    const marks = ['CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply', ...also];
    if (marks.some((mark) => existsSync(join(this.gitFolder, mark))))
      throw unavailable(`Git is in the middle of something in ${this.path}; "git status" there says how to finish it.`);
  }
}
