// Turns what policy would know on this machine into what it must know of a host or a container.
import { basename, dirname, join, resolve } from 'node:path';
import { expandTilde, isWithin } from '../../../base/paths.js';
import { waitAtMost } from '../../../base/waiting.js';
import { escapeGlob } from '../../policy/glob.js';
import { anchor, pathMatcher } from '../../policy/matching.js';
import { Places } from '../../policy/places.js';
import { readGuard } from '../../policy/reading.js';
import type { Effect, Rule } from '../../policy/rules.js';
import type { Files, Situation } from '../../policy/situation.js';
import { splitNul, toText } from '../../process/git.js';
import { FarSettingsFiles } from '../../project/far-project.js';
import { foldersFromFarRoot } from '../../project/git-root.js';
import { farPathsOf, isMountedFrom, localPathOf } from '../../workspace/far/mounts.js';
import { POINTS_ELSEWHERE } from '../../workspace/sandbox/git/code.js';
import type { FarSide, Workspace } from '../../workspace/workspace.js';
import { inEachFolder, tighteningRules } from './gather-rules.js';

const GUARD_PATIENCE_MS = 2000;
const LARGEST_GIT_CONFIG = 1024 * 1024;
const MOST_HOOKS = 200;
const NO_FILES: Files = { kind: () => undefined, readLink: () => undefined, list: () => [] };

export class FarPolicy {
  private settingsFiles: FarSettingsFiles | undefined;
  private projectRules: Rule[] = [];
  /** What the last guard went by. */
  private seen = NO_FILES;

  constructor(
    private readonly workspace: Workspace,
    private readonly far: FarSide,
    private readonly launchFolder: string,
  ) {}

  /** The project there is the one that the user started in, so what they trust of it holds. */
  get isOwnProject(): boolean {
    return isMountedFrom(this.workspace, this.launchFolder);
  }

  /** In each of which a relative rule of Claude Code's holds. */
  get ruledFolders(): string[] {
    return [...new Set([this.settingsFiles?.folders[0] ?? this.workspace.folder, this.workspace.folder])];
  }

  /** The far project's ask and deny rules. */
  get rules(): Rule[] {
    return this.projectRules;
  }

  async refresh(): Promise<void> {
    const { workspace, far } = this;
    await workspace.open();
    if (this.isOwnProject) return;
    this.settingsFiles ??= new FarSettingsFiles(
      workspace,
      far,
      await workspace.look((files) => foldersFromFarRoot(files, workspace.folder)),
    );
    const { own, claudeRules } = await this.settingsFiles.read();
    this.projectRules = [
      ...(own ? tighteningRules(own.settings, own.path) : []),
      ...claudeRules.flatMap((rule) => inEachFolder(rule, this.ruledFolders)),
    ];
  }

  /** Its `files` are to be those of a `look`. */
  situation(here: Situation, rules: Rule[]): Situation {
    const { folder, home, platform } = this.workspace;
    const { mode, bypass } = here;
    return {
      mode,
      bypass,
      platform,
      workspace: folder,
      writeRoots: here.writeRoots,
      userHome: home,
      hermesHome: this.there([here.hermesHome])[0] ?? join(home, '.hermes'),
      otherHomes: this.there([here.userHome]),
      hookScripts: this.there(here.hookScripts ?? []),
      env: {},
      sandboxAvailable: false,
      outputFolder: this.far.outputFolder,
      rules: [...rules, ...this.throughMounts(here)],
      files: NO_FILES,
    };
  }

  /** A result waits for this, so it does not wait long for the link. */
  async readGuard(situation: Situation, effects: Effect[]) {
    const guardBy = (files: Files) => readGuard({ ...situation, files }, effects);
    const look = async () => (this.seen = await this.workspace.look((files) => (guardBy(files), files)));
    if (this.far.isLinked) await waitAtMost(GUARD_PATIENCE_MS, look());
    return guardBy(this.seen);
  }

  there(paths: readonly string[]): string[] {
    return paths.flatMap((path) => farPathsOf(this.far.mounts, path));
  }

  here(paths: readonly string[]): string[] {
    return paths.flatMap((path) => localPathOf(this.far.mounts, path) ?? []);
  }

  /** What the git there runs, or takes settings from, although it lies among a project's ordinary files. */
  async gitCodeAround(paths: string[], situation: Situation, signal: AbortSignal): Promise<string[]> {
    const { workspace } = this;
    const { home } = workspace;
    const above = (path: string): string[] => (path === '/' ? [path] : [path, ...above(dirname(path))]);
    const folders = [...new Set([workspace.folder, ...paths].flatMap(above))];
    const tops = await workspace.look((files) => folders.filter((folder) => files.kind(join(folder, '.git'))));
    if (tops.length === 0) return [];
    const ofUser = [join(home, '.gitconfig'), join(home, '.config/git/config')];
    const configOf = (top: string) => join(top, '.git/config');
    const configs = await this.far.readAll([...ofUser, ...tops.map(configOf)], LARGEST_GIT_CONFIG, signal);
    const pointsElsewhere = (path: string) => POINTS_ELSEWHERE.test(String(configs.get(path) ?? ''));

    const hookFolders = tops.map((top) => join(top, '.git/hooks'));
    const included: string[] = [];
    // Most repositories point nowhere, and git need not be asked about those.
    for (const top of tops.filter(
      (each) => !configs.has(configOf(each)) || [...ofUser, configOf(each)].some(pointsElsewhere),
    )) {
      const asking = ['config', '-z', '--show-origin', '--get-regexp', String.raw`^(core\.hookspath|include.*\.path)$`];
      const git = workspace.git({ cwd: top, env: { HOME: home } }, signal);
      const records = splitNul(toText((await git(asking, { accept: () => true })).output));
      for (let at = 0; at < records.length; at += 2) {
        const [, file] = /^file:(.*)/s.exec(records[at] ?? '') ?? [];
        const [, key, value = ''] = /^(.*?)\n(.*)/s.exec(records[at + 1] ?? '') ?? [];
        if (file && key === 'core.hookspath') hookFolders.push(resolve(top, expandTilde(value, home)));
        else if (file) included.push(resolve(top, file, '..', expandTilde(value, home)));
      }
    }
    const code = await workspace.look((files) => {
      const places = new Places({ ...situation, files });
      const links = hookFolders.flatMap((folder) =>
        (files.list(folder, MOST_HOOKS) ?? []).flatMap(({ name, kind }) => (kind === 'link' ? join(folder, name) : [])),
      );
      // Husky's own scripts, in .husky/_, run the user's from the folder above.
      const hooks = hookFolders.map((folder) => (basename(folder) === '_' ? dirname(folder) : folder));
      return [...hooks, ...included, ...links].flatMap((path) => [path, places.resolve(path)]);
    });
    return [...new Set(code)].filter((path) => !tops.includes(path) && !/\/\.git(\/|$)/.test(path));
  }

  /** A rule against a path of this machine also holds for the names that it has there. */
  private throughMounts(here: Situation): Rule[] {
    const places = new Places(here);
    return here.rules.flatMap((rule) => {
      if (rule.effect === 'allow' || !('pattern' in rule)) return [];
      const { fixed, rest } = anchor(rule.pattern, places);
      const real = places.resolve(fixed);
      const below = (path: string, tail: string) => ({ ...rule, pattern: join(escapeGlob(path), tail) });
      return this.far.mounts.flatMap((mount) => {
        if (isWithin(mount.local, real)) return farPathsOf([mount], real).map((path) => below(path, rest));
        if (pathMatcher(rule.pattern, places)(mount.local)) return below(mount.far, '**');
        return isWithin(real, mount.local) ? below(mount.far, `**/${basename(rest)}`) : [];
      });
    });
  }
}
