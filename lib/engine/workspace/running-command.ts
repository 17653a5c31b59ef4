import type { OutputBuffer } from './output.js';
import { privateFolder, removeFolder } from '../process/private-folder.js';
import { openPty, type PtyProcess } from './pty.js';
import { readerEnvironment } from './reader-environment.js';
import type { Confinement, SandboxRequest } from './sandbox/confinement.js';
import { SecretFilter } from './typed-secrets.js';
import { createShellScript, type ShellScript } from './shell.js';
import { checkWaiting, inputMode, type Waiting } from './input-wait.js';

const FIRST_CHECK_MS = 150;
const SLOWEST_CHECK_MS = 2000;
/** About half a minute. A silent server is then left alone, so that an idle engine does nothing. */
const BACKGROUND_CHECKS = 18;

export interface CommandSpec {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  hasInput: boolean;
  isBackground: boolean;
  /** It runs as a known reader. */
  unasked: boolean;
  sandbox?: Omit<SandboxRequest, 'scriptFolder'>;
  /** Where its script is kept; by default, the system's temporary folder. */
  sessionFolder?: string;
  passwords: Set<string>;
  output: OutputBuffer;
  onOutput(): void;
  onWaiting(waiting: Waiting): void;
}

export interface CommandExit {
  exitCode: number;
  /** Where it left off, if that is known. */
  cwd: string | undefined;
  /** What the sandbox has to report. */
  warnings: string[];
}

/** Shell text on a terminal of its own, in the foreground or the background. */
export class RunningCommand {
  /** Settles once all that it started has ended and everything is cleared away. Never rejects. */
  readonly exited: Promise<CommandExit>;
  /** What the sandbox keeps from it, if it is in one. */
  readonly hidden: string[] | undefined;
  waiting: Waiting = 'no';
  private readonly secrets: SecretFilter;
  private nextCheck: NodeJS.Timeout | undefined;
  private isOver = false;

  /** Nothing runs if `signal` aborts first. After that, it has no effect. */
  static async start(spec: CommandSpec, signal: AbortSignal): Promise<RunningCommand> {
    const folder = privateFolder(spec.sessionFolder);
    let confinement: Confinement | undefined;
    try {
      const script = createShellScript(spec, folder);
      let { launch } = script;
      if (spec.sandbox) {
        const { confine } = await import('./sandbox.js');
        const request = { ...spec.sandbox, scriptFolder: folder };
        confinement = await confine(launch, request, signal);
        launch = confinement.launch;
      } else if (spec.unasked) {
        launch = { ...launch, env: readerEnvironment(launch.env, folder, spec.command) };
      }
      const pty = await openPty(launch);
      return new RunningCommand(spec, pty, signal, { script, folder, confinement });
    } catch (error) {
      await confinement?.release();
      removeFolder(folder);
      throw error;
    }
  }

  private constructor(
    private readonly spec: CommandSpec,
    private readonly pty: PtyProcess,
    signal: AbortSignal,
    { script, folder, confinement }: { script: ShellScript; folder: string; confinement?: Confinement },
  ) {
    this.hidden = confinement?.hidden;
    this.secrets = new SecretFilter(spec.passwords);
    this.checkWhenQuiet();
    this.exited = pty.exited.then(async (exitCode) => {
      this.stopListening();
      const cwd = script.finalFolder();
      removeFolder(folder);
      const warnings = (await confinement?.release()) ?? [];
      return { exitCode, cwd: cwd && (confinement?.toHostPath(cwd) ?? cwd), warnings };
    });
    if (signal.aborted) this.end();
    else pty.begin((text) => this.receive(text));
  }

  /** Keys from the user, who may be typing a password. */
  type(keys: string): void {
    if (this.isOver) return;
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
    if (this.isOver || (this.spec.isBackground && checks === BACKGROUND_CHECKS)) return;
    const check = () => {
      const waiting = checkWaiting(this.pty, this.spec.output.openLine);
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
