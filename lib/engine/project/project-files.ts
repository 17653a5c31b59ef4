import { existsSync, statSync } from 'node:fs';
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
import { claudeFilesIn, reachedFrom } from '../workspace/instruction-files.js';
import { mainCheckoutOf } from './checkout.js';
import type { ClaudeFolder } from './claude/folder.js';
import { areHooksOff } from './claude/in-force.js';
import { credentialTest, offerToImport } from './claude/outside.js';
import { type ClaudePlace, claudePlaces, usersClaudeFolder } from './claude/places.js';
import type { Brought } from './found.js';
import type { SubagentFile } from './subagent-files.js';
import { foldersFromGitRoot } from './git-root.js';

const MAX_CONFIG_BYTES = 256 * 1024;
const SKILL_FOLDERS = ['.hermes/skills', '.agents/skills', '.claude/skills'];

/** Finds and reads what a project folder brings of its own. `Project` says how much of it counts. */
export class ProjectFiles {
  readonly root: string;
  readonly configPath: string;
  /** From its `.hermes/config.yaml`. Whatever in here loosens policy or runs code counts only while it is trusted. */
  settings: Settings = DEFAULT_SETTINGS;
  /** Its SKILL.md files, which count only while it is trusted. */
  skillFiles: string[] = [];
  /** Claude Code's: the user's own, the project's from its root down, then the managed. See `trustIn` before using one. */
  claude: ClaudeFolder[] = [];
  readonly usersFolder = usersClaudeFolder();
  protected readonly mainCheckout: string;
  protected readonly folders: [string, ...string[]];
  /** Offers for what its instructions always import from elsewhere. */
  protected imports: string[] = [];
  /** Definitions in `.hermes/agents`, and in the Hermes home. */
  protected ownSubagents: Record<'project' | 'user', SubagentFile[]> = { project: [], user: [] };
  protected loadedText = '';
  private skillSearch: Promise<void> | undefined;

  constructor(
    workspace: string,
    private readonly home: Home,
  ) {
    this.folders = foldersFromGitRoot(workspace);
    [this.root] = this.folders;
    this.mainCheckout = mainCheckoutOf(this.root);
    this.configPath = join(this.root, '.hermes', 'config.yaml');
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
    this.imports = this.findImports();
    await this.readClaude();
    await Promise.all([this.findSubagents(), ...this.claude.map((folder) => folder.search())]);
  }

  /** The file that switches every bypass off. */
  get forbidsBypass(): string | undefined {
    return this.claude.flatMap(({ permissions }) => permissions).find((file) => file.forbidsBypass)?.path;
  }

  credentialTest(): (path: string) => boolean {
    return credentialTest(this.root, this.home.root);
  }

  protected get ownFiles(): Brought[] {
    const setup = this.settings['worktree.setup'];
    const offers = [
      ...this.settings['approvals.allow'].map((rule) => `Allow without asking: ${rule}`),
      ...listHooks(this.settings.hooks).map(({ event, command }) => `Run at ${event}: ${reveal(command)}`),
      ...(setup ? [`Run in each new worktree: ${reveal(setup)}`] : []),
    ];
    const skills = this.skillFiles.map((path): Brought => {
      return { path, kind: 'skill', offers: [`Offer the skill ${relative(this.root, dirname(path))}`], problems: [] };
    });
    const others = [...skills, ...this.ownSubagents.project];
    return this.loadedText ? [{ path: this.configPath, kind: 'settings', offers, problems: [] }, ...others] : others;
  }

  protected broughtBy(owner: ClaudePlace['owner']) {
    return this.claude.flatMap((folder) => (folder.place.owner === owner ? folder.brought : []));
  }

  private async findSubagents(): Promise<void> {
    const read = async (folder: string, fence: string) =>
      existsSync(folder) ? (await import('./subagent-files.js')).readSubagentFiles(folder, fence) : [];
    const [users, projects] = [join(this.home.root, 'agents'), join(this.root, '.hermes', 'agents')];
    const isProject = this.root !== homedir() && projects !== users;
    this.ownSubagents = { user: await read(users, '/'), project: isProject ? await read(projects, this.root) : [] };
  }

  private findImports(): string[] {
    const files = this.folders.flatMap(claudeFilesIn).filter((path) => !isWithin(this.usersFolder, path));
    const isCredential = this.credentialTest();
    return [...reachedFrom(files)].flatMap(([path, real]) =>
      real && !isWithin(this.root, real) && ![path, real].some(isCredential) ? offerToImport(real) : [],
    );
  }

  private async readClaude(): Promise<void> {
    const places = claudePlaces(this.folders, this.mainCheckout);
    if (places.length + this.claude.length === 0) return;
    const { ClaudeFolder } = await import('./claude/folder.js');
    this.claude = places.map(
      (place) => this.claude.find((known) => known.place.folder === place.folder) ?? new ClaudeFolder(place),
    );
    for (const [index, place] of places.entries()) this.claude[index]?.readSettings(place);
    for (const folder of this.claude) folder.readPrograms(this.root, areHooksOff(folder, this.claude));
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
