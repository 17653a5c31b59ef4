import { isDeepStrictEqual } from 'node:util';
import type { IPty } from 'node-pty';
import { builtIn } from '../../base/built-in.js';
import { fillScript, shellQuote } from '../../base/escape.js';
import { ensureReaper, type WatchedChild, watchChild } from '../process/children.js';
import { type Launch, findProgram, findShell } from '../process/launch.js';
import { isStoppedIn, newestProcess } from './followers.js';
import LEADER from './pty-leader.sh';

const COLUMNS = 200;
const ROWS = 50;
const REAPER_PATIENCE_MS = 5000;
/** Well within what a terminal takes as one line. */
const LONGEST_CHANGES = 1000;
export const MARK_START = '\x1e';

export interface Running {
  /** The program's exit status, once its own output has been delivered. What it left running goes on until `end`. */
  readonly returned: Promise<number>;
  /** Settles once all of it has been ended, or left to itself. */
  readonly exited: Promise<unknown>;
  /** The leader's process id. */
  readonly pid: number;
  /** The newest process that is older than the program. */
  readonly startedAfter: number;
  /** The path of the program's side of the terminal, if it has one. */
  readonly device?: string;
  /** For one that can outlive the engine: `spare` lets it, and `leave` stops following it. */
  readonly kept?: { file: string; place?: string; spare(): void; leave(): void };
  write(keys: string): void;
  /** Lets the program start. */
  begin(onText: (text: string) => void): void;
  /** Ends the program and all that it started. No more output is delivered. */
  end(): void;
  /** Instead of `end`, for a program that has returned and left nothing. Undefined if the terminal is of no more use. */
  rest?(): RestingTerminal | undefined;
}

export interface RestingTerminal {
  /** Ends it, unless this is the launch that it was opened for, but for a few variables. */
  again(launch: Launch): Running | undefined;
  end(): void;
}

const isShellName = (name: string) => /^[a-z_]\w*$/i.test(name);

/** It is outside any sandbox, so it must not come from a folder that a sandboxed command can write to. */
function leaderShell(env: NodeJS.ProcessEnv): [string, ...string[]] {
  // dash starts several times faster than bash, but drops variables with names such as `a.b`.
  const keepsAll = Object.keys(env).every(isShellName);
  const dash = keepsAll && findProgram('dash', {});
  return dash ? [dash] : findShell({});
}

/** Unless it is for `once`, the terminal can `rest` when the program has returned. `reset` puts back its settings. */
export type TerminalUse = 'once' | 'again' | 'reset';

export async function openPty(launch: Launch, use: TerminalUse = 'once'): Promise<Running> {
  const { argv, cwd, env } = launch;
  const { spawn } = await import('node-pty');
  const token = String(builtIn('node:crypto').randomInt(2 ** 47));
  const [shell, ...flags] = leaderShell(env);
  ensureReaper();
  const leader = fillScript(LEADER, { ROWS: String(ROWS), COLUMNS: String(COLUMNS) });
  const pty = spawn(shell, [...flags, '-c', leader, 'sh', token, use, ...argv], {
    cwd,
    env,
    cols: COLUMNS,
    rows: ROWS,
  });
  const terminal = new Terminal(pty, launch, token, use !== 'once');
  try {
    await terminal.child.registered;
  } catch (error) {
    terminal.end();
    throw error;
  }
  return terminal.first;
}

/** A terminal and its leader. */
class Terminal implements RestingTerminal {
  readonly child: WatchedChild;
  readonly first: Running;
  private lastResort: NodeJS.Timeout | undefined;
  /** The run that has it now. */
  private user: { take(text: string): void; leave(status: number): void } | undefined;

  constructor(
    private readonly pty: IPty,
    private readonly launch: Launch,
    private readonly token: string,
    private mayRepeat: boolean,
  ) {
    this.child = watchChild(pty.pid);
    this.first = this.run(pty.pid, () => pty.write('\n'));
    pty.onData((text) => {
      if (!this.lastResort) this.user?.take(text);
    });
    pty.onExit(({ exitCode, signal }) => {
      this.end();
      clearTimeout(this.lastResort);
      this.user?.leave(signal ? 128 + signal : exitCode);
    });
  }

  again(launch: Launch): Running | undefined {
    const { pid } = this.pty;
    const isSame = launch.cwd === this.launch.cwd && isDeepStrictEqual(launch.argv, this.launch.argv);
    const changes = isSame ? asShellText(this.launch.env, launch.env) : undefined;
    if (this.lastResort || changes === undefined || !isStoppedIn(pid, launch.cwd)) {
      this.end();
      return undefined;
    }
    return this.run(newestProcess(), () => {
      this.pty.write(`${this.token} ${changes}\n`);
      this.pty.kill('SIGCONT');
    });
  }

  end(): void {
    this.child.end();
    this.lastResort ??= setTimeout(() => this.pty.kill('SIGKILL'), REAPER_PATIENCE_MS);
  }

  private run(startedAfter: number, goAhead: () => void): Running {
    let listener: ((text: string) => void) | undefined;
    let status: number | undefined;
    let isPastGoAhead = false;
    let markReturned!: (status: number) => void;
    let markExited!: () => void;
    const returned = new Promise<number>((resolve) => (markReturned = resolve));
    const exited = new Promise<void>((resolve) => (markExited = resolve));
    const scanner = new MarkScanner(MARK_START + this.token, (text) => listener?.(text));
    const user = (this.user = {
      take(chunk: string) {
        // Before the leader's first byte comes the echo of that line.
        const text = isPastGoAhead ? chunk : chunk.slice(chunk.indexOf(MARK_START) + 1 || Infinity);
        isPastGoAhead ||= chunk.includes(MARK_START);
        if (status !== undefined) return listener?.(text);
        status = scanner.push(text);
        if (status !== undefined) markReturned(status);
      },
      leave(lastStatus: number) {
        markReturned(lastStatus);
        markExited();
      },
    });
    const isInUse = () => this.user === user && !this.lastResort;
    return {
      returned,
      exited,
      startedAfter,
      pid: this.pty.pid,
      // node-pty has the name, but leaves it out of its types.
      device: (this.pty as IPty & { ptsName: string }).ptsName,
      write: (keys) => {
        if (!isInUse()) return;
        // What the program leaves unread would reach the next.
        this.mayRepeat = false;
        this.pty.write(keys);
      },
      begin: (onText) => {
        listener = onText;
        if (isInUse()) goAhead();
      },
      end: () => {
        if (isInUse()) this.end();
      },
      rest: () => {
        if (!isInUse() || !this.mayRepeat || status === undefined) return undefined;
        this.user = undefined;
        markExited();
        return this;
      },
    };
  }
}

/** What turns one environment into the other. Undefined if that is not fit to be typed. */
function asShellText(before: NodeJS.ProcessEnv, after: NodeJS.ProcessEnv): string | undefined {
  const names = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
  const text = names
    .map((name) => (after[name] === undefined ? `unset ${name}` : `export ${name}=${shellQuote(after[name])}`))
    .join('; ');
  return names.every(isShellName) && /^[ -~]*$/.test(text) && text.length <= LONGEST_CHANGES ? text : undefined;
}

const STATUS_DIGITS = 3;

/** Passes text on up to the mark, which may be split across reads. */
export class MarkScanner {
  private held = '';

  constructor(
    private readonly mark: string,
    private readonly onText: (text: string) => void,
  ) {}

  /** Returns the exit status once the whole mark has come. */
  push(chunk: string): number | undefined {
    const text = this.held + chunk;
    const start = this.findMark(text);
    this.onText(text.slice(0, start));
    this.held = text.slice(start);
    const status = this.held.slice(this.mark.length, this.mark.length + STATUS_DIGITS);
    if (status.length < STATUS_DIGITS) return undefined;
    this.onText(this.held.slice(this.mark.length + STATUS_DIGITS));
    return Number(status);
  }

  private findMark(text: string): number {
    const whole = text.indexOf(this.mark);
    if (whole >= 0) return whole;
    const part = text.indexOf(MARK_START, text.length - this.mark.length) < 0 ? -1 : text.lastIndexOf(MARK_START);
    return part >= 0 && this.mark.startsWith(text.slice(part)) ? part : text.length;
  }
}
