import { builtIn } from '../../base/built-in.js';
import { EventEmitter, once } from 'node:events';
import type { ProcessInfo } from '../../protocol/shapes.js';
import { clipEnd, head, tail, withWholeEnd } from '../../base/clip.js';
import { oneLine } from '../../base/sanitize.js';
import { withTimeLimit } from '../../base/waiting.js';
import { OutputBuffer } from './output.js';
import type { CommandHooks, RunningCommand } from './running-command.js';

const KEPT_CHARACTERS = 200_000;
const SHOWN_CHARACTERS = 2000;
const LONGEST_COMMAND = 500;
const LONGEST_LABEL = 80;
const LONGEST_MATCH = 300;

export interface BackgroundEvents {
  onChange(): void;
  /** It has printed what the model asked to be told of. */
  onMatch(text: string): void;
}

/** A command that outlives its call, and the end of its output. */
export class BackgroundProcess {
  readonly id = `proc_${builtIn('node:crypto').randomBytes(3).toString('hex')}`;
  readonly startedAt = Date.now();
  isRunning = true;
  /** Missing if it was stopped. */
  exitCode: number | undefined;
  /** Its end is worth a turn. */
  isAwaited = true;
  /** It is what a command left running, so its own exit code is not to be had. */
  isLeftover = false;
  /** How many calls are about to tell the model how it is doing. */
  watchers = 0;
  private running: RunningCommand | undefined;
  private readonly output = new OutputBuffer(2 * SHOWN_CHARACTERS, (text) => this.keep(text));
  private readonly alerts = new EventEmitter();
  private listing: { end(): void } | undefined;
  private held = '';
  private droppedCharacters = 0;
  private droppedLines = 0;
  private charactersRead = 0;
  private hasOpenInput = false;
  private isWaitKnown = false;
  /** A pattern was printed that no read has covered. */
  private hasUnreadMatch = false;

  /** Each of `patterns` is reported once, when a line first holds it. */
  constructor(
    readonly command: string,
    readonly sandboxed: boolean,
    private patterns: string[],
    private readonly events: BackgroundEvents,
  ) {}

  get hooks(): CommandHooks {
    const onWaiting = () => {
      this.isWaitKnown = false;
      if (this.isWaiting) this.alerts.emit('alert');
      this.events.onChange();
    };
    return {
      isBackground: true,
      output: this.output,
      onOutput: () => this.events.onChange(),
      onWaiting,
    };
  }

  get isWaiting(): boolean {
    return (this.running?.waiting ?? 'no') !== 'no';
  }

  get kept(): RunningCommand['kept'] {
    return this.isRunning ? this.running?.kept : undefined;
  }

  get takesInput(): boolean {
    return this.running?.takesInput ?? false;
  }

  get ports(): number[] {
    return this.running?.ports ?? [];
  }

  /** It waits for others, and will not end by itself. */
  get isService(): boolean {
    return this.isWaiting || this.ports.length > 0;
  }

  /** Settles once nothing of it runs any more. */
  get exited(): Promise<unknown> | undefined {
    return this.running?.exited;
  }

  get info(): ProcessInfo {
    return {
      id: this.id,
      command: clipEnd(this.command, LONGEST_COMMAND),
      state: this.isRunning ? 'running' : 'exited',
      exit_code: this.exitCode,
      kept: this.kept && { pid: this.kept.pid, output_file: this.kept.file, place: this.kept.place },
      started_at: this.startedAt,
      output: tail(this.output.liveTail(), SHOWN_CHARACTERS),
      awaiting_input: this.isWaiting || undefined,
    };
  }

  /** One line that names it and says how it is doing. */
  get status(): string {
    const ending =
      this.exitCode === undefined ? 'was stopped' : this.isLeftover ? 'has ended' : `exited with code ${this.exitCode}`;
    const state = this.isRunning ? (this.isWaiting ? 'is waiting for input' : 'is running') : ending;
    return `${this.id} (${clipEnd(oneLine(this.command), LONGEST_LABEL)}) ${state}`;
  }

  attach(running: RunningCommand, listing: { end(): void }): void {
    this.listing = listing;
    this.running = running;
  }

  /** Takes over a command whose output so far the model has been given. */
  continueFrom(output: OutputBuffer): void {
    this.output.push(output.text(KEPT_CHARACTERS));
    this.takeUnread();
  }

  /** It is no longer ours, and goes on. */
  leave(): void {
    this.kept?.leave();
    this.listing?.end();
    this.isRunning = false;
  }

  type(keys: string): void {
    this.running?.type(keys);
  }

  write(text: string): void {
    this.hasUnreadMatch = false;
    this.isWaitKnown = true;
    this.hasOpenInput = !/[\r\n\x04]$/.test(text);
    this.running?.write(text);
  }

  /** On a terminal, the first Ctrl+D after an unfinished line only sends that line. */
  closeInput(): void {
    this.write('\x04'.repeat(this.hasOpenInput ? 2 : 1));
  }

  /** Without an exit code, it is being stopped. False if it was over already. */
  finish(exitCode?: number): boolean {
    if (!this.isRunning) return false;
    this.running?.end();
    this.isRunning = false;
    this.exitCode = exitCode;
    this.listing?.end();
    this.alerts.emit('alert');
    this.events.onChange();
    return true;
  }

  /** Resolves when it ends, begins to wait for input or prints a pattern, or else when time is up. */
  async wait(ms: number, signal: AbortSignal, onlyForNews = false): Promise<void> {
    if (!this.isRunning || signal.aborted || (this.hasUnreadMatch && !onlyForNews)) return;
    // Some servers always listen for keys, so each wait for input cuts only one call short.
    if (this.isWaiting && !this.isWaitKnown && !onlyForNews) return;
    if (!onlyForNews) this.watchers++;
    await withTimeLimit(ms, signal, (limit) => once(this.alerts, 'alert', { signal: limit })).catch(() => {});
    if (!onlyForNews) this.watchers--;
  }

  /** All the output that is still held. */
  get text(): string {
    return (this.held + this.output.openLine).trimEnd();
  }

  /** What it has printed since the last call of this. An unfinished line comes again. */
  takeUnread(): string {
    this.hasUnreadMatch = false;
    this.isWaitKnown = this.isWaiting;
    const lost = this.droppedCharacters - this.charactersRead;
    const unread = this.held.slice(Math.max(0, -lost)) + this.output.openLine;
    this.charactersRead = this.droppedCharacters + this.held.length;
    return lost > 0 ? `[… ${lost} characters omitted …]\n${unread}` : unread;
  }

  /** The lines still kept, and how many came before them. */
  log(): { lines: string[]; dropped: number } {
    const text = (this.held + this.output.openLine).replace(/\n$/, '');
    return { lines: text ? text.split('\n') : [], dropped: this.droppedLines };
  }

  private keep(text: string): void {
    this.reportMatches(text);
    this.held += text;
    if (this.held.length <= 2 * KEPT_CHARACTERS) return;
    const rest = tail(this.held, KEPT_CHARACTERS);
    const cut = this.held.length - rest.length + rest.slice(0, SHOWN_CHARACTERS).indexOf('\n') + 1;
    for (let at = this.held.indexOf('\n'); at >= 0 && at < cut; at = this.held.indexOf('\n', at + 1))
      this.droppedLines++;
    this.droppedCharacters += cut;
    this.held = this.held.slice(cut);
  }

  private reportMatches(text: string): void {
    for (const pattern of this.patterns.filter((each) => text.includes(each))) {
      this.patterns = this.patterns.filter((other) => other !== pattern);
      const line = text.split('\n').find((each) => each.includes(pattern)) ?? pattern;
      this.hasUnreadMatch = true;
      const shown = line.length > LONGEST_MATCH ? `${withWholeEnd(head(line, LONGEST_MATCH - 1))}…` : line;
      if (this.watchers === 0) this.events.onMatch(`Background process ${this.id} printed: ${JSON.stringify(shown)}`);
      this.alerts.emit('alert');
    }
  }
}
