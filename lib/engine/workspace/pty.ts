import { builtIn } from '../../base/built-in.js';
import { ensureReaper, watchChild } from '../process/children.js';
import { type Launch, findProgram, findShell } from '../process/launch.js';
import LEADER from './pty-leader.sh';

const COLUMNS = 200;
const ROWS = 50;
const REAPER_PATIENCE_MS = 5000;
const ECHO_OF_GO_AHEAD = /^\r?\n/;
const MARK_START = '\x1e';

export interface Running {
  /** The program's exit status, once its own output has been delivered. What it left running goes on until `end`. */
  readonly returned: Promise<number>;
  /** Settles once all of it has been ended, or left to itself. */
  readonly exited: Promise<unknown>;
  /** The leader's process id. */
  readonly pid: number;
  /** The path of the program's side of the terminal, if it has one. */
  readonly device?: string;
  /** For one that can outlive the engine: `spare` lets it, and `leave` stops following it. */
  readonly kept?: { file: string; spare(): void; leave(): void };
  write(keys: string): void;
  /** Lets the program start. */
  begin(onText: (text: string) => void): void;
  /** Ends the program and all that it started. No more output is delivered. */
  end(): void;
}

/** It is outside any sandbox, so it must not come from a folder that a sandboxed command can write to. */
function leaderShell(env: NodeJS.ProcessEnv): [string, ...string[]] {
  // dash starts several times faster than bash, but drops variables with names such as `a.b`.
  const keepsAll = Object.keys(env).every((name) => /^[a-z_]\w*$/i.test(name));
  const dash = keepsAll && findProgram('dash', {});
  return dash ? [dash] : findShell({});
}

export async function openPty({ argv, cwd, env }: Launch): Promise<Running> {
  const { spawn } = await import('node-pty');
  const token = String(builtIn('node:crypto').randomInt(2 ** 47));
  const [shell, ...flags] = leaderShell(env);
  ensureReaper();
  const pty = spawn(shell, [...flags, '-c', LEADER, 'sh', token, ...argv], {
    cwd,
    env,
    cols: COLUMNS,
    rows: ROWS,
  });
  const child = watchChild(pty.pid);

  let lastResort: NodeJS.Timeout | undefined;
  const end = () => {
    child.end();
    lastResort ??= setTimeout(() => pty.kill('SIGKILL'), REAPER_PATIENCE_MS);
  };

  let listener: ((text: string) => void) | undefined;
  const scanner = new MarkScanner(MARK_START + token, (text) => listener?.(text));
  let markReturned!: (status: number) => void;
  const returned = new Promise<number>((resolve) => (markReturned = resolve));
  let status: number | undefined;
  let isFirst = true;
  pty.onData((text) => {
    if (lastResort) return;
    if (status !== undefined) return listener?.(text);
    status = scanner.push(isFirst ? text.replace(ECHO_OF_GO_AHEAD, '') : text);
    isFirst = false;
    if (status !== undefined) markReturned(status);
  });
  const exited = new Promise<void>((resolve) => {
    pty.onExit(({ exitCode, signal }) => {
      end();
      clearTimeout(lastResort);
      markReturned(signal ? 128 + signal : exitCode);
      resolve();
    });
  });

  try {
    await child.registered;
  } catch (error) {
    end();
    throw error;
  }
  const write = (keys: string) => {
    if (!lastResort) pty.write(keys);
  };
  const begin: Running['begin'] = (onText) => {
    listener = onText;
    write('\n');
  };
  // node-pty has the name, but leaves it out of its types.
  const device = (pty as typeof pty & { ptsName: string }).ptsName;
  return { returned, exited, pid: pty.pid, device, write, begin, end };
}

const STATUS_DIGITS = 3;

/** Passes text on up to the mark, which may be split across reads. */
class MarkScanner {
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
