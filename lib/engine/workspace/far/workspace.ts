// A workspace on the far side of any way in.
import { resolve } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { expandTilde } from '../../../base/paths.js';
import { abortable } from '../../../base/waiting.js';
import type { Config } from '../../../config/config.js';
import { worktreeHolding } from '../../../protocol/conventions.js';
import type { Files } from '../../policy/situation.js';
import { type Git, gitAt, type GitPlace } from '../../process/git.js';
import type { runPiped } from '../../process/piped.js';
import type { FarDisk } from '../../store/checkpoints/far-disk.js';
import type { OnRecord, RipgrepRequest } from '../ripgrep.js';
import type { CommandSpec } from '../running-command.js';
import { MOST_SAVED } from '../saved-output.js';
import type { FarSide, Workspace, WorkspaceParts } from '../workspace.js';
import { FarCommands } from './commands.js';
import { farDisk } from './disk.js';
import { asAssignments, passedThrough, readFarEnvironment } from './environment.js';
import { type Channel, FarFiles } from './files.js';
import { type Asking, Link } from './link.js';
import type { MountedProject } from './mounted-project.js';
import { farPathsOf } from './mounts.js';
import { searchFar } from './search.js';
import { type Reply } from './shell.js';
import type { Transport } from './transport.js';
import { words } from './words.js';

/** After an interrupt, a wait that has no signal of its own gets this long. */
const INTERRUPT_GRACE_MS = 1000;

interface Sitting {
  link: Link;
  env: NodeJS.ProcessEnv;
}

export class FarWorkspace implements Workspace, FarSide {
  readonly far = this;
  readonly files: FarFiles;
  folder = '~';
  home = '/';
  platform = 'linux';
  private readonly commands = new FarCommands();
  private readonly lifetime = new AbortController();
  private readonly channel: Channel = {
    ask: (request, asking) => this.ask(request, asking),
    parting: () => this.sitting?.link.parting ?? '',
  };
  private sitting: Sitting | undefined;
  private opening: { sitting: Promise<Sitting>; waiting: number; giveUp: AbortController } | undefined;
  private ownDisk: FarDisk | undefined;
  private project: MountedProject | undefined;
  private saved = 0;

  constructor(
    readonly transport: Transport,
    private readonly config: Config,
    private readonly parts: WorkspaceParts,
  ) {
    this.files = new FarFiles(this.channel);
  }

  get name(): string {
    return this.transport.name;
  }

  get id(): string {
    return this.transport.id;
  }

  get mounts() {
    return this.sitting ? this.transport.mounts : [];
  }

  get disk(): FarDisk {
    return (this.ownDisk ??= farDisk(this.transport, this.folder, this.files, this.channel));
  }

  get isLinked(): boolean {
    return this.sitting?.link.keeper.isAlive === true;
  }

  get outputFolder(): string | undefined {
    return this.sitting && `${this.sitting.link.facts.folder}/output`;
  }

  async open(signal?: AbortSignal): Promise<void> {
    await this.linked(signal);
  }

  look<Outcome>(think: (files: Files) => Outcome): Promise<Outcome> {
    return this.files.look(think);
  }

  async usersEnvironment(): Promise<NodeJS.ProcessEnv> {
    return {
      ...(this.sitting ?? (await this.linked())).env,
      ...passedThrough(this.config),
      ...this.transport.variables,
    };
  }

  environment(): Promise<NodeJS.ProcessEnv> {
    return this.usersEnvironment();
  }

  async openCommand(spec: CommandSpec, signal: AbortSignal) {
    const { link } = await this.linked(signal);
    const { launchFolder } = this.parts;
    const open = () => this.commands.open(link, spec, this.folder, signal);
    if (spec.unasked || farPathsOf(this.mounts, launchFolder).length === 0) return open();
    const { MountedProject } = await import('./mounted-project.js');
    const release = await (this.project ??= new MountedProject(launchFolder, spec.arrivals)).watch(this.mounts, signal);
    try {
      return { ...(await open()), confinement: { release, toHostPath: (path: string) => path } };
    } catch (error) {
      await release();
      throw error;
    }
  }

  search(request: RipgrepRequest, onRecord: OnRecord) {
    return searchFar({ files: this.files, channel: this.channel, home: this.home }, request, onRecord);
  }

  git(place: GitPlace, lifetime: AbortSignal): Git {
    return gitAt(place, lifetime, { program: 'git', run: this.run });
  }

  readonly run: typeof runPiped = async ({ argv, cwd, env }, onText, signal, { input, encoding = 'utf8' } = {}) => {
    const request = `run ${words([cwd, ...asAssignments(env), '--', ...argv])}${input ? ' <"$input"' : ''}`;
    try {
      const { output, status, errors } = await this.ask(request, { input: Buffer.from(input ?? '', encoding), signal });
      onText(output.toString(encoding));
      return { exitCode: status, stderr: errors };
    } catch (error) {
      if (signal.aborted) return { stderr: '' };
      throw error;
    }
  };

  async saveOutput(text: string): Promise<string> {
    if (!this.isLinked) throw new Error('the link was lost');
    const pathOf = (number: number) => `${this.outputFolder}/${number}.txt`;
    const number = ++this.saved;
    const request = `mkdir -p "$folder/output" && mv "$input" ${words([pathOf(number)])} && rm -f ${words([pathOf(number - MOST_SAVED)])}`;
    const { status, errors } = await this.ask(request, { input: Buffer.from(text) });
    if (status !== 0) throw new Error(errors);
    return pathOf(number);
  }

  listAll(folders: string[], signal?: AbortSignal) {
    return this.files.listAll(folders, signal);
  }

  readAll(paths: string[], largest: number, signal?: AbortSignal) {
    return this.files.readAll(paths, largest, signal);
  }

  changedAmong(paths: string[], name: string, signal?: AbortSignal) {
    return this.files.changedAmong(paths, name, signal);
  }

  async close(): Promise<void> {
    this.lifetime.abort(new Error('The session has closed.'));
    await this.opening?.sitting.catch(() => {});
    await this.sitting?.link.close();
    await this.transport.close();
  }

  private async ask(request: string, asking: Asking = {}): Promise<Reply> {
    const { link } = await this.linked(asking.signal);
    const asked = link.ask(request, asking);
    return asking.signal ? asked : abortable(asked, this.parts.interrupted(), INTERRUPT_GRACE_MS);
  }

  /** Connects, unless it is connected. An attempt that nobody waits for any more is given up. */
  private async linked(signal = this.parts.interrupted()): Promise<Sitting> {
    this.lifetime.signal.throwIfAborted();
    if (this.sitting && this.isLinked) return this.sitting;
    if (this.opening?.giveUp.signal.aborted)
      await abortable(
        this.opening.sitting.catch(() => {}),
        signal,
      );
    const opening = (this.opening ??= this.beginOpening());
    opening.waiting++;
    return abortable(opening.sitting, signal).finally(() => --opening.waiting === 0 && opening.giveUp.abort());
  }

  private beginOpening() {
    const giveUp = new AbortController();
    const sitting = this.connect(AbortSignal.any([this.lifetime.signal, giveUp.signal]));
    return { sitting: sitting.finally(() => (this.opening = undefined)), waiting: 0, giveUp };
  }

  private async connect(signal: AbortSignal): Promise<Sitting> {
    const { transport, parts } = this;
    const link = await Link.open(transport, signal);
    try {
      const { home, platform } = link.facts;
      if (worktreeHolding(parts.launchFolder) && farPathsOf(transport.mounts, parts.launchFolder).length === 0)
        throw new Error(
          `${parts.launchFolder} is a worktree on this machine, which ${this.name} does not have. Nothing ran.`,
        );
      this.commands.getReady(link);
      const wanted = resolve(home, expandTilde(transport.folder, home));
      const [env, entered] = await abortable(
        Promise.all([
          readFarEnvironment(link, this.config, parts.warn),
          link.keeper.ask(`(cd -P ${words([wanted])} && printf %s "$PWD")`),
        ]),
        signal,
      );
      // One that went during the session is for the tools to report.
      if (entered.status !== 0 && !this.sitting)
        throw new Error(`${this.name} has no folder ${wanted} that can be entered; see terminal.cwd.`);
      if (!this.sitting) this.folder = resolve('/', String(entered.output));
      [this.home, this.platform] = [home, platform];
      parts.onOpen();
      const tellOfLoss = () => this.lifetime.signal.aborted || parts.warn(messageOf(link.lost.reason));
      link.lost.addEventListener('abort', tellOfLoss);
      return (this.sitting = { link, env });
    } catch (error) {
      await link.close();
      throw error;
    }
  }
}
