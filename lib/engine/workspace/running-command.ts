import { setTimeout as sleep } from 'node:timers/promises';
import type { GitCall } from '../policy/situation.js';
import type { Arrivals } from '../store/arrivals.js';
import type { OutputBuffer } from './output.js';
import type { Follower } from './followers.js';
import type { Running } from './pty.js';
import type { Carried, Changes } from './variables.js';
import type { Confinement, SandboxRequest } from './sandbox/confinement.js';
import type { SpareTerminals } from './spare-terminal.js';
import { type InputMode, SecretFilter } from './typed-secrets.js';
import type { Waiting } from './input-wait.js';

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
  /** It may outlive the program. Not in the sandbox. */
  keep?: boolean;
  hasInput: boolean;
  isBackground: boolean;
  /** It runs as a known reader. */
  unasked: boolean;
  sandbox?: Omit<SandboxRequest, 'scriptFolder'>;
  arrivals: Arrivals;
  gitCalls?: GitCall[] | undefined;
  /** Where its script is kept; by default, the system's temporary folder. */
  sessionFolder?: string;
  spare?: SpareTerminals;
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

/** Tells what a command's processes are doing. None of it rejects. */
export interface Lookout {
  /** If it finds no leftovers, there are none. */
  readonly seesAll: boolean;
  /** What runs on, just after the shell has exited. */
  leftovers(): Promise<Follower[]>;
  remaining(known: Follower[]): Promise<Follower[]>;
  ports(): number[];
  waiting(openLine: string): Promise<Waiting>;
  inputMode(): Promise<InputMode>;
}

/** A command that a workspace has made ready, and that starts with `pty.begin`. */
export interface OpenedCommand {
  readonly pty: Omit<Running, 'startedAfter' | 'rest'>;
  readonly confinement?: Omit<Confinement, 'launch' | 'readOnly' | 'hidden'> & { hidden?: string[] };
  readonly lookout: Lookout;
  /** Once its shell has exited. Never rejects. */
  report(): Promise<Pick<CommandReturn, 'cwd' | 'changes'>>;
  /** It has left nothing running, so its terminal may serve another. */
  finish(isBackground: boolean): void;
  /** All of it has ended. */
  clear(): void;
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
  /** What it leaves in the project is looked at once it has ended. */
  readonly isChecked: boolean;
  waiting: Waiting = 'no';
  private readonly secrets: SecretFilter;
  private nextCheck: NodeJS.Timeout | undefined;
  private isOver = false;
  private readonly pty: OpenedCommand['pty'];
  private readonly lookout: Lookout;
  /** What is typed keeps its order while the terminal is asked whether it echoes. */
  private typing = Promise.resolve();

  /** Nothing runs if `signal` has aborted. After that, it has no effect. */
  constructor(
    private spec: CommandSpec,
    opened: OpenedCommand,
    signal: AbortSignal,
  ) {
    const { pty, lookout, confinement } = opened;
    this.pty = pty;
    this.lookout = lookout;
    this.isChecked = confinement !== undefined;
    this.hidden = confinement?.hidden;
    this.shownInTmp = confinement?.shownInTmp ?? [];
    this.secrets = new SecretFilter(spec.passwords);
    this.checkWhenQuiet();
    let markIdle!: () => void;
    const idle = new Promise<void>((resolve) => (markIdle = resolve));
    this.returned = pty.returned.then(async (exitCode) => {
      const { cwd, changes } = await opened.report();
      const left = await this.findLeftovers();
      if (left.length === 0 && !this.isOver && lookout.seesAll) markIdle();
      if (left.length > 0) this.endAfter(left);
      else opened.finish(this.spec.isBackground);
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
      opened.clear();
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
    return this.isOver ? [] : this.lookout.ports();
  }

  /** From now on, its output goes to these. */
  handOver(hooks: CommandHooks): void {
    this.spec = { ...this.spec, ...hooks };
  }

  /** Keys from the user, who may be typing a password. */
  type(keys: string): void {
    if (this.isOver || !this.pty.device) return;
    this.write(keys, async () => this.secrets.noteKeys(keys, await this.lookout.inputMode()));
  }

  write(text: string, first?: () => Promise<void>): void {
    if (this.isOver) return;
    this.typing = this.typing.then(first).then(() => this.pty.write(text));
    if (/[\r\n\x03\x04]/.test(text)) this.setWaiting('no');
    this.checkWhenQuiet();
  }

  /** Returns at once. No more output is kept. */
  end(): void {
    this.stopListening();
    this.pty.end();
  }

  private async findLeftovers(): Promise<Follower[]> {
    const look = async () => (this.isOver ? [] : this.lookout.leftovers());
    let left = await look();
    for (const ms of GRACE_MS) if (left.length > 0) left = await sleep(ms).then(look);
    return left;
  }

  /** They are no children of ours, so no event tells of their end. */
  private endAfter(known: Follower[]): void {
    const check = async () => {
      if (this.isOver) return;
      const left = await this.lookout.remaining(known);
      if (left.length > 0) this.endAfter(left);
      // Their last words may still be on the way through the terminal.
      else setTimeout(() => setImmediate(() => this.pty.end()), LAST_OUTPUT_MS);
    };
    setTimeout(() => void check(), LEFTOVER_CHECK_MS).unref();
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
    this.nextCheck = undefined;
    if (this.isOver || !this.pty.device || (this.spec.isBackground && checks === BACKGROUND_CHECKS)) return;
    const check = async () => {
      const waiting = await this.lookout.waiting(this.spec.output.openLine);
      // It has printed or been typed to since.
      if (this.isOver || this.nextCheck !== timer) return;
      if (waiting === 'no') this.checkWhenQuiet(checks + 1);
      this.setWaiting(waiting);
    };
    const timer = setTimeout(() => void check(), Math.min(FIRST_CHECK_MS * 2 ** checks, SLOWEST_CHECK_MS));
    this.nextCheck = timer;
  }

  private setWaiting(waiting: Waiting): void {
    if (waiting === this.waiting) return;
    this.waiting = waiting;
    this.spec.onWaiting(waiting);
  }
}
