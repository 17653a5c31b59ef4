// One bash that stands on the far side and answers requests in turn, since each new way in costs tens of milliseconds.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { oneLine } from '../../../base/sanitize.js';
import { type WatchedChild, watchChild } from '../../process/children.js';
import { LinkLost } from '../files.js';
import type { Transport } from './transport.js';
import { words } from './words.js';
import GO_AHEAD from '../../process/go-ahead.sh';
import FILES from './files.sh';
import PROCESSES from './processes.sh';
import SERVE from './serve.sh';

export const LARGEST_REPLY = 300 * 1024 * 1024;
const MAX_STDERR = 500;
const LAST_OUTPUT_MS = 50;
const STATUS_DIGITS = 3;
/** Any login shell passes this on unchanged. */
const READ_PROGRAM = 'IFS= read -r -d "" hermes_program && eval "$hermes_program"';
const PROGRAM = [SERVE, FILES, PROCESSES].join('\n').replace(/^ *#.*\n/gm, '');

export interface Reply {
  output: Buffer;
  status: number;
  errors: string;
}

export const newMark = () => randomBytes(16).toString('hex');
export const linkLost = ({ name }: Transport, said = '') =>
  new LinkLost(`The link to ${name} was lost${said && ` (${said})`}. The next call connects again.`);

export class FarShell {
  /** Resolves with what it says of itself first. */
  readonly greeting: Promise<string>;
  readonly ended: Promise<void>;
  isAlive = true;
  private readonly program: ChildProcessWithoutNullStreams;
  private readonly child: WatchedChild | undefined;
  private readonly mark = newMark();
  private turn: Promise<unknown>;
  private waiting: { resolve(reply: Reply): void; reject(error: Error): void } | undefined;
  private chunks: Buffer[] = [];
  private size = 0;
  /** The last bytes, in which the mark may have begun. */
  private recent: Buffer = Buffer.alloc(0);
  private stderr = '';
  private markEnded!: () => void;

  /** `role` is a function of serve.sh, and `args` are what it takes after its marks. */
  constructor(
    private readonly transport: Transport,
    role: 'keep' | 'work',
    args: (string | number)[],
  ) {
    const { argv, cwd, env } = transport.launch(['bash', '--norc', '-p', '-c', READ_PROGRAM], { terminal: false });
    const program = spawn('/bin/sh', ['-c', GO_AHEAD, 'sh', 'input', ...argv], { cwd, env, detached: true });
    this.program = program;
    this.ended = new Promise((resolve) => (this.markEnded = resolve));
    this.child = program.pid === undefined ? undefined : watchChild(program.pid);
    program.stdout.on('data', (chunk: Buffer) => this.take(chunk));
    program.stderr.setEncoding('utf8');
    program.stderr.on('data', (text: string) => (this.stderr = (this.stderr + text).slice(-MAX_STDERR)));
    program.stdin.on('error', () => {});
    program.once('error', () => this.end());
    // A shared connection may hold the pipes open beyond the exit.
    program.once('exit', () => setTimeout(() => this.end(), LAST_OUTPUT_MS));
    this.greeting = this.greet(role, args);
    this.turn = this.greeting.catch(() => this.end());
  }

  /** What the way in, or the far side, has complained of. */
  get complaint(): string {
    return oneLine(this.stderr.trim());
  }

  /** Runs shell text there. Rejects only with `LinkLost`, or if the text or the answer cannot be carried. */
  ask(request: string, input: Buffer = Buffer.alloc(0)): Promise<Reply> {
    // Bash would drop it uncounted, and wait for one more byte.
    if (request.includes('\0')) return Promise.reject(new Error('A name cannot contain a NUL character.'));
    const text = Buffer.from(request);
    const asked = this.turn.then(() => this.exchange(Buffer.from(`${text.length} ${input.length}\n`), text, input));
    this.turn = asked.catch(() => {});
    return asked;
  }

  /** It leaves by itself once it has answered. */
  hangUp(): void {
    void this.turn.then(() => this.program.stdin.end());
  }

  end(cause?: Error): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    this.program.stdin.destroy();
    this.program.stdout.destroy();
    this.child?.end();
    this.waiting?.reject(cause ?? linkLost(this.transport, this.complaint));
    this.markEnded();
  }

  private async greet(role: string, args: (string | number)[]): Promise<string> {
    await this.child?.registered;
    // The user's start-up files may print something first.
    const start = newMark();
    const call = `printf %s ${start}; ${role} ${words([this.mark, ...args])}`;
    const { output } = await this.exchange(Buffer.from(`\n${PROGRAM}\n${call}\n\0`));
    return output.toString('utf8', output.indexOf(start) + start.length);
  }

  private exchange(...parts: Buffer[]): Promise<Reply> {
    if (!this.isAlive) return Promise.reject(linkLost(this.transport, this.complaint));
    return new Promise((resolve, reject) => {
      this.waiting = { resolve, reject };
      this.program.stdin.write(Buffer.concat(parts));
    });
  }

  private take(chunk: Buffer): void {
    this.chunks.push(chunk);
    if ((this.size += chunk.length) > LARGEST_REPLY) return this.end(new Error('There is too much to go through.'));
    const recent = Buffer.concat([this.recent, chunk]);
    const at = recent.indexOf(this.mark);
    this.recent = recent.subarray(at < 0 ? -this.mark.length : at);
    if (at < 0 || recent.at(-1) !== 0) return;
    const ending = this.recent.toString('utf8', this.mark.length, this.recent.length - 1);
    const output = Buffer.concat(this.chunks, this.size - this.recent.length);
    [this.chunks, this.size, this.recent] = [[], 0, Buffer.alloc(0)];
    this.waiting?.resolve({
      output,
      status: Number(ending.slice(0, STATUS_DIGITS)),
      errors: ending.slice(STATUS_DIGITS).trim(),
    });
    this.waiting = undefined;
  }
}
