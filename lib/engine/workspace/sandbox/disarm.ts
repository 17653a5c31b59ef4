// What appears during a command may be the command's or the user's, so it stays. But no program is to run from it
// unseen: hooks and start-up files are renamed, and a repository's settings lose those that name a program.
import { lstatSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isFolder } from '../../../base/folders.js';
import { messageOf } from '../../../base/errors.js';
import { isWithin } from '../../../base/paths.js';
import { timeLimit } from '../../../base/waiting.js';
import { gitAt, splitNul, toText } from '../../process/git.js';
import { isProse } from '../../policy/protected-paths.js';
import type { Arrivals } from '../../store/arrivals.js';
import type { Baseline } from '../../store/baselines.js';
import type { SandboxRequest } from './confinement.js';
import { hooksIn } from './git/repository.js';
import type { Guarded } from './guarded.js';
import { type Places, realPaths, startupPaths } from './places.js';
import { PROTECTED_NAMES, type Survey } from './survey.js';

const PATIENCE_MS = 10_000;
const LARGEST_SETTINGS = 1024 * 1024;
const MOST_NAMED = 10;

const RUNS_PROGRAM =
  /^(alias|pager|filter|include|includeif|hook|difftool|mergetool|guitool|browser|man|instaweb|sendemail|protocol)\.|^lfs\.(customtransfer|extension)\.|(cmd|command|program|helper|editor|pager|hook|hookspath|fsmonitor|askpass|gitproxy|external|textconv|driver|difffilter|uploadpack|receivepack|\.vcs|tunnel|templatedir|\.tool|\.browser)$/;
const isArmed = (key: string, value: string) =>
  RUNS_PROGRAM.test(key) || (/^submodule\..*\.update$/s.test(key) && value.startsWith('!'));

const entryAt = (path: string) => (isFolder(dirname(path)) ? lstatSync(path, { throwIfNoEntry: false }) : undefined);

function setAside(path: string): string {
  const aside = entryAt(`${path}.disarmed`) ? `${path}.disarmed-${Date.now()}` : `${path}.disarmed`;
  renameSync(path, aside);
  return aside;
}

/** For protected paths that a command may have written. Instructions wait for the user's word, and code is renamed. */
export async function holdBack(
  paths: string[],
  { workspace, arrivals }: Pick<SandboxRequest, 'workspace' | 'arrivals'>,
): Promise<string[]> {
  const instructs = (path: string) => PROTECTED_NAMES.includes(basename(path)) || isProse(path);
  const notice = (path: string) => {
    const name = relative(workspace, path);
    if (instructs(path)) return `${name} changed while a sandboxed command ran, and not by git. Check it.`;
    if (realPaths([dirname(path)])[0] !== dirname(path)) throw new Error(`The folder of ${name} has become a link.`);
    return `${name} was written while a sandboxed command ran, and your shell or git would run it. It is now ${basename(setAside(path))}; if it is yours, rename it.`;
  };
  try {
    if (paths.some(instructs)) await arrivals.record(paths.filter(instructs), 'unasked');
    return paths.map(notice);
  } catch (error) {
    return [`What a sandboxed command left in the workspace could not be checked. ${messageOf(error)}`];
  }
}

/** Changes whenever anything does that could make this git folder run a program. */
function stateOf(folder: string): string {
  const hooks = join(folder, 'hooks');
  const paths = [
    ...['config', 'config.worktree', 'commondir', 'hooks'].map((name) => join(folder, name)),
    ...hooksIn(hooks).map((name) => join(hooks, name)),
  ];
  return paths.map((path) => `${entryAt(path)?.ino} ${entryAt(path)?.ctimeMs}`).join();
}

/** Call as a command starts. */
export function codeBefore(
  request: Places,
  guarded: Pick<Guarded, 'entries' | 'gitCode' | 'bareRepositories'>,
): Pick<Baseline, 'missing' | 'repositories'> {
  const missing = [...startupPaths(request), ...guarded.gitCode].filter(
    (path) => isWithin(request.workspace, path) && !entryAt(path),
  );
  // An empty one only holds the name.
  const inUse = guarded.entries.filter(({ path }) => !isFolder(path) || entryAt(join(path, 'HEAD')));
  return {
    missing: [...new Set(missing)],
    repositories: [...inUse.map(({ identity }) => identity), ...guarded.bareRepositories.map(stateOf)],
  };
}

/** Resolves with what to tell. */
export async function checkCode(baseline: Baseline, survey: Survey, arrivals: Arrivals): Promise<string[]> {
  const { workspace, missing, leftByGit } = baseline;
  const known = new Set(baseline.repositories);
  const written = missing.filter((path) => entryAt(path) && !(path in leftByGit));
  const notices = await holdBack(written, { workspace, arrivals });
  const fresh = survey.entries.filter(
    ({ path, identity }) => basename(path).toLowerCase() === '.git' && !known.has(identity),
  );
  const changed = survey.bareRepositories.filter((folder) => !known.has(stateOf(folder)));
  for (const path of [...fresh.map((entry) => entry.path), ...changed]) {
    const name = relative(workspace, path) || '.';
    try {
      const done = await new Disarming(baseline, survey.bareRepositories).repository(path);
      const more = done.length > MOST_NAMED ? ` and ${done.length - MOST_NAMED} more` : '';
      if (done.length > 0)
        notices.push(
          `${name} was written while a sandboxed command ran, so what would run programs there is switched off: ${done.slice(0, MOST_NAMED).join(', ')}${more}. The originals end in .disarmed.`,
        );
    } catch (error) {
      notices.push(
        `${name} was written while a sandboxed command ran, and could not be checked. Run no git there before you have. ${messageOf(error)}`,
      );
    }
  }
  return notices;
}

class Disarming {
  constructor(
    private readonly baseline: Baseline,
    /** These are checked after every command. */
    private readonly watched: string[],
  ) {}

  /** Resolves with what was switched off. */
  async repository(path: string): Promise<string[]> {
    if (!entryAt(path)?.isDirectory()) return this.pointer(path, /^gitdir: (.*)/s);
    const hooks = join(path, 'hooks');
    const armed = entryAt(hooks)?.isSymbolicLink()
      ? [hooks]
      : isFolder(hooks)
        ? readdirSync(hooks)
            .filter((name) => !name.includes('.'))
            .map((name) => join(hooks, name))
        : [];
    armed.forEach(setAside);
    return [
      ...armed.map((each) => relative(path, each)),
      ...this.pointer(join(path, 'commondir'), /^(.*)/s),
      ...(await this.settings(join(path, 'config'))),
      ...(await this.settings(join(path, 'config.worktree'))),
      ...(await this.below(join(path, 'modules'))),
      ...(await this.below(join(path, 'worktrees'))),
    ];
  }

  /** The git folders of submodules and worktrees. */
  private async below(folder: string): Promise<string[]> {
    const entry = entryAt(folder);
    if (entry?.isSymbolicLink()) return [basename(setAside(folder))];
    if (!entry?.isDirectory()) return [];
    if (entryAt(join(folder, 'HEAD'))) return this.repository(folder);
    const done = [];
    for (const name of readdirSync(folder)) done.push(...(await this.below(join(folder, name))));
    return done;
  }

  /** It may lead to a git folder that no command can change unseen, and to no other. */
  private pointer(path: string, form: RegExp): string[] {
    const entry = entryAt(path);
    if (!entry) return [];
    const text = entry.isFile() && entry.nlink === 1 && entry.size < LARGEST_SETTINGS ? readFileSync(path, 'utf8') : '';
    const named = isFolder(path) ? path : form.exec(text)?.[1]?.trimEnd();
    const [target] = named ? realPaths([named.startsWith('/') ? named : `${dirname(path)}/${named}`]) : [];
    const { workspace, sessionFolder, hermesHome } = this.baseline;
    const isGuarded = (folder: string) =>
      /(^|\/)\.git(\/|$)/.test(relative(workspace, folder)) && !folder.includes('/node_modules/');
    const isSafe =
      target &&
      (isWithin(workspace, target) || ![sessionFolder, hermesHome].some((folder) => isWithin(folder, target))) &&
      (this.watched.includes(target) || isGuarded(target));
    if (isSafe) return [];
    setAside(path);
    return [`its link to ${named && named !== path ? resolve(dirname(path), named) : 'another folder'}`];
  }

  private async settings(path: string): Promise<string[]> {
    const entry = entryAt(path);
    if (!entry) return [];
    // Through a link, a later command could change it.
    if (!entry.isFile() || statSync(path).size > LARGEST_SETTINGS) return [basename(setAside(path))];
    const git = gitAt({ cwd: '/', env: {} }, timeLimit(PATIENCE_MS));
    const { output } = await git(['config', '--file', path, '-z', '--list'], { accept: () => true });
    const pairs = splitNul(toText(output)).map((record) => record.split('\n') as [string, string?]);
    const keys = [...new Set(pairs.filter(([key, value = '']) => isArmed(key, value)).map(([key]) => key))];
    if (keys.length === 0 && entry.nlink === 1) return [];
    const content = readFileSync(path);
    setAside(path);
    // It counts only once all of them are gone.
    const draft = `${path}.${Date.now()}`;
    writeFileSync(draft, content, { flag: 'wx' });
    for (const key of keys) await git(['config', '--file', draft, '--unset-all', key]);
    renameSync(draft, path);
    return keys;
  }
}
