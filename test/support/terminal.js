// Drives the built program in a real PTY, and reads its screen through a terminal emulator.
//
//   const app = await launch(t, world, { args: ['-c'] });
//   await app.ask('fix it');
//   await app.approve('npm test');
//   await app.sees('All tests pass');
//   t.equal(await app.quit(), 0);
import { execFileSync } from 'node:child_process';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { isAlive, until } from './wait.js';
import { PROGRAM } from './world.js';

const SEQUENCES = {
  Enter: '\r',
  Tab: '\t',
  'Shift+Tab': '\x1b[Z',
  Space: ' ',
  Esc: '\x1b',
  Backspace: '\x7f',
  Up: '\x1b[A',
  Down: '\x1b[B',
  Right: '\x1b[C',
  Left: '\x1b[D',
  Home: '\x1b[H',
  End: '\x1b[F',
  F1: '\x1bOP',
  PgUp: '\x1b[5~',
  PgDn: '\x1b[6~',
  'Alt+A': '\x1ba',
  'Alt+Z': '\x1bz',
  'Alt+Up': '\x1b[1;3A',
  'Alt+Down': '\x1b[1;3B',
  'Alt+Enter': '\x1b\r',
  'Shift+Enter': '\x1b[13;2u',
  'Ctrl+Home': '\x1b[1;5H',
  'Ctrl+End': '\x1b[1;5F',
};

/** What a question shows once it has the keyboard. */
export const QUESTION_HAS_FOCUS = /y yes +n no/;

/** What the approval dialog shows once it has the keyboard. */
export const DIALOG_HAS_FOCUS = /y (then Enter )?(allow|apply \d+) +n deny/;

function sequenceOf(key) {
  if (/^Ctrl\+[A-Z]$/.test(key)) return String.fromCharCode(key.charCodeAt(5) - 0x40);
  if (key.length > 1 && !SEQUENCES[key]) throw new Error(`The driver has no key named ${key}`);
  return SEQUENCES[key] ?? key;
}

function contains(text, wanted) {
  return typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text);
}

/** Starts the program, and waits until its session is open. With `ready: false` it does not wait. */
export async function launch(t, world, { args = [], ready = true, ...options } = {}) {
  const app = openTerminal(t, world, [process.execPath, PROGRAM, ...args], options);
  if (ready) await app.ready();
  return app;
}

/** Any command in a terminal, such as a shell that starts the program. */
export function openTerminal(t, world, command, { cols = 100, rows = 30, env = {} } = {}) {
  const app = new TerminalApp(command, { cols, rows, cwd: world.project, env: { ...world.env, ...env } });
  t.teardown(() => app.dispose());
  return app;
}

class TerminalApp {
  /** All that was written to the terminal. */
  raw = '';
  title = '';
  isCursorVisible = true;
  #pty;
  #exit;
  /** The engine as it was at a quit, which its work outlives. */
  #left = [];
  #frameListeners = new Set();

  constructor([file, ...args], options) {
    const { cols, rows, env } = options;
    const windowOptions = { pushTitle: true, popTitle: true };
    /** The @xterm/headless terminal, for modes and cells. */
    this.emulator = new xterm.Terminal({ cols, rows, windowOptions, allowProposedApi: true });
    this.emulator.onTitleChange((title) => (this.title = title));
    for (const final of ['h', 'l']) {
      this.emulator.parser.registerCsiHandler({ prefix: '?', final }, ([mode]) => {
        if (mode === 25) this.isCursorVisible = final === 'h';
        if (mode === 2026 && final === 'l') for (const listener of this.#frameListeners) listener();
        return false;
      });
    }
    this.#pty = spawn(file, args, { ...options, name: env.TERM });
    /** The screen's process, unless a shell stands between. */
    this.pid = this.#pty.pid;
    this.#pty.onData((data) => {
      this.raw += data;
      this.emulator.write(data);
    });
    this.#pty.onExit(({ exitCode, signal }) => {
      this.emulator.write('', () => (this.#exit = { code: signal ? -signal : exitCode }));
    });
  }

  /** The visible rows. */
  get lines() {
    const { cols, rows, buffer } = this.emulator;
    return Array.from({ length: rows }, (_, y) =>
      buffer.active.getLine(buffer.active.baseY + y).translateToString(true, 0, cols),
    );
  }

  get text() {
    return this.lines.join('\n');
  }

  get statusBar() {
    return this.lines.at(-1);
  }

  /** The composer's rows, without its border, mark and placeholder. */
  get draft() {
    // Under a dialog on a short terminal, an empty composer is one row without a border.
    if (this.lines.at(-2).startsWith('  ›')) return '';
    const rows = this.lines.slice(this.lines.findLastIndex((line) => line.startsWith('╭')) + 1, -2);
    const text = rows.map((row) => row.slice(4, -1).trimEnd()).join('\n');
    return text === 'Type a message' ? '' : text;
  }

  get cursor() {
    const { cursorX: x, cursorY: y } = this.emulator.buffer.active;
    return { x, y, visible: this.isCursorVisible };
  }

  /** The child of the screen's process. */
  get enginePid() {
    return childrenOf(this.pid)[0];
  }

  /** Raw input: text, escape sequences or a Buffer, in one write. */
  type(input) {
    this.#pty.write(input);
  }

  /** Keys by name ('Enter', 'Ctrl+C', 'PgUp') or single characters. */
  press(...keys) {
    for (const key of keys) this.type(sequenceOf(key));
  }

  paste(text) {
    this.type(`\x1b[200~${text}\x1b[201~`);
  }

  /** Types one line and sends it. */
  async ask(text) {
    this.type(text);
    const squeeze = (words) => words.replace(/\s/g, '');
    await this.until(() => squeeze(this.draft).endsWith(squeeze(text).slice(-40)), 'the typed text');
    await this.#doUntil(
      () => this.press('Enter'),
      // A picker or the pager may have taken the composer's place.
      () => this.draft === '' || this.lines.at(-2).includes('Esc close'),
    );
  }

  /** Waits for a dialog that has focus and shows `wanted`, answers it, and waits for it to close. */
  approve(wanted) {
    return this.#answer('y', wanted);
  }

  deny(wanted) {
    return this.#answer('n', wanted);
  }

  /** Waits until a condition holds on a whole frame; a failure shows the screen. */
  until(condition, what = condition.toString()) {
    const holds = () => !this.emulator.modes.synchronizedOutputMode && condition();
    return until(holds, () => `${what}. The screen:\n${this.text}`);
  }

  /** Waits until all these strings or patterns are on the screen together. */
  sees(...wanted) {
    return this.until(() => wanted.every((one) => contains(this.text, one)), wanted.join(' and '));
  }

  seesNo(unwanted) {
    return this.until(() => !contains(this.text, unwanted), `${unwanted} to go`);
  }

  hasDraft(text) {
    return this.until(() => this.draft === text, `the draft ${JSON.stringify(text)}`);
  }

  /** Waits until the status bar describes a session. */
  ready() {
    return this.until(() => /^ +\S+.* (· |\d+% context)/.test(this.statusBar), 'a session');
  }

  /** Waits until no turn runs. See its last words first, or this may return before it has begun. */
  idle() {
    return this.until(() => !/working|approval pending|starting/.test(this.statusBar), 'the turn to end');
  }

  /** Calls `listener` as each frame ends. Returns a function that stops that. */
  onFrame(listener) {
    this.#frameListeners.add(listener);
    return () => this.#frameListeners.delete(listener);
  }

  resize(cols, rows) {
    this.emulator.resize(cols, rows);
    this.#pty.resize(cols, rows);
  }

  /** Closes the terminal under the program, as closing its window does, but sends no signal of its own. */
  hangUp() {
    this.#pty._socket.destroy();
  }

  /** Resolves with the exit code, or with minus the number of the signal that killed it. */
  async exited() {
    return (await this.until(() => this.#exit, 'the program to exit')).code;
  }

  /** Ctrl+D, which needs an empty draft. Resolves with the exit code. */
  quit() {
    this.#left = childrenOf(this.pid);
    this.press('Ctrl+D');
    return this.exited();
  }

  async dispose() {
    if (this.#exit) return endAll(this.#left);
    const children = childrenOf(this.pid);
    this.#pty.kill('SIGHUP');
    try {
      // A task that was started on the sessions screen keeps the engine going.
      if (this.raw.includes('New task')) await endAll(children);
      await until(() => ![this.pid, ...children].some(isAlive), 'the program to end after SIGHUP');
    } finally {
      if (isAlive(this.pid)) this.#pty.kill('SIGKILL');
    }
  }

  async #answer(key, wanted = '') {
    await this.sees(DIALOG_HAS_FOCUS, wanted);
    await this.#doUntil(
      () => this.press(key, 'Enter'),
      () => !DIALOG_HAS_FOCUS.test(this.text),
    );
  }

  /** Looks at every frame, so that a passing state is not missed. */
  async #doUntil(action, condition) {
    let happened = false;
    const stop = this.onFrame(() => (happened ||= condition()));
    action();
    await this.until(() => happened || this.#exit, 'the key to take effect');
    stop();
  }
}

async function endAll(pids) {
  for (const pid of pids) {
    try {
      process.kill(pid);
    } catch {
      // It has ended by itself.
    }
  }
  await until(() => !pids.some(isAlive), 'the engine to end');
}

export function childrenOf(parent) {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const pairs = rows.map((row) => row.trim().split(/\s+/).map(Number));
  return pairs.filter(([, ppid]) => ppid === parent).map(([pid]) => pid);
}
