// One program's throw-away home, project and model, and the terminal that it runs in.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { rgPath } from '@vscode/ripgrep';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { writeFiles } from '../support/scratch.js';
import { startModel } from './model.js';

const SIZE = { cols: 120, rows: 40 };
const PATIENCE_MS = 60_000;
// No reply and no program's own text holds these.
const RARE_KEYS = 'αβγδεζηθικλμνξ';

export function bounded(waiting, what, ms = PATIENCE_MS) {
  let timer;
  const late = new Promise((_, reject) => (timer = setTimeout(() => reject(new Error(`Gave up on ${what}`)), ms)));
  return Promise.race([waiting, late]).finally(() => clearTimeout(timer));
}

export async function makeStage(program, root) {
  const [home, project, temporary, tools] = ['home', 'project', 'tmp', '../bin'].map((name) => join(root, name));
  for (const folder of [home, project, temporary]) mkdirSync(folder, { recursive: true });
  const model = await startModel();
  const { command, files = {}, ...own } = program.setUp({ url: model.url, project, node: join(tools, 'node') });
  writeFiles(home, files);
  const PATH = [tools, dirname(rgPath), '/usr/local/bin:/usr/bin:/bin'].join(':');
  const env = { PATH, HOME: home, TMPDIR: temporary, LANG: 'C.UTF-8', TERM: 'xterm-256color', ...own.env };
  const launch = (...args) => new Screen([...command, ...args], { cwd: project, env });
  return { model, home, project, env, command, launch };
}

/** Times are those at which bytes left the PTY, so the emulator's own work is not counted. */
class Screen {
  bytes = 0;
  #emulator = new xterm.Terminal({ ...SIZE, scrollback: 0, allowProposedApi: true, logLevel: 'off' });
  #waits = new Set();
  #pty;

  constructor([file, ...args], options) {
    this.launchedAt = performance.now();
    this.#pty = spawn(file, args, { ...options, ...SIZE, name: options.env.TERM });
    this.#emulator.onData((answer) => this.type(answer));
    for (const [code, colour] of Object.entries({ 10: 'ffff/ffff/ffff', 11: '0000/0000/0000' })) {
      this.#emulator.parser.registerOscHandler(Number(code), (data) => {
        if (data === '?') this.type(`\x1b]${code};rgb:${colour}\x1b\\`);
        return true;
      });
    }
    this.#pty.onData((data) => {
      const at = performance.now();
      this.bytes += data.length;
      this.#emulator.write(data, () => this.#waits.forEach((look) => look(at)));
    });
  }

  get text() {
    const { active } = this.#emulator.buffer;
    const rowAt = (_, y) => active.getLine(active.baseY + y).translateToString(true);
    return Array.from({ length: SIZE.rows }, rowAt).join('\n');
  }

  type(text) {
    this.#pty.write(text);
  }

  resize(columns) {
    this.#emulator.resize(columns, SIZE.rows);
    this.#pty.resize(columns, SIZE.rows);
  }

  /** Resolves with the time of the output that made it so. */
  when(holds, what = holds.toString()) {
    const seen = new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`Never saw ${what}:\n${this.text}`)), PATIENCE_MS).unref();
      const look = (at) => {
        if (!holds(this.text)) return;
        this.#waits.delete(look);
        clearTimeout(timer);
        resolve(at);
      };
      this.#waits.add(look);
      look(performance.now());
    });
    // A measure that has failed for another reason no longer waits for it.
    seen.catch(() => {});
    return seen;
  }

  shows(wanted) {
    return this.when((text) => text.includes(wanted), wanted);
  }

  /** Types a key once the program has turned on bracketed paste, and with that has taken over the terminal's echo. */
  async firstEcho() {
    await this.when(() => this.#emulator.modes.bracketedPasteMode);
    let typed = 0;
    const press = () => {
      typed++;
      this.type(RARE_KEYS[0]);
    };
    // Some programs drop what is typed while they start.
    const again = setInterval(press, 20);
    press();
    const at = await this.shows(RARE_KEYS[0]).finally(() => clearInterval(again));
    this.type('\x7f'.repeat(typed));
    return at;
  }

  /** Resolves, once the model is asked, with the time of the first Enter. A program that is starting may ignore that one. */
  async send(prompt, model, reply) {
    let isAsked = false;
    const asked = new Promise((resolve) => model.replies.set(prompt, () => (resolve((isAsked = true)), reply())));
    this.type(`\x1b[200~${prompt}\x1b[201~`);
    await this.shows(prompt);
    const first = performance.now();
    while (!isAsked) {
      if (performance.now() - first > PATIENCE_MS) throw new Error(`The prompt was never sent:\n${this.text}`);
      this.type('\r');
      await Promise.race([asked, sleep(100)]);
    }
    return first;
  }

  /** The time that each key takes to show, for as long as `goesOn`. Each is rubbed out again. */
  async keyDelays(goesOn) {
    const delays = [];
    while (goesOn(delays.length)) {
      const key = RARE_KEYS[delays.length % RARE_KEYS.length];
      const pressedAt = performance.now();
      this.type(key);
      delays.push((await this.shows(key)) - pressedAt);
      await sleep(10 + (delays.length % 7));
      this.type('\x7f');
      await sleep(10 + (delays.length % 5));
    }
    return delays;
  }
}
