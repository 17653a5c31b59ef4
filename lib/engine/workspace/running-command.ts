import { setTimeout as sleep } from 'node:timers/promises';
import type { GitCall } from '../policy/situation.js';
import type { OutputBuffer } from './output.js';
import { privateFolder, removeFolder } from '../process/private-folder.js';
import { type Follower, followersOf, listeningPorts, stillFollows } from './followers.js';
import { openPty, type Running } from './pty.js';
import type { Carried, Changes } from './variables.js';
import { readerEnvironment } from './reader-environment.js';
import type { Confinement, SandboxRequest } from './sandbox/confinement.js';
import type { SpareTerminal } from './spare-terminal.js';
import { SecretFilter } from './typed-secrets.js';
import { createShellScript, type ShellScript } from './shell.js';
import { checkWaiting, inputMode, type Waiting } from './input-wait.js';

const FIRST_CHECK_MS = 150;
const SLOWEST_CHECK_MS = 2000;
/** About half a minute. A silent server is then left alone, so that an idle engine does nothing. */
const BACKGROUND_CHECKS = 18;
/** What is merely slow to exit gets these pauses. So a server that fails at once says so in the command's result. */
const GRACE_MS = [1, 4, 15, 80, 200];
const LEFTOVER_CHECK_MS = 500;
const LAST_OUTPUT_MS = 50;

export type CommandHooks = Pick<CommandSpec, 'isBackground' | 'output' | 'onOutput' | 'onWaiting'>;

export interface CommandSpec {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  carried?: Carried;
  workspace: string;
  /** It may outlive the program. Not in the sandbox. */
  keep?: boolean;
  hasInput: boolean;
  isBackground: boolean;
  /** It runs as a known reader. */
  unasked: boolean;
  sandbox?: Omit<SandboxRequest, 'scriptFolder'>;
  gitCalls?: GitCall[] | undefined;
  /** Where its script is kept; by default, the system's temporary folder. */
  sessionFolder?: string;
  spare?: SpareTerminal;
  passwords: Set<string>;
  output: OutputBuffer;
  onOutput(): void;
  onWaiting(waiting: Waiting): void;
}

export interface CommandReturn {
  exitCode: number;
  /** Where it left off, if that is known. */
  cwd: string | undefined;
  /** What it did to its variables. */
  changes: Changes;
  /** The programs that it left running. */
  leftovers: string[];
}

export interface CommandExit extends CommandReturn {
  /** What the sandbox has to report. */
  warnings: string[];
}

/** Shell text on a terminal of its own, in the foreground or the background. */
export class RunningCommand {
  /** Settles once its shell has exited. Never rejects. */
  readonly returned: Promise<CommandReturn>;
  /** Settles once all that it started has ended and everything is cleared away. Never rejects. */
  readonly exited: Promise<CommandExit>;
  /** As `exited`, but as soon as nothing is known to run any more, which may be before its terminal has closed. */
  readonly checked: Promise<CommandExit>;
  /** What the sandbox keeps from it, if it is in one. */
  readonly hidden: string[] | undefined;
  readonly shownInTmp: string[];
  waiting: Waiting = 'no';
  private readonly secrets: SecretFilter;
  private nextCheck: NodeJS.Timeout | undefined;
  private isOver = false;

  /** Nothing runs if `signal` aborts first. After that, it has no effect. */
  static async start(spec: CommandSpec, signal: AbortSignal): Promise<RunningCommand> {
    const sharesTerminal = spec.unasked && !spec.sandbox && !spec.keep && !spec.isBackground;
    const spare = sharesTerminal ? spec.spare?.take(spec.sessionFolder) : undefined;
    const folder = spare?.folder ?? privateFolder(spec.sessionFolder);
    let confinement: Confinement | undefined;
    try {
      const script = createShellScript(spec, folder);
      let { launch } = script;
      if (spec.sandbox) {
        const { confine } = await import('./sandbox/confine.js');
        const request = { ...spec.sandbox, scriptFolder: folder };
        confinement = spec.gitCalls
          ? await (await import('./sandbox/git/broker.js')).confineWithGit(launch, request, spec.gitCalls, signal)
          : await confine(launch, request, signal);
        launch = confinement.launch;
      } else if (spec.unasked) {
        launch = { ...launch, env: readerEnvironment(launch.env, folder, spec.command, spec.workspace) };
      }
      const open = spec.keep && !spec.sandbox ? (await import('./kept.js')).openKept : openPty;
      const pty = spare?.terminal.again(launch) ?? (await open(launch, sharesTerminal));
      return new RunningCommand(spec, pty, signal, { script, folder, confinement, env: launch.env });
    } catch (error) {
      spare?.terminal.end();
      await confinement?.release();
      removeFolder(folder);
      throw error;
    }
  }

  private constructor(
    private spec: CommandSpec,
    private readonly pty: Running,
    signal: AbortSignal,
    {
      script,
      folder,
      confinement,
      env,
    }: { script: ShellScript; folder: string; confinement?: Confinement; env: NodeJS.ProcessEnv },
  ) {
    this.hidden = confinement?.hidden;
    this.shownInTmp = confinement?.shownInTmp ?? [];
    this.secrets = new SecretFilter(spec.passwords);
    this.checkWhenQuiet();
    let isHandedOn = false;
    let markIdle!: () => void;
    const idle = new Promise<void>((resolve) => (markIdle = resolve));
    this.returned = pty.returned.then(async (exitCode) => {
      const cwd = script.finalFolder();
      const changes = script.changes(env);
      const left = await this.findLeftovers();
      if (left.length === 0 && !this.isOver && process.platform === 'linux') markIdle();
      if (left.length > 0) this.endAfter(left);
      else isHandedOn = this.handOnOrEnd(folder);
      const leftovers = [...new Set(left.map(({ name }) => name))].filter(
        (name) => left.length === 1 || name !== 'bwrap',
      );
      return { exitCode, cwd: cwd && (confinement?.toHostPath(cwd) ?? cwd), changes, leftovers };
    });
    this.checked = Promise.race([idle, pty.exited]).then(async () => {
      this.stopListening();
      return { ...(await this.returned), warnings: (await confinement?.release()) ?? [] };
    });
    this.exited = pty.exited.then(async () => {
      const exit = await this.checked;
      if (!isHandedOn) removeFolder(folder);
      return exit;
    });
    if (signal.aborted) this.end();
    else pty.begin((text) => this.receive(text));
  }

  /** Where its output goes, if it can outlive the program. */
  get kept() {
    return this.pty.kept && { ...this.pty.kept, pid: this.pty.pid };
  }

  get takesInput(): boolean {
    return this.spec.hasInput && this.pty.device !== undefined;
  }

  get ports(): number[] {
    return this.isOver ? [] : listeningPorts(followersOf(this.pty.pid));
  }

  /** From now on, its output goes to these. */
  handOver(hooks: CommandHooks): void {
    this.spec = { ...this.spec, ...hooks };
  }

  /** Keys from the user, who may be typing a password. */
  type(keys: string): void {
    if (this.isOver || !this.pty.device) return;
    this.secrets.noteKeys(keys, inputMode(this.pty.device));
    this.write(keys);
  }

  write(text: string): void {
    if (this.isOver) return;
    this.pty.write(text);
    if (/[\r\n\x03\x04]/.test(text)) this.setWaiting('no');
    this.checkWhenQuiet();
  }

  /** Returns at once. No more output is kept. */
  end(): void {
    this.stopListening();
    this.pty.end();
  }

  private handOnOrEnd(folder: string): boolean {
    const { spare, isBackground } = this.spec;
    const terminal = spare && !isBackground ? this.pty.rest?.() : undefined;
    if (terminal) spare?.keep({ terminal, folder });
    else this.pty.end();
    return terminal !== undefined;
  }

  private async findLeftovers(): Promise<Follower[]> {
    // Only Linux tells without a program being started for it.
    const mayHaveLeft = () =>
      !this.isOver && (process.platform === 'linux' || /(?<![&>])&(?![&>])/.test(this.spec.command));
    const look = () => (mayHaveLeft() ? followersOf(this.pty.pid, this.pty.startedAfter) : []);
    let left = look();
    for (const ms of GRACE_MS) if (left.length > 0) left = await sleep(ms).then(look);
    return left;
  }

  /** They are no children of ours, so no event tells of their end. */
  private endAfter(known: Follower[]): void {
    const check = () => {
      if (this.isOver) return;
      const { pid } = this.pty;
      const left = known.some((each) => stillFollows(each, pid)) ? known : followersOf(pid);
      if (left.length > 0) this.endAfter(left);
      // Their last words may still be on the way through the terminal.
      else setTimeout(() => setImmediate(() => this.pty.end()), LAST_OUTPUT_MS);
    };
    setTimeout(check, LEFTOVER_CHECK_MS).unref();
  }

  private receive(text: string): void {
    if (!text || this.isOver) return;
    this.spec.output.push(this.secrets.push(text));
    this.spec.onOutput();
    if (text.includes('\n')) this.setWaiting('no');
    this.checkWhenQuiet();
  }

  private stopListening(): void {
    this.isOver = true;
    this.waiting = 'no';
    clearTimeout(this.nextCheck);
    this.spec.output.push(this.secrets.flush());
  }

  /** Looks less and less often, and not at all once it is known to wait. */
  private checkWhenQuiet(checks = 0): void {
    clearTimeout(this.nextCheck);
    const { pid, device } = this.pty;
    if (this.isOver || !device || (this.spec.isBackground && checks === BACKGROUND_CHECKS)) return;
    const check = () => {
      const waiting = checkWaiting(pid, device, this.spec.output.openLine);
      if (waiting === 'no') this.checkWhenQuiet(checks + 1);
      this.setWaiting(waiting);
    };
    this.nextCheck = setTimeout(check, Math.min(FIRST_CHECK_MS * 2 ** checks, SLOWEST_CHECK_MS));
  }

  private setWaiting(waiting: Waiting): void {
    if (waiting === this.waiting) return;
    this.waiting = waiting;
    this.spec.onWaiting(waiting);
  }
}
