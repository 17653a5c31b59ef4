import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isFolder } from '../../base/folders.js';
import { isWithin } from '../../base/paths.js';
import { readConfigText } from '../../config/config-file.js';
import { ConfigError } from '../../config/config-error.js';
import type { Home } from '../../config/home.js';
import { listHooks } from '../../config/settings/hook-kinds.js';
import { DEFAULT_SETTINGS, type Settings } from '../../config/settings.js';
import { reveal } from '../../base/sanitize.js';
import { trustFile } from '../store/trust.js';
import { Arrivals } from '../store/arrivals.js';
import { isUnchecked } from '../workspace/sandbox/new-entries.js';
import { mainCheckoutOf } from './checkout.js';
import type { ClaudeFolder } from './claude/folder.js';
import { claudePlaces, usersClaudeFolder } from './claude/places.js';
import { type Found, foundIn, type Trust } from './found.js';

const MAX_CONFIG_BYTES = 256 * 1024;
const SKILL_FOLDERS = ['.hermes/skills', '.agents/skills', '.claude/skills'];

/** The folders from the git root down to the workspace. Outside git, the workspace alone. */
export function foldersFromGitRoot(workspace: string): [string, ...string[]] {
  const folders: [string, ...string[]] = [workspace];
  for (let folder = workspace; !isGitRoot(folder); folders.unshift(folder)) {
    if (dirname(folder) === folder) return [workspace];
    folder = dirname(folder);
  }
  return folders;
}

/** An empty `.git` folder does not count: the sandbox makes one to hold the name. */
function isGitRoot(folder: string): boolean {
  const git = join(folder, '.git');
  return existsSync(git) && (statSync(git).isFile() || existsSync(join(git, 'HEAD')));
}

function areIdentical(one: string, other: string): boolean {
  try {
    return statSync(one).size === statSync(other).size && readFileSync(one).equals(readFileSync(other));
  } catch {
    return false;
  }
}

/** What a project folder brings of its own, and whether the user has agreed to it. */
export class Project {
  readonly root: string;
  readonly configPath: string;
  /** From its `.hermes/config.yaml`. Whatever in here loosens policy or runs code counts only while it is trusted. */
  settings: Settings = DEFAULT_SETTINGS;
  /** Its SKILL.md files, which count only while it is trusted. */
  skillFiles: string[] = [];
  /** Claude Code's: the user's own, then the project's from its root down. See `trustIn` before using one. */
  claude: ClaudeFolder[] = [];
  /** Shown whenever the user decides about the folder, but never the cause of that question. */
  optionalOffers: () => string[] = () => [];
  readonly arrivals: Arrivals;
  private readonly folders: [string, ...string[]];
  private skillSearch: Promise<void> | undefined;
  private readonly answers: ReturnType<typeof trustFile>;
  private loadedText = '';

  constructor(
    workspace: string,
    private readonly home: Home,
    warn: (message: string) => void,
  ) {
    this.folders = foldersFromGitRoot(workspace);
    [this.root] = this.folders;
    this.configPath = join(this.root, '.hermes', 'config.yaml');
    this.answers = trustFile(home, warn);
    this.arrivals = new Arrivals(home, warn, isUnchecked);
  }

  /** Throws while the file is broken, since its deny rules would otherwise lapse. */
  async refresh(): Promise<void> {
    await (this.skillSearch ??= this.findSkills());
    await this.readSettings();
  }

  async readSettings(): Promise<void> {
    await this.readClaude();
    const text = this.readConfig();
    if (text === this.loadedText) return;
    // No ${NAME} is expanded: a project must not be able to draw on the user's secrets.
    const { parseSettings } = await import('../../config/settings/parse.js');
    this.settings = parseSettings(this.configPath, text, {}, () => {});
    this.loadedText = text;
  }

  async findSkills(): Promise<void> {
    // What lies in the user's home folder is no project's.
    const folders = (this.root === homedir() ? [] : SKILL_FOLDERS)
      .map((name) => join(this.root, name))
      .filter((folder) => existsSync(folder) && dirname(folder) !== this.home.root);
    const find = async (folder: string) => (await import('./skill-files.js')).findSkillFiles(folder, this.root);
    this.skillFiles = (await Promise.all(folders.map(find))).flat();
    await this.readClaude();
    await Promise.all(this.claude.map((folder) => folder.search()));
  }

  /** One line for each thing that would run code or loosen policy. */
  get offers(): string[] {
    const setup = this.settings['worktree.setup'];
    return [
      ...this.settings['approvals.allow'].map((rule) => `Allow without asking: ${rule}`),
      ...listHooks(this.settings.hooks).map(({ event, command }) => `Run at ${event}: ${reveal(command)}`),
      ...(setup ? [`Run in each new worktree: ${reveal(setup)}`] : []),
      ...this.skillFiles.map((file) => `Offer the skill ${relative(this.root, dirname(file))}`),
      ...this.broughtBy('project').flatMap(({ offers }) => offers),
    ];
  }

  /** What the user's own Claude Code folder would add. */
  get usersOffers(): string[] {
    return this.broughtBy('user').flatMap(({ offers }) => offers);
  }

  /** That folder is the user's own, so one answer also holds for what they add to it later. */
  get usersTrust(): Trust {
    const answer = this.answers.read().claude_folders?.[usersClaudeFolder()];
    return answer === undefined ? 'unasked' : answer ? 'trusted' : 'refused';
  }

  async rememberUsers(trusted: boolean): Promise<void> {
    await this.answers.update((content) => {
      content.claude_folders = { ...content.claude_folders, [usersClaudeFolder()]: trusted };
    });
  }

  trustIn({ place }: ClaudeFolder): Trust {
    return place.owner === 'user' ? this.usersTrust : this.trust;
  }

  get found(): Found[] {
    return this.claude.flatMap((folder) => {
      const trust = this.trustIn(folder);
      return folder.brought.flatMap((file) => foundIn(file, trust));
    });
  }

  /** The folder whose answer counts. A worktree shares the main checkout's while it brings the very same files. */
  get answersFor(): string {
    const { root } = this;
    const main = mainCheckoutOf(root);
    if (main === root || Object.hasOwn(this.answers.read().folders, root)) return root;
    const offering = this.broughtBy('project').flatMap(({ path, offers }) => (offers.length > 0 ? path : []));
    const files = [...(this.loadedText ? [this.configPath] : []), ...this.skillFiles, ...offering];
    return files.every((file) => areIdentical(file, join(main, relative(root, file)))) ? main : root;
  }

  get trust(): Trust {
    const { offers } = this;
    const answer = this.answers.read().folders[this.answersFor];
    if (answer?.trusted === false) return 'refused';
    return answer && offers.every((offer) => answer.shown.includes(offer)) ? 'trusted' : 'unasked';
  }

  /** Whether it is trusted, by an answer for which this optional offer was shown. */
  allows(offer: string): boolean {
    return this.trust === 'trusted' && Boolean(this.answers.read().folders[this.answersFor]?.shown.includes(offer));
  }

  async remember(trusted: boolean, shown: string[]): Promise<void> {
    const { answersFor } = this;
    await this.answers.update(({ folders }) => {
      // A worktree may bring less than the main checkout, for which the rest stays agreed.
      const earlier = answersFor !== this.root && folders[answersFor]?.trusted ? folders[answersFor].shown : [];
      folders[answersFor] = { trusted, shown: [...new Set([...earlier, ...shown])], answered_at: Date.now() };
    });
  }

  private broughtBy(owner: 'user' | 'project') {
    return this.claude.flatMap((folder) => (folder.place.owner === owner ? folder.brought : []));
  }

  private async readClaude(): Promise<void> {
    const places = claudePlaces(this.folders);
    if (places.length + this.claude.length === 0) return;
    const { ClaudeFolder } = await import('./claude/folder.js');
    this.claude = places.map(
      (place) => this.claude.find((known) => known.place.folder === place.folder) ?? new ClaudeFolder(place),
    );
    for (const folder of this.claude) folder.readSettings();
  }

  private readConfig(): string {
    // In the user's home folder, that path is their own settings.
    if (isWithin(dirname(this.configPath), this.home.config) || !isFolder(dirname(this.configPath))) return '';
    // One that cannot even be looked at is reported by the read.
    const status = existsSync(this.configPath) ? statSync(this.configPath) : undefined;
    if (status && (!status.isFile() || status.size > MAX_CONFIG_BYTES)) {
      throw new ConfigError(this.configPath, undefined, 'must be an ordinary file of at most 256 KiB.');
    }
    return readConfigText(this.configPath).text;
  }
}
