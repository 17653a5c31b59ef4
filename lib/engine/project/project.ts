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
import { claudeFilesIn, reachedFrom } from '../workspace/instruction-files.js';
import { isUnchecked } from '../workspace/sandbox/new-entries.js';
import type { Files } from '../policy/situation.js';
import type { Workspace } from '../workspace/workspace.js';
import { mainCheckoutOf } from './checkout.js';
import type { ClaudeFolder } from './claude/folder.js';
import { areHooksOff, type HookInForce, hooksIn, hooksInForce } from './claude/in-force.js';
import { credentialTest, offerToImport } from './claude/outside.js';
import type { ClaudePermissions } from './claude/permissions.js';
import { type ClaudePlace, claudePlaces, usersClaudeFolder } from './claude/places.js';
import { type Brought, type Found, foundIn, type Trust } from './found.js';
import type { SubagentDefinition, SubagentFile } from './subagent-files.js';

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

/** The same on the far side. */
export function foldersFromFarRoot(files: Files, folder: string): [string, ...string[]] {
  const all: [string, ...string[]] = [folder];
  while (all[0] !== '/') all.unshift(dirname(all[0]));
  const root = all.map((each) => files.kind(join(each, '.git')) !== undefined).lastIndexOf(true);
  return root < 0 ? [folder] : (all.slice(root) as typeof all);
}

/** Undefined outside git. */
export function gitRootOf(workspace: Workspace): Promise<string | undefined> {
  return workspace.look((files) => {
    const [root] = workspace.far ? foldersFromFarRoot(files, workspace.folder) : foldersFromGitRoot(workspace.folder);
    return files.kind(join(root, '.git')) && root;
  });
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
  /** Claude Code's: the user's own, the project's from its root down, then the managed. See `trustIn` before using one. */
  claude: ClaudeFolder[] = [];
  /** Shown whenever the user decides about the folder, but never the cause of that question. */
  optionalOffers: () => string[] = () => [];
  readonly arrivals: Arrivals;
  readonly usersFolder = usersClaudeFolder();
  private readonly mainCheckout: string;
  /** Offers for what its instructions import from elsewhere: those that always hold, and those met in a subfolder. */
  private imports: string[] = [];
  private readonly laterImports = new Set<string>();
  private readonly folders: [string, ...string[]];
  /** Definitions in `.hermes/agents`, and in the Hermes home. */
  private ownSubagents: Record<'project' | 'user', SubagentFile[]> = { project: [], user: [] };
  private skillSearch: Promise<void> | undefined;
  private readonly answers: ReturnType<typeof trustFile>;
  private storing: Promise<unknown> | undefined;
  private loadedText = '';

  constructor(
    workspace: string,
    private readonly home: Home,
    warn: (message: string) => void,
  ) {
    this.folders = foldersFromGitRoot(workspace);
    [this.root] = this.folders;
    this.mainCheckout = mainCheckoutOf(this.root);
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
    // What is typed right after an answer goes by that answer.
    await this.storing;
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

  /** One line for each thing that would run code or loosen policy. */
  get offers(): string[] {
    const usersHooks = hooksIn(this.claude, 'user').filter(
      (hook) => hook.runsProjectCode && this.usersTrust === 'trusted',
    );
    const brought = [...this.ownFiles, ...this.broughtBy('project')].flatMap(({ offers }) => offers);
    return [...brought, ...usersHooks.map(({ offer }) => offer), ...this.imports];
  }

  /** All that the user is shown when they decide. */
  get allOffers(): string[] {
    return [...new Set([...this.offers, ...this.laterImports, ...this.optionalOffers()])];
  }

  /** Claude Code's settings, and whether what loosens in each counts. */
  get claudePermissions(): { file: ClaudePermissions; mayLoosen: boolean }[] {
    return this.claude.flatMap((folder) =>
      folder.permissions.map((file) => ({
        file,
        mayLoosen: file.offers.length > 0 && this.trustIn(folder) === 'trusted',
      })),
    );
  }

  /** The file that switches every bypass off. */
  get forbidsBypass(): string | undefined {
    return this.claude.flatMap(({ permissions }) => permissions).find((file) => file.forbidsBypass)?.path;
  }

  /** The skills that count and outrank the user's, and the folders of those that come last. */
  get skills(): { files: string[]; roots: string[] } {
    const hasUsers = this.claude.some(({ skillFiles }) => skillFiles.length > 0) && this.usersTrust === 'trusted';
    return {
      files: this.skillFiles.length > 0 && this.trust === 'trusted' ? this.skillFiles : [],
      roots: hasUsers ? [join(this.usersFolder, 'skills')] : [],
    };
  }

  /** The definitions that count. Of two with one name the first wins. */
  get subagents(): SubagentDefinition[] {
    const ofClaude = (owner: 'user' | 'project') =>
      this.claude.toReversed().flatMap(({ place, subagents }) => (place.owner === owner ? subagents : []));
    const [ofProject, ofUser] = [[...this.ownSubagents.project, ...ofClaude('project')], ofClaude('user')];
    const denied = this.claude.flatMap(({ permissions }) => permissions).flatMap((file) => file.deniedSubagents);
    return [
      ...(ofProject.length > 0 && this.trust === 'trusted' ? ofProject : []),
      ...this.ownSubagents.user,
      ...(ofUser.length > 0 && this.usersTrust === 'trusted' ? ofUser : []),
    ].flatMap(({ definition }) => (definition && !denied.includes(definition.name) ? definition : []));
  }

  get claudeHooks(): HookInForce[] {
    if (this.claude.every(({ hooks }) => hooks.length === 0)) return [];
    const { folders } = this.answers.read();
    const wasTrusted = (folders[this.root] ?? folders[this.mainCheckout])?.trusted === true;
    return hooksInForce(this.claude, { agreed: this.agreed, wasTrusted, acceptsOwn: this.usersTrust === 'trusted' });
  }

  /** The project's files that hooks run outside the sandbox, and that nothing may therefore change unasked. */
  get hookScripts(): string[] {
    return this.claudeHooks.flatMap(({ state, scripts }) => (state === 'agreed' ? scripts : []));
  }

  /** The offers that the user has said yes to. One that spells out all it runs holds even while another waits. */
  get agreed(): string[] {
    const answer = this.answers.read().folders[this.answersFor];
    return answer?.trusted ? answer.shown : [];
  }

  credentialTest(): (path: string) => boolean {
    return credentialTest(this.root, this.home.root);
  }

  /** For a file outside the project that its instructions import. */
  trustInOutside(real: string): Trust {
    const offer = offerToImport(real);
    this.laterImports.add(offer);
    return this.allows(offer) ? 'trusted' : this.trust === 'refused' ? 'refused' : 'unasked';
  }

  /** What the user's own Claude Code folder would add. */
  get usersOffers(): string[] {
    return this.broughtBy('user').flatMap(({ offers }) => offers);
  }

  /** That folder is the user's own, so one answer also holds for what they add to it later. */
  get usersTrust(): Trust {
    const answer = this.answers.read().claude_folders?.[this.usersFolder];
    return answer === undefined ? 'unasked' : answer ? 'trusted' : 'refused';
  }

  async rememberUsers(trusted: boolean): Promise<void> {
    await this.store((content) => {
      content.claude_folders = { ...content.claude_folders, [this.usersFolder]: trusted };
    });
  }

  trustIn({ place }: ClaudeFolder): Trust {
    return place.owner === 'user' ? this.usersTrust : this.trust;
  }

  get found(): Found[] {
    const under = (files: Brought[], trust: () => Trust) => {
      const answer = files.some(({ offers }) => offers.length > 0) ? trust() : 'trusted';
      return files.flatMap((file) => foundIn(file, answer));
    };
    return [
      ...under([...this.ownFiles, ...this.broughtBy('project')], () => this.trust),
      ...under(this.broughtBy('user'), () => this.usersTrust),
      ...under([...this.broughtBy('managed'), ...this.ownSubagents.user], () => 'trusted'),
    ];
  }

  /** The folder whose answer counts. A worktree shares the main checkout's while it brings the very same files. */
  get answersFor(): string {
    const { root, mainCheckout: main } = this;
    if (main === root || Object.hasOwn(this.answers.read().folders, root)) return root;
    const offering = [...this.ownSubagents.project, ...this.broughtBy('project')].flatMap(({ path, offers }) =>
      offers.length > 0 && isWithin(root, path) ? path : [],
    );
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
    return this.trust === 'trusted' && this.agreed.includes(offer);
  }

  async remember(trusted: boolean, shown: string[]): Promise<void> {
    const { answersFor } = this;
    await this.store(({ folders }) => {
      // A worktree may bring less than the main checkout, and one subfolder than another. The rest stays agreed.
      const earlier =
        (answersFor !== this.root || this.folders.length > 1) && folders[answersFor]?.trusted
          ? folders[answersFor].shown
          : [];
      folders[answersFor] = { trusted, shown: [...new Set([...earlier, ...shown])], answered_at: Date.now() };
    });
  }

  private store(change: Parameters<Project['answers']['update']>[0]): Promise<unknown> {
    const stored = this.answers.update(change);
    this.storing = Promise.allSettled([this.storing, stored]);
    return stored;
  }

  private get ownFiles(): Brought[] {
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

  private broughtBy(owner: ClaudePlace['owner']) {
    return this.claude.flatMap((folder) => (folder.place.owner === owner ? folder.brought : []));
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
