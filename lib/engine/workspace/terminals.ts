import { mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { waitAtMost } from '../../base/waiting.js';
import type { NoticeItem, ProcessInfo } from '../../protocol/shapes.js';
import { clipEnd, tail, withWholeStart } from '../../base/clip.js';
import { oneLine } from '../../base/sanitize.js';
import type { OutputBuffer } from './output.js';
import { SavedOutputs } from './saved-output.js';
import type { Carried } from './variables.js';
import { describeKept } from '../../protocol/kept.js';
import { BackgroundProcess } from './background.js';
import type { Action } from '../policy/action.js';
import type { Verdict } from '../policy/situation.js';
import type { SandboxNetwork } from './sandbox/network/network.js';
import type { Caller } from './sandbox/network/pass.js';
import { SpareTerminals } from './spare-terminal.js';
import { SharedTemp } from './shared-temp.js';
import { HiddenFiles } from './hidden-files.js';
import type { GitCall } from '../policy/situation.js';
import type { ReadRules } from '../policy/reading.js';
import type { Arrivals } from '../store/arrivals.js';
import { privateFolder, removeFolder } from '../process/private-folder.js';
import { type CommandHooks, type CommandSpec, RunningCommand } from './running-command.js';
import type { Workspace } from './workspace.js';
import { throttle } from '../../base/throttle.js';

const MOST_RUNNING = 16;
const MOST_FINISHED = 8;
const MOST_NEWS = 50;
const LONGEST_LABEL = 80;
const LAST_LINES = 20;
const LAST_CHARACTERS = 2000;
const UPDATE_INTERVAL_MS = 250;
const CLOSE_PATIENCE_MS = 1500;

/** What commands need of their session. */
export interface TerminalHost {
  workspace: Workspace;
  hermesHome: string;
  permissions: {
    unhidden: Set<string>;
    outputFolder: string | undefined;
    temp: { folder: string | undefined; shown: ReadonlySet<string> } | undefined;
    project: { arrivals: Arrivals; hookScripts?: string[] };
    readRules(): Promise<ReadRules>;
    isSandboxing(): Promise<boolean>;
    judge(tool: string, action: Action): Promise<Verdict>;
  };
  isAttended(): boolean;
  /** The list of processes has changed. */
  onChange(): void;
  notify(level: NoticeItem['level'], text: string): void;
  /** Takes secrets out. */
  filter(text: string): Promise<string>;
  /** News that the model is waiting for, which starts a turn if none runs. */
  report(text: string, display: string): void;
  /** Puts a background process on the list of running work. */
  listProcess(id: string, command: string, stop: () => void): { end(): void };
}

export interface CommandRequest {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  carried?: Carried;
  /** Outside the sandbox, it outlives the program. */
  keep?: boolean;
  sandboxed: boolean;
  readOnlyPaths?: readonly string[];
  gitCalls?: GitCall[] | undefined;
  /** What it may write there, besides the workspace. */
  writablePaths?: readonly string[];
  /** Without it, only what a rule allows is reached from the sandbox. */
  permit?: Caller['permit'];
  /** Takes word of what the sandbox has blocked. If it returns false, that is news for the model. */
  onBlocked?: (text: string) => boolean;
  unasked: boolean;
  /** Variables that the sandbox lets in although they look secret. */
  passthrough: readonly string[];
  /** Hidden files that the user has just agreed to show to the sandbox. */
  unhide?: string[];
  signal: AbortSignal;
}

/** The commands of one session, and what they share: a temporary folder, and the passwords to keep out of sight. */
export class Terminals {
  /** Whatever takes keys now, by the id of its call or process. */
  readonly keyboards = new Map<string, (keys: string) => void>();
  /** Oldest first. */
  background: BackgroundProcess[] = [];
  readonly hidden: HiddenFiles;
  readonly spare = new SpareTerminals();
  private readonly saved = new SavedOutputs(() => this.ensureFolder());
  readonly temp = new SharedTemp({
    ensureFolder: () => this.ensureTempFolder(),
    isSandboxing: () => this.isSandboxing(),
  });
  /** Missing until the sandbox is first used. */
  network: SandboxNetwork | undefined;
  /** How many reports have been made. */
  reports = 0;
  private reporting: Promise<unknown> = Promise.resolve();
  readonly passwords = new Set<string>();
  private readonly unfinished = new Set<Promise<unknown>>();
  private readonly updates = throttle(() => this.isClosed || this.host.onChange(), UPDATE_INTERVAL_MS);
  private news: string[] = [];
  private sessionFolder: string | undefined;
  private isClosed = false;

  constructor(private readonly host: TerminalHost) {
    this.hidden = new HiddenFiles(host.workspace, host.hermesHome);
    host.permissions.temp = this.temp;
  }

  get isAttended(): boolean {
    return this.host.isAttended();
  }

  get processes(): ProcessInfo[] {
    return this.background.map(({ info }) => info);
  }

  isSandboxing(): Promise<boolean> {
    return this.host.permissions.isSandboxing();
  }

  async openNetwork(): Promise<SandboxNetwork> {
    const { SandboxNetwork } = await import('./sandbox/network/network.js');
    if (this.isClosed) throw new Error('Nothing ran: the session has closed.');
    return (this.network ??= new SandboxNetwork((action) => this.host.permissions.judge('terminal', action)));
  }

  /** `text` must have passed the filter for secrets. Resolves with a path by which calls can read it. */
  async saveOutput(text: string): Promise<string> {
    return this.host.workspace.far?.saveOutput(text) ?? this.saved.save(text);
  }

  /** False if nothing by that id takes keys. */
  type(id: string, keys: string): boolean {
    const keyboard = this.keyboards.get(id);
    keyboard?.(keys);
    return keyboard !== undefined;
  }

  async start(request: CommandRequest, hooks: CommandHooks & { hasInput: boolean }): Promise<RunningCommand> {
    const sandbox = request.sandboxed ? await this.sandboxFor(request) : undefined;
    const { passwords, sessionFolder, spare } = this;
    const { arrivals } = this.host.permissions.project;
    const spec = { ...request, ...hooks, sandbox, arrivals, passwords, sessionFolder, spare };
    const command = new RunningCommand(
      spec,
      await this.host.workspace.openCommand(spec, request.signal),
      request.signal,
    );
    if (command.hidden) this.hidden.paths = command.hidden;
    for (const entry of command.shownInTmp) this.temp.shown.add(entry);
    const finishing = command.exited.then(({ warnings }) => {
      this.unfinished.delete(finishing);
      if (warnings.length > 0 && !this.isClosed) this.host.notify('warning', warnings.slice(0, MOST_NEWS).join('\n'));
    });
    this.unfinished.add(finishing);
    return command;
  }

  async startInBackground(request: CommandRequest, patterns: string[]): Promise<BackgroundProcess> {
    if (this.isFull) {
      throw new Error(`Nothing ran: ${MOST_RUNNING} background processes are running. Kill one with process_manage.`);
    }
    const started = this.create(request, patterns);
    const command = await this.start(request, { ...started.hooks, hasInput: true });
    request.signal.throwIfAborted();
    this.list(started, command);
    return started;
  }

  /** Makes a background process of a foreground command, or of what it left running. Undefined if there is no room. */
  adopt(request: CommandRequest, command: RunningCommand, output: OutputBuffer, isLeftover: boolean) {
    if (this.isFull || request.signal.aborted) return undefined;
    const adopted = this.create(request, []);
    adopted.isLeftover = isLeftover;
    adopted.continueFrom(output);
    command.handOver(adopted.hooks);
    this.list(adopted, command);
    return adopted;
  }

  /** Resolves once all news so far has been handed on. */
  async settled(): Promise<void> {
    await this.reporting;
  }

  /** For the session's close, before its work is stopped. */
  leaveKept(): void {
    for (const each of this.background) {
      const kept = each.info.kept;
      if (!kept) continue;
      each.leave();
      this.host.notify('info', describeKept(each.command, kept));
    }
  }

  /** What has happened since the model last heard. */
  takeNews(): string[] {
    return this.news.splice(0);
  }

  async close(): Promise<void> {
    for (const each of this.background) each.finish();
    this.updates.finish();
    await waitAtMost(CLOSE_PATIENCE_MS, Promise.all(this.unfinished));
    this.isClosed = true;
    this.spare.release();
    this.network?.close();
    if (this.sessionFolder) removeFolder(this.sessionFolder);
  }

  private ensureFolder(): string {
    this.sessionFolder ??= privateFolder();
    this.host.permissions.outputFolder = join(this.sessionFolder, 'output');
    return this.sessionFolder;
  }

  private ensureTempFolder(): string {
    const folder = join(this.ensureFolder(), 'tmp');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return (this.temp.folder = folder);
  }

  private get isFull(): boolean {
    return this.background.filter(({ isRunning }) => isRunning).length >= MOST_RUNNING;
  }

  private create({ command, sandboxed }: CommandRequest, patterns: string[]): BackgroundProcess {
    const created: BackgroundProcess = new BackgroundProcess(command, sandboxed, patterns, {
      onChange: () => this.updates.request(),
      onMatch: (text) => this.announce(created, text, `${created.id} printed what was waited for`),
    });
    return created;
  }

  private list(started: BackgroundProcess, command: RunningCommand): void {
    started.attach(
      command,
      this.host.listProcess(started.id, started.command, () => this.stop(started)),
    );
    command.kept?.spare();
    const forgotten = this.background.filter(({ isRunning }) => !isRunning).slice(0, -MOST_FINISHED);
    this.background = [...this.background.filter((other) => !forgotten.includes(other)), started];
    this.keyboards.set(started.id, (keys) => started.type(keys));
    this.updates.finish();
    this.updates.request();
    void command.exited.then(({ exitCode }) => {
      this.keyboards.delete(started.id);
      const isWatched = started.watchers > 0;
      if (!started.finish(exitCode)) return;
      const news = `Background process ${started.status}.`;
      if (!isWatched) this.announce(started, news, news, started.text);
      this.host.notify(exitCode === 0 ? 'info' : 'warning', news);
    });
  }

  /** `output` is filtered whole, since a secret may be known only by what precedes its last lines. */
  private announce({ isAwaited }: BackgroundProcess, news: string, display: string, output = ''): void {
    const send = async () => {
      const lines = withWholeStart(tail(await this.host.filter(output), LAST_CHARACTERS)).split('\n');
      const text =
        (await this.host.filter(news)) + (output && ` Its last lines:\n${lines.slice(-LAST_LINES).join('\n')}\n`);
      if (!isAwaited) return this.tellModel(text);
      this.reports++;
      this.host.report(`[${text}]`, await this.host.filter(display));
    };
    this.reporting = this.reporting.then(send).catch(() => this.tellModel(news));
  }

  private stop(process: BackgroundProcess): void {
    if (process.finish()) this.tellModel(`Background process ${process.status} by the user.`);
    this.updates.finish();
  }

  private tellModel(text: string): void {
    this.news = [...this.news, text].slice(-MOST_NEWS);
  }

  private async sandboxFor(request: CommandRequest): Promise<CommandSpec['sandbox']> {
    const { command, env, passthrough, readOnlyPaths, writablePaths, unhide = [] } = request;
    for (const path of unhide) this.host.permissions.unhidden.add(path);
    const rules = await this.host.permissions.readRules();
    // From here on all scripts are kept in it, where no sandboxed process can change them.
    const sessionFolder = this.ensureFolder();
    const tempFolder = this.ensureTempFolder();
    const workspace = this.host.workspace.folder;
    // Only what exists can be hidden.
    mkdirSync(this.host.hermesHome, { recursive: true, mode: 0o700 });
    const hermesHome = realpathSync(this.host.hermesHome);
    const network = await this.openNetwork();
    const byRule = async (action: Action) =>
      (await network.judge(action)).decision === 'allow' ? undefined : 'no rule allows it';
    const onBlocked = (text: string) => {
      if (!request.onBlocked?.(text)) this.tellModel(`${text} (for ${clipEnd(oneLine(command), LONGEST_LABEL)})`);
    };
    return {
      command,
      isAttended: this.isAttended,
      network,
      caller: { permit: request.permit ?? byRule, onBlocked },
      workspace,
      userHome: resolved(env.HOME || homedir()),
      hermesHome,
      sessionFolder,
      tempFolder,
      outputFolder: this.saved.ensureFolder(),
      passthrough,
      rules,
      arrivals: this.host.permissions.project.arrivals,
      hookScripts: this.host.permissions.project.hookScripts,
      readOnlyPaths,
      writablePaths,
    };
  }
}

function resolved(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
