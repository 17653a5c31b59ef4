import { attachMentions } from '../client/mentions.js';
import { type EngineSource, type LinkEvent, SessionLink, type SessionTarget } from '../client/session-link.js';
import type { Payload, SessionEvent } from '../protocol/events.js';
import { describeKept } from '../protocol/kept.js';
import { mentionsIn } from '../protocol/mentions.js';
import type { Attachment, Directive, HeldBack, ProcessInfo, Snapshot } from '../protocol/shapes.js';
import { ENDING_SIGNALS, EXIT, exitCodeFor, looksLikeCommand } from '../protocol/conventions.js';
import { describeHeldBack } from '../protocol/held-back.js';
import { codeOf, messageOf } from '../base/errors.js';
import { toInertJson } from '../base/json.js';
import { oneLine, sanitize } from '../base/sanitize.js';
import { waitAtMost } from '../base/waiting.js';
import type { AnswerSchema } from './answer-schema.js';
import type { Ending, RunResult } from './result.js';

const MOST_MENDINGS = 3;
const STOPPING_PATIENCE_MS = 4000;
const REPORT_PATIENCE_MS = 60_000;

/** The rest of the prompt, which had not begun to arrive when the work started, and may never. */
export interface LateInput {
  hasBegun(): boolean;
  text: Promise<string>;
}

/** What a script may ask of the output. */
export interface Wishes {
  schema?: AnswerSchema;
  /** It gets the result in place of standard output. From `onStart` on, signals lead to one too. */
  result?: { onStart(): void; take(result: RunResult): void };
}

export interface OneShotOptions extends Wishes {
  engines: EngineSource;
  target: SessionTarget;
  /** From the command line. Only this can name a command or a file. */
  typed: string;
  piped: string;
  late?: LateInput;
  attachments?: Attachment[];
  /** Print every event in place of the final text. */
  json: boolean;
}

type TurnEnd = Payload<'message.complete'>;

/** Answers one prompt with nobody to ask. Only the answer goes to stdout. Resolves with the exit code. */
export function runOneShot(options: OneShotOptions): Promise<number> {
  return new OneShot(options).run();
}

class OneShot {
  private readonly link: SessionLink;
  private start: Pick<Snapshot, 'session_id' | 'revision'> | undefined;
  private turn: { inputId: string; admissionId?: string; ended: Promise<TurnEnd>; end(end: TurnEnd): void } | undefined;
  private turns = 0;
  private processes: ProcessInfo[] = [];
  private readonly heldBack: HeldBack[] = [];
  private isOver = false;
  private cutShort!: (ending: Ending) => void;
  private readonly wasCutShort = new Promise<Ending>((resolve) => (this.cutShort = resolve));

  constructor(private readonly options: OneShotOptions) {
    this.link = new SessionLink(options.engines, options.target, (update) => this.onUpdate(update));
  }

  async run(): Promise<number> {
    const { result } = this.options;
    for (const signal of ENDING_SIGNALS)
      process.on(signal, () => this.cutShort({ outcome: 'interrupted', code: exitCodeFor(signal) }));
    result?.onStart();
    process.stdout.once('error', (error) => this.onOutputError(error)).on('error', () => {});
    // A warning that cannot be shown is no reason to drop the turn.
    process.stderr.on('error', () => {});

    const work = this.answer()
      .then((ending) => this.print(ending))
      // A link that failed says why itself.
      .catch((error: unknown) => (this.link.isClosed ? this.wasCutShort : this.failure(messageOf(error))));
    const ending = await Promise.race([this.wasCutShort, work]);
    this.isOver = true;
    for (const held of this.heldBack) warn(describeHeldBack(held, { hasAllow: true }));
    if (ending.error) warn(ending.error);
    result?.take({
      ...ending,
      report: await this.report(),
      sessionId: this.start?.session_id,
      heldBack: this.heldBack,
    });
    for (const { command, kept } of this.processes) if (kept) warn(describeKept(command, kept));
    await this.link.close();
    return ending.code;
  }

  private async answer(): Promise<Ending> {
    const { typed, piped, schema } = this.options;
    let { late, attachments } = this.options;
    const directive = looksLikeCommand(typed)
      ? await (await import('./typed-command.js')).runTypedCommand(this.link, typed)
      : undefined;
    if (directive?.type === 'exec') return this.outputOf(directive);
    if (directive?.notice) warn(directive.notice);
    attachments = await attachMentions(this.link, mentionsIn(typed), attachments ?? [], warn);
    const text = paragraphs(directive?.message ?? typed, piped, schema?.instruction);
    const display = directive || schema ? paragraphs(directive?.display ?? typed, piped) : undefined;
    let end = await this.ask(text, { attachments, display });

    for (let mendings = 0; end.outcome === 'completed';) {
      // An answer that was given without the late input is no answer.
      if (late?.hasBegun()) {
        const rest = await late.text;
        late = undefined;
        if (rest)
          end = await this.ask(`[The rest of my request came late. Answer it again, whole, with this:]\n\n${rest}`);
        continue;
      }
      const ending = this.endingFor(end.text);
      if (ending.outcome !== 'invalid_answer' || mendings++ === MOST_MENDINGS) return ending;
      end = await this.ask(`[${ending.error} Reply again with only the JSON value, whole and mended.]`);
    }
    if (end.outcome === 'interrupted') return { outcome: 'interrupted', code: EXIT.interrupted };
    return {
      ...this.failure(end.error ?? 'The turn failed.'),
      outcome: end.error_kind === 'cap' ? 'spending_cap' : 'failed',
    };
  }

  private async ask(text: string, more: { attachments?: Attachment[]; display?: string } = {}): Promise<TurnEnd> {
    if (this.isOver) throw new Error('The run is over.');
    let end!: (end: TurnEnd) => void;
    const ended = new Promise<TurnEnd>((resolve) => (end = resolve));
    this.turn = { inputId: `one-shot-${process.pid}-${Date.now()}-${this.turns++}`, ended, end };
    await this.link.submit(text, this.turn.inputId, more);
    return ended;
  }

  private outputOf(directive: Extract<Directive, { type: 'exec' }>): Ending {
    const { json, piped } = this.options;
    if (piped) warn('That command sends no message, so the piped input was not used.');
    if (json) process.stdout.write(`${toInertJson({ type: 'command.output', payload: directive })}\n`);
    return directive.failed ? this.failure(directive.output) : this.endingFor(directive.output);
  }

  private endingFor(answer: string): Ending {
    const isHeldBack = this.heldBack.length > 0;
    const checked = this.options.schema?.check(answer);
    if (checked && 'problem' in checked) {
      const error = `The answer does not fit the schema: ${checked.problem}.`;
      return { outcome: 'invalid_answer', code: EXIT.failed, answer, error };
    }
    const said = answer.trim() ? { answer, ...checked } : { error: 'The model gave no reply.' };
    if (isHeldBack) return { outcome: 'held_back', code: EXIT.heldBack, ...said };
    return 'answer' in said
      ? { outcome: 'completed', code: EXIT.success, ...said }
      : { outcome: 'empty', code: EXIT.empty, ...said };
  }

  private failure(message: string): Ending {
    const saved = this.turn?.admissionId ? ` The prompt is saved in session ${this.start?.session_id}.` : '';
    return { outcome: 'failed', code: EXIT.failed, error: message + saved };
  }

  /** Success waits for the write, which also follows every event that was printed. */
  private print(ending: Ending): Ending | Promise<Ending> {
    const { answer, json, error } = ending;
    if (answer === undefined || error || this.options.result || this.isOver) return ending;
    const text = this.options.json ? '' : `${json ?? sanitize(answer).trimEnd()}\n`;
    return new Promise((resolve) => process.stdout.write(text, (failed) => failed || resolve(ending)));
  }

  /** A turn that was cut short is stopped first, so that all it did is on record. */
  private async report(): Promise<RunResult['report']> {
    const { link, start, turn } = this;
    if (!start || link.isClosed) return undefined;
    const admission_id = turn?.admissionId;
    if (admission_id) {
      const stopped = link.request('prompt.cancel', { admission_id }).then(() => turn.ended);
      await waitAtMost(STOPPING_PATIENCE_MS, stopped);
    }
    let report: RunResult['report'];
    const asked = link.request('session.report', { since: start.revision }).then(
      (answer) => (report = answer),
      () => {},
    );
    const hurried = this.wasCutShort.then(() => waitAtMost(STOPPING_PATIENCE_MS, asked));
    await waitAtMost(REPORT_PATIENCE_MS, Promise.race([asked, hurried]));
    return report;
  }

  private onOutputError(error: Error): void {
    // The reader has gone, as after `| head`.
    if (codeOf(error) === 'EPIPE') return this.cutShort({ outcome: 'interrupted', code: exitCodeFor('SIGPIPE') });
    this.cutShort(
      this.failure(`Cannot write the output (${codeOf(error) ?? error.message}); check where it is redirected.`),
    );
  }

  private onUpdate(update: LinkEvent): void {
    if (update.type === 'event') return this.onEvent(update.event);
    if (update.type !== 'snapshot') {
      this.cutShort(this.failure(update.type === 'failed' ? update.message : 'The engine stopped unexpectedly.'));
      return void this.link.close();
    }
    if (this.start) return this.cutShort(this.failure('The output was not read fast enough, and events were lost.'));
    const { session_id, revision, info } = update.snapshot;
    this.start = { session_id, revision };
    if (info.demo) warn('This is the demo: a scripted model in a temporary project.');
  }

  private onEvent(event: SessionEvent): void {
    const { turn } = this;
    if (this.options.json) process.stdout.write(`${toInertJson(event)}\n`);
    else if (event.type === 'notice' && event.payload.level === 'warning') warn(event.payload.text);
    if (event.type === 'session.info') this.processes = event.payload.info.processes;
    if (!turn) return;
    if (event.type === 'message.start' && event.payload.input_id === turn.inputId)
      turn.admissionId = event.payload.admission_id;
    if (event.type === 'message.complete' && event.payload.admission_id === turn.admissionId) {
      this.heldBack.push(...(event.payload.held_back ?? []));
      turn.end(event.payload);
    }
    if (
      event.type === 'prompt.returned' &&
      !turn.admissionId &&
      event.payload.inputs.some((input) => input.input_id === turn.inputId)
    ) {
      this.cutShort(
        this.failure('A message queued earlier in this session failed, so the prompt was not sent; try again.'),
      );
    }
  }
}

const paragraphs = (...parts: (string | undefined)[]) => parts.filter((part) => part?.trim()).join('\n\n');

function warn(message: string): void {
  process.stderr.write(`hermes-tui: ${oneLine(message)}\n`);
}
