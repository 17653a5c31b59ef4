import { randomInt } from 'node:crypto';
import { ensureReaper, watchChild } from './children.js';
import { type Launch, findShell } from './launch.js';

const COLUMNS = 200;
const ROWS = 50;
const ECHO_OF_GO_AHEAD = /^\r?\n/;
const MARK_START = '\x1e';

/**
 * A shell leads the session and outlives the program, because node-pty drops unread output when the last process
 * closes the terminal, and reports an exit late while another holds it open. This one waits for a go-ahead, runs the
 * program, writes a mark with the exit status behind its output, and stops until the reaper ends it.
 *
 * Output processing is off because the kernel is many times slower when it turns each LF into CRLF.
 */
const leaderScript = (token: string) => String.raw`
read -r _ || exit
trap : HUP INT QUIT TERM
exec 2>/dev/null
command -p stty -opost
"$@" 2>&1
set -- $?
printf '\036${token}%03d' "$1" >/dev/tty && kill -s STOP $$
exit "$1"`;

export interface PtyProcess {
  /** The exit status, once all of the program's output has been delivered. What it left running is then ended. */
  readonly exited: Promise<number>;
  /** Ends the program and all that it started. No more output is delivered. */
  end(): void;
}

export async function startOnPty({ argv, cwd, env }: Launch, onText: (text: string) => void): Promise<PtyProcess> {
  const { spawn } = await import('node-pty');
  const token = String(randomInt(2 ** 47));
  ensureReaper();
  const pty = spawn(findShell(env), ['-c', leaderScript(token), 'sh', ...argv], {
    cwd,
    env,
    cols: COLUMNS,
    rows: ROWS,
  });
  const child = watchChild(pty.pid);
  const scanner = new MarkScanner(MARK_START + token, onText);
  let isOver = false;
  const end = () => {
    isOver = true;
    child.end();
  };

  const exited = new Promise<number>((resolve) => {
    let isFirst = true;
    pty.onData((text) => {
      if (isOver) return;
      const status = scanner.push(isFirst ? text.replace(ECHO_OF_GO_AHEAD, '') : text);
      isFirst = false;
      if (status === undefined) return;
      end();
      resolve(status);
    });
    pty.onExit(({ exitCode, signal }) => {
      end();
      resolve(signal ? 128 + signal : exitCode);
    });
  });

  try {
    await child.registered;
  } catch (error) {
    end();
    throw error;
  }
  pty.write('\n');
  return { exited, end };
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
    return status.length === STATUS_DIGITS ? Number(status) : undefined;
  }

  private findMark(text: string): number {
    const whole = text.indexOf(this.mark);
    if (whole >= 0) return whole;
    const part = text.indexOf(MARK_START, text.length - this.mark.length) < 0 ? -1 : text.lastIndexOf(MARK_START);
    return part >= 0 && this.mark.startsWith(text.slice(part)) ? part : text.length;
  }
}
