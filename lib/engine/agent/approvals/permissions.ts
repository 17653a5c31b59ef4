import { homedir } from 'node:os';
import { UsageError } from '../../../base/errors.js';
import { isWithin } from '../../../base/paths.js';
import { realFolder } from '../../../base/real-folder.js';
import { timeLimit } from '../../../base/waiting.js';
import type { Config } from '../../../config/config.js';
import type { Mode, SessionInfo } from '../../../protocol/shapes.js';
import { Project } from '../../project/project.js';
import type { Action } from '../../policy/action.js';
import type { Situation, Verdict } from '../../policy/situation.js';
import { isProse } from '../../policy/protected-paths.js';
import { type Effect, outlastsBypass, type Rule } from '../../policy/rules.js';
import { instructionsOf } from '../../workspace/instruction-files.js';
import { parentsOf } from '../../workspace/sandbox/places.js';
import { NO_RULES, Surveyor } from '../../workspace/sandbox/survey.js';
import { type Carried, withChanges } from '../../workspace/variables.js';
import type { FarPolicy } from './far-policy.js';
import { claudeRules, gatherRules, rulesElsewhere, usersRules } from './gather-rules.js';
import { Grants } from './grants.js';
import { realFiles } from '../../workspace/local/real-files.js';
import { localWorkspace } from '../../workspace/local/workspace.js';
import type { Workspace } from '../../workspace/workspace.js';

const YOLO_VARIABLE = 'HERMES_YOLO_MODE';
const SEARCH_PATIENCE_MS = 10_000;
/** Every other tool acts on this machine, wherever the workspace is. */
const WORKSPACE_TOOLS = /^(terminal|process_manage|read_file|write_file|patch|search_files|show_secret)$/;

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
  readonly grants: Grants;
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
  /** The session's folder on this machine, which is its workspace unless that is on the far side. */
  readonly local: Workspace;
  private farPolicy: Promise<FarPolicy> | undefined;

  constructor(
    private readonly config: Config,
    /** The session's folder on this machine. */
    readonly launchFolder: string,
    warn: (message: string) => void,
    readonly workspace: Workspace = localWorkspace(launchFolder, config, warn),
  ) {
    this.project = new Project(launchFolder, config.home, warn);
    const { far } = workspace;
    this.local = far ? localWorkspace(launchFolder, config, warn) : workspace;
    this.grants = new Grants(config.home, launchFolder, far?.id, warn);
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
    return this.project.forbidsBypass ? undefined : this.wantedBypass;
  }

  /** Why asking stays on, although it was switched off. */
  get refusedBypass(): string | undefined {
    const [wanted, file] = [this.wantedBypass, this.project.forbidsBypass];
    return (
      wanted && file && `Asking stays on despite ${BYPASS_NAMES[wanted]}: ${file} sets disableBypassPermissionsMode.`
    );
  }

  private get wantedBypass(): BypassSource | undefined {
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

  /** Where a tool acts, if the session works on a far side. */
  placeOf(tool: string): { place?: string; cwd?: string } {
    const { far } = this.workspace;
    if (!far) return {};
    return WORKSPACE_TOOLS.test(tool) ? { place: far.name } : { cwd: this.launchFolder };
  }

  addFolder(named: string, from: string): string {
    const { far } = this.workspace;
    if (far)
      throw new UsageError(`No folder can be added in ${far.name}. Allow it with a rule, such as read(/srv/**).`);
    const folder = realFolder(named, from);
    this.addedFolders.add(folder);
    return folder;
  }

  /** What a command on this machine gets: the user's own, without the keys of model providers. */
  environment(): Promise<NodeJS.ProcessEnv> {
    return this.local.environment(this.skillVariables);
  }

  /** `trying` are rules that count for this verdict alone. */
  async judge(
    tool: string,
    action: Action,
    mode = this.mode,
    carried?: Carried,
    trying: Rule[] = [],
    isInWorkspace = WORKSPACE_TOOLS.test(tool),
  ): Promise<Verdict> {
    const far = isInWorkspace ? await this.farSide() : undefined;
    const [{ decide }, here] = await Promise.all([
      import('../../policy/decide.js'),
      this.situation(mode),
      far?.refresh(),
    ]);
    const workspace = far ? this.workspace : this.local;
    const situation = await this.situationFor(here, far);
    const judged = () => workspace.look((files) => decide({ tool, action }, { ...situation, files }));
    situation.rules = [...situation.rules, ...trying];
    if (action.kind === 'command') {
      situation.env = withChanges(await workspace.usersEnvironment(), carried?.trusted ?? {});
      situation.confined = carried?.confined;
    }
    let verdict = await judged();
    if (!verdict.readOnly && !verdict.isBypassed && (action.kind === 'write' || action.kind === 'command')) {
      const paths = action.kind === 'write' ? action.paths : [action.cwd];
      const limit = timeLimit(SEARCH_PATIENCE_MS);
      situation.gitCode = await (far?.gitCodeAround(paths, situation, limit) ?? this.gitCodeAround(paths, limit));
      const imported = await this.importedAround(action, far?.here(paths) ?? paths, verdict);
      situation.imported = far?.there(imported) ?? imported;
      if (situation.gitCode.length + situation.imported.length > 0) verdict = await judged();
    }
    if (verdict.git?.maySign) {
      situation.signsCommits = await (await import('./signing.js')).signsCommits(this.launchFolder);
      if (situation.signsCommits) verdict = await judged();
    }
    if (!verdict.unlisted) return verdict;
    const env = far ? await workspace.usersEnvironment() : this.config.shellEnv;
    situation.listed = await (await import('./listings.js')).listFiles(verdict.unlisted, env, workspace);
    return judged();
  }

  /** Whether one of these rules speaks of an action, or may, since some of its words cannot be known. */
  async mayConcern(rules: Rule[], action: Action): Promise<boolean> {
    const [{ mayConcern }, far] = await Promise.all([import('../../policy/decide.js'), this.farSide()]);
    const here = this.situationUnder(rules);
    const situation = far?.situation(here, rules) ?? here;
    return this.workspace.look((files) => mayConcern(action, { ...situation, files }));
  }

  /** Finds the rule of these kinds, if any, against reading a path. Missing where no rule is against reading. */
  async readGuard(...effects: Effect[]) {
    // While the project's rules cannot be read no call runs, but the conversation goes on.
    const situation = await this.situation('manual').catch(() =>
      this.situationUnder([...usersRules(this.config), ...claudeRules(this.project, this.ruledFolders)]),
    );
    const holds = (rule: Rule) =>
      rule.kind === 'read' && effects.includes(rule.effect) && (!situation.bypass || outlastsBypass(rule));
    const far = await this.farSide();
    const there = await this.situationFor(situation, far);
    if (!there.rules.some(holds)) return undefined;
    const { readGuard } = await import('../../policy/reading.js');
    const guard = readGuard({ ...situation, rules: situation.rules.filter(holds) }, effects);
    const farGuard = await far?.readGuard({ ...there, rules: there.rules.filter(holds) }, effects);
    // A path in a result may be of either side.
    return farGuard ? (path: string) => farGuard(path) ?? guard(path) : guard;
  }

  /** So that they also guard what a turn reads before its first call. */
  async readFarRules(): Promise<void> {
    // While they cannot be read no call runs, but the conversation goes on.
    await (await this.farSide())?.refresh().catch(() => {});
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

  private async gitCodeAround(paths: string[], limit: AbortSignal): Promise<string[]> {
    const { findGitCode, topsAround } = await import('../../workspace/sandbox/git/code.js');
    const tops = [this.launchFolder, ...this.foldersInReach, ...paths].flatMap(topsAround);
    return findGitCode(tops, homedir(), limit);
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

  private farSide(): Promise<FarPolicy> | undefined {
    const { workspace, launchFolder } = this;
    const { far } = workspace;
    return (
      far &&
      (this.farPolicy ??= import('./far-policy.js').then(
        ({ FarPolicy }) => new FarPolicy(workspace, far, launchFolder),
      ))
    );
  }

  /** Without `far` it is for this machine, where a far project's rules hold too. */
  private async situationFor(here: Situation, far: FarPolicy | undefined): Promise<Situation> {
    if (!far) return { ...here, rules: [...here.rules, ...((await this.farSide())?.rules ?? [])] };
    const gather = far.isOwnProject ? gatherRules : rulesElsewhere;
    return far.situation(here, [...gather(this.config, this.project, this.grants.all, far.ruledFolders), ...far.rules]);
  }

  private async situation(mode: Mode): Promise<Situation> {
    await this.project.refresh();
    const sandboxAvailable = mode !== 'manual' && (await this.hasSandbox());
    return {
      ...this.situationUnder(gatherRules(this.config, this.project, this.grants.all, this.ruledFolders)),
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
      writeRoots: this.config.env.HERMES_WRITE_SAFE_ROOT?.split(':').filter(Boolean),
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
