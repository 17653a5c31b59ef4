import { homedir } from 'node:os';
import { isWithin } from '../../../base/paths.js';
import { realFolder } from '../../../base/real-folder.js';
import { timeLimit } from '../../../base/waiting.js';
import type { Config } from '../../../config/config.js';
import type { Mode, SessionInfo } from '../../../protocol/shapes.js';
import { mainCheckoutOf } from '../../project/checkout.js';
import { Project } from '../../project/project.js';
import type { Action } from '../../policy/action.js';
import type { Situation, Verdict } from '../../policy/situation.js';
import { isProse } from '../../policy/protected-paths.js';
import { type Effect, outlastsBypass, type Rule } from '../../policy/rules.js';
import { grantsFile } from '../../store/grants.js';
import { environmentForCommands } from '../../../config/providers/credentials.js';
import { instructionsOf } from '../../workspace/instruction-files.js';
import { parentsOf } from '../../workspace/sandbox/places.js';
import { NO_RULES, Surveyor } from '../../workspace/sandbox/survey.js';
import { type Carried, withChanges } from '../../workspace/variables.js';
import { claudeRules, gatherRules, type Grant, usersRules } from './gather-rules.js';
import { realFiles } from '../../workspace/local/real-files.js';
import { localWorkspace } from '../../workspace/local/workspace.js';
import type { Workspace } from '../../workspace/workspace.js';

const YOLO_VARIABLE = 'HERMES_YOLO_MODE';
const SEARCH_PATIENCE_MS = 10_000;

type BypassSource = NonNullable<SessionInfo['bypass_source']>;

const BYPASS_NAMES: Record<BypassSource, string> = {
  flag: '--yolo',
  command: '/yolo',
  setting: 'config.yaml',
  shell: YOLO_VARIABLE,
  env_file: `${YOLO_VARIABLE} in .env`,
};

/** What the user chose for one session, over and above the settings. */
export interface Choices {
  mode: Mode | null;
  /** A bypass that the settings or the environment would give is switched off. */
  refuses_bypass: boolean;
}

/** Gathers what policy needs to judge a call in one workspace: the mode, any bypass, and rules from every source. */
export class Permissions {
  readonly project: Project;
  choices: Choices = { mode: null, refuses_bypass: false };
  /** The user has chosen a mode since a run gave one. */
  hasChosenMode = false;
  /** `--yolo` or `/yolo`. It is never stored, so a resumed session asks again. */
  ownBypass: 'flag' | 'command' | undefined;
  /** Variables that loaded skills need, which commands get although they come from .env. */
  readonly skillVariables = new Set<string>();
  /** The hidden files that the user has shown to this session's sandbox. */
  readonly unhidden = new Set<string>();
  /** `--add-dir` and `/add-dir`, which are never stored. */
  readonly addedFolders = new Set<string>();
  /** Where this session's long output is kept. */
  outputFolder: string | undefined;
  /** What its sandbox has for /tmp. */
  temp: { folder: string | undefined; shown: ReadonlySet<string> } | undefined;
  /** `--accept-hooks`, which is never stored either. */
  acceptsHooks = false;
  /** `--ignore-rules`, nor this: context files, SOUL.md and memory stay out of requests. */
  ignoresRules = false;
  /** `--safe-mode`, nor this: what the user or a project has added is off, except for what tightens policy. */
  isSafeMode = false;
  /** `--checkpoints`, nor this. */
  wantsCheckpoints = false;
  private surveyor: Surveyor | undefined;
  private sessionGrants: string[] = [];
  /** A repository's worktrees keep their grants under its main checkout. */
  private readonly grantsFolder: string;
  private readonly savedGrants: ReturnType<typeof grantsFile>;

  constructor(
    private readonly config: Config,
    /** The session's folder on this machine. */
    readonly launchFolder: string,
    private readonly warn: (message: string) => void,
    readonly workspace: Workspace = localWorkspace(launchFolder, config, warn),
  ) {
    this.project = new Project(launchFolder, config.home, warn);
    this.grantsFolder = mainCheckoutOf(launchFolder);
    this.savedGrants = grantsFile(config.home, warn);
  }

  get mode(): Mode {
    const usual = this.config.overrides.mode ?? this.config.settings['approvals.mode'];
    return this.chosenMode ?? (usual === 'off' ? 'manual' : usual);
  }

  /** `--approvals` outranks what was chosen before it. */
  get chosenMode(): Mode | null {
    return this.config.overrides.mode && !this.hasChosenMode ? null : this.choices.mode;
  }

  choose(changes: Partial<Choices>): void {
    const { overrides } = this.config;
    this.choices = { ...this.choices, ...changes };
    if (changes.mode === undefined) return;
    this.hasChosenMode = true;
    // Otherwise it could never be left.
    if (changes.mode !== 'plan' && overrides.mode === 'plan') overrides.forget('approvals.mode');
  }

  get takesCheckpoints(): boolean {
    return this.wantsCheckpoints || this.config.settings['checkpoints.enabled'];
  }

  /** What switched asking off. */
  get bypassSource(): BypassSource | undefined {
    const { settings, env, fileEnv, overrides } = this.config;
    if (this.ownBypass || this.choices.refuses_bypass) return this.ownBypass;
    if (overrides.mode) return overrides.mode === 'off' ? 'flag' : undefined;
    if (settings['approvals.mode'] === 'off') return 'setting';
    if (!/^(1|true|yes|on)$/i.test(env[YOLO_VARIABLE] ?? '')) return undefined;
    return fileEnv[YOLO_VARIABLE] ? 'env_file' : 'shell';
  }

  /** The same, in words for the user. */
  get bypass(): string | null {
    const { bypassSource } = this;
    return bypassSource ? BYPASS_NAMES[bypassSource] : null;
  }

  get grants(): Grant[] {
    const saved = this.savedGrants.read().grants.filter(({ project }) => this.sharesGrantsWith(project));
    return [
      ...[...new Set(saved.map(({ rule }) => rule))].map((rule): Grant => ({ scope: 'always', rule })),
      ...this.sessionGrants.map((rule): Grant => ({ scope: 'session', rule })),
    ];
  }

  /** From every source but the grants. */
  get writtenRules(): Rule[] {
    return gatherRules(this.config, this.project, [], this.ruledFolders);
  }

  /** What counts as part of the workspace, by the user's word or that of trusted settings. */
  get foldersInReach(): string[] {
    const ofClaude = this.project.claudePermissions.flatMap(({ file, mayLoosen }) => (mayLoosen ? file.folders : []));
    return [...new Set([...this.addedFolders, ...ofClaude])];
  }

  /** Whether Claude Code would start here in plan mode. A mode that waits for trust lifts none. */
  get startsInPlan(): boolean {
    const counts = ({ file, mayLoosen }: Project['claudePermissions'][number]) =>
      file.plans || (file.plans === false && mayLoosen);
    if (this.config.overrides.mode) return false;
    return !this.bypassSource && this.project.claudePermissions.findLast(counts)?.file.plans === true;
  }

  addFolder(named: string, from: string): string {
    const folder = realFolder(named, from);
    this.addedFolders.add(folder);
    return folder;
  }

  async grant(scope: Grant['scope'], rules: string[]): Promise<void> {
    if (scope === 'session') {
      this.sessionGrants = [...new Set([...this.sessionGrants, ...rules])];
      return;
    }
    await this.savedGrants.update(({ grants }) => {
      const fresh = rules.filter(
        (rule) => !grants.some((grant) => grant.project === this.grantsFolder && grant.rule === rule),
      );
      grants.push(...fresh.map((rule) => ({ project: this.grantsFolder, rule, created_at: Date.now() })));
    });
  }

  async revoke({ scope, rule }: Grant): Promise<void> {
    if (scope === 'session') {
      this.sessionGrants = this.sessionGrants.filter((granted) => granted !== rule);
      return;
    }
    await this.savedGrants.update((content) => {
      content.grants = content.grants.filter((grant) => !this.sharesGrantsWith(grant.project) || grant.rule !== rule);
    });
  }

  /** What commands get before anything carries over: the user's own, without the keys of model providers. */
  async environment(): Promise<NodeJS.ProcessEnv> {
    return environmentForCommands(this.config, this.skillVariables, await this.usersEnvironment());
  }

  /** One that was saved under a worktree's own path holds there alone, as it did when it was given. */
  private sharesGrantsWith(folder: string): boolean {
    return folder === this.grantsFolder || folder === this.launchFolder;
  }

  private async usersEnvironment(): Promise<NodeJS.ProcessEnv> {
    return (await import('../../workspace/start-up.js')).usersEnvironment(this.config, this.warn);
  }

  /** `trying` are rules that count for this verdict alone. */
  async judge(
    tool: string,
    action: Action,
    mode = this.mode,
    carried?: Carried,
    trying: Rule[] = [],
  ): Promise<Verdict> {
    const [{ decide }, situation] = await Promise.all([import('../../policy/decide.js'), this.situation(mode)]);
    situation.rules = [...situation.rules, ...trying];
    if (action.kind === 'command') {
      situation.env = withChanges(await this.usersEnvironment(), carried?.trusted ?? {});
      situation.confined = carried?.confined;
    }
    let verdict = decide({ tool, action }, situation);
    if (!verdict.readOnly && !verdict.isBypassed && (action.kind === 'write' || action.kind === 'command')) {
      const paths = action.kind === 'write' ? action.paths : [action.cwd];
      situation.gitCode = await this.gitCodeAround(paths);
      situation.imported = await this.importedAround(action, paths, verdict);
      if (situation.gitCode.length + situation.imported.length > 0) verdict = decide({ tool, action }, situation);
    }
    if (verdict.git?.maySign) {
      situation.signsCommits = await (await import('./signing.js')).signsCommits(this.launchFolder);
      if (situation.signsCommits) verdict = decide({ tool, action }, situation);
    }
    if (!verdict.unlisted) return verdict;
    const listed = await (await import('./listings.js')).listFiles(verdict.unlisted, this.config.shellEnv);
    return decide({ tool, action }, { ...situation, listed });
  }

  /** Whether one of these rules speaks of an action, or may, since some of its words cannot be known. */
  async mayConcern(rules: Rule[], action: Action): Promise<boolean> {
    return (await import('../../policy/decide.js')).mayConcern(action, this.situationUnder(rules));
  }

  /** Finds the rule of these kinds, if any, against reading a path. Missing where no rule is against reading. */
  async readGuard(...effects: Effect[]) {
    // While the project's rules cannot be read no call runs, but the conversation goes on.
    const situation = await this.situation('manual').catch(() =>
      this.situationUnder([...usersRules(this.config), ...claudeRules(this.project, this.ruledFolders)]),
    );
    const rules = situation.rules.filter(
      (rule) => rule.kind === 'read' && effects.includes(rule.effect) && (!situation.bypass || outlastsBypass(rule)),
    );
    if (rules.length === 0) return undefined;
    return (await import('../../policy/reading.js')).readGuard({ ...situation, rules }, effects);
  }

  async hasSandbox(): Promise<boolean> {
    return !this.workspace.far && (await import('../../workspace/sandbox.js')).sandboxAvailable();
  }

  /** Whether commands that run unasked are confined. */
  async isSandboxing(): Promise<boolean> {
    if (this.mode === 'manual' || (this.bypassSource && this.mode !== 'plan')) return false;
    return this.hasSandbox();
  }

  async readRules() {
    return (await import('../../policy/reading.js')).readRules(await this.situation('manual'));
  }

  private async gitCodeAround(paths: string[]): Promise<string[]> {
    const { findGitCode, topsAround } = await import('../../workspace/sandbox/git/code.js');
    const tops = [this.launchFolder, ...this.foldersInReach, ...paths].flatMap(topsAround);
    return findGitCode(tops, homedir(), timeLimit(SEARCH_PATIENCE_MS));
  }

  /** What instructions import. Any folder's may name a document, so an edit of one that would go unasked looks at all. */
  private async importedAround(action: Action, paths: string[], { decision }: Verdict): Promise<string[]> {
    const near = [this.launchFolder, ...paths].flatMap((path) => [path, ...parentsOf(path)]);
    const imported = instructionsOf([...near.filter((folder) => isWithin(this.project.root, folder)), homedir()]);
    if (action.kind !== 'write' || decision !== 'allow' || !paths.some(isProse)) return imported;
    const places = { workspace: this.launchFolder, userHome: homedir(), hermesHome: this.config.home.root };
    this.surveyor ??= new Surveyor(places, NO_RULES);
    return this.surveyor.survey(timeLimit(SEARCH_PATIENCE_MS)).then(
      (survey) => [...imported, ...survey.imported],
      () => paths,
    );
  }

  private get ruledFolders(): string[] {
    return [...new Set([this.project.root, this.launchFolder, ...this.foldersInReach])];
  }

  private async situation(mode: Mode): Promise<Situation> {
    await this.project.refresh();
    const sandboxAvailable = mode !== 'manual' && (await this.hasSandbox());
    return {
      ...this.situationUnder(gatherRules(this.config, this.project, this.grants, this.ruledFolders)),
      mode,
      sandboxAvailable,
      hookScripts: this.project.hookScripts,
    };
  }

  private situationUnder(rules: Rule[]): Situation {
    const { home, shellEnv } = this.config;
    return {
      mode: 'manual',
      bypass: this.bypassSource !== undefined,
      workspace: this.launchFolder,
      addedFolders: this.foldersInReach,
      userHome: homedir(),
      hermesHome: home.root,
      env: shellEnv,
      sandboxAvailable: false,
      unhidden: this.unhidden,
      outputFolder: this.outputFolder,
      tempFolder: this.temp?.folder,
      shownInTmp: this.temp?.shown,
      rules,
      files: realFiles,
    };
  }
}
