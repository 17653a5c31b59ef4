import type { Input } from '../input/decoder.js';
import { keyFor } from '../input/keymap.js';
import { afterInput, steadyNow } from '../input/timer.js';
import { nextTickAt } from '../reduce.js';
import type { Effect, ScreenEvent } from '../state/events.js';
import type { State } from '../state/state.js';
import { Narrator } from './narrator.js';
import { Printer } from './printer.js';
import { reducePlain, type Plain } from './reduce.js';
import { requestLines } from './request-text.js';

/** News waits this long after a key, so that it does not break up a line that is being typed. */
const TYPING_MS = 1000;

export interface PlainOutput {
  write(output: string): void;
  observe(state: State): void;
  follow?(state: State): void;
  perform(effect: Effect): void;
}

/** Takes the place of the screen's queue: the same events in, lines out. */
export class PlainLoop {
  private readonly narrator = new Narrator();
  private readonly printer: Printer;
  private plain: Plain;
  private readonly queue: (ScreenEvent | Input)[] = [];
  private isDraining = false;
  private isStopped = false;
  private wasSteppedIn = false;
  private cancelTick: (() => void) | undefined;

  constructor(
    state: State,
    private readonly output: PlainOutput,
  ) {
    this.plain = { state, keyAt: -Infinity };
    this.printer = new Printer((text) => output.write(text));
  }

  get state(): State {
    return this.plain.state;
  }

  post(event: ScreenEvent): void {
    this.dispatch([event]);
  }

  dispatch(events: readonly (ScreenEvent | Input)[]): void {
    for (const event of events) this.queue.push(event);
    if (this.isDraining) return;
    this.isDraining = true;
    for (const event of this.queue) if (!this.isStopped) this.handle(event);
    this.queue.length = 0;
    this.isDraining = false;
    if (this.isStopped) return;
    this.output.follow?.(this.state);
    // An editor has the terminal, and what was printed meanwhile would be lost.
    if (!this.state.composer.editing) this.tell(steadyNow());
  }

  stop(): void {
    this.isStopped = true;
    this.cancelTick?.();
    this.printer.leaveLine();
  }

  private handle(event: ScreenEvent | Input): void {
    const clock = { now: steadyNow(), epochMs: Date.now() };
    const { plain, effects, say, entered } = reducePlain(this.plain, event, clock);
    this.plain = plain;
    if (entered !== undefined) {
      this.printer.echo(entered);
      this.narrator.noteEntered(entered);
    }
    if (entered !== undefined || effects.some(({ type }) => type === 'suspend')) this.printer.leaveLine();
    this.printer.print(say);
    for (const effect of effects) this.output.perform(effect);
  }

  private tell(now: number): void {
    const { state, asked, keyAt } = this.plain;
    const { dialog, draft, steppedIn, running, session } = state;
    const request = asked || steppedIn ? undefined : dialog?.prompt;
    const heldUntil = draft.text && !request && now < keyAt + TYPING_MS ? keyAt + TYPING_MS : undefined;
    if (heldUntil === undefined) this.printer.print(this.narrator.news(state));
    if (Boolean(steppedIn) !== this.wasSteppedIn) {
      this.wasSteppedIn = !this.wasSteppedIn;
      this.printer.print([
        steppedIn
          ? `Keys go to the command, unseen. ${keyFor('step-out')} takes them back.`
          : 'The keys are yours again.',
      ]);
    }
    if (request) {
      this.printer.print(['', ...requestLines(request, this.state.remoteHost)]);
      // Read anew, since a slow terminal may have taken long over a large diff.
      this.plain = { ...this.plain, asked: { id: request.prompt_id, at: steadyNow(), secret: '' } };
      if (request.kind === 'approval') this.output.perform({ type: 'touch', promptId: request.prompt_id });
    }
    const isWaiting = dialog ?? (session && !running && state.outbox.length === 0);
    if (!steppedIn && (draft.text ? isWaiting || heldUntil !== undefined : isWaiting || now < keyAt + TYPING_MS)) {
      this.printer.echo(draft.text);
    }
    this.output.observe(state);

    // Nothing is animated here.
    const dueAt = Math.min(
      heldUntil ?? Infinity,
      nextTickAt({ ...state, running: false, dialog: undefined, overlay: undefined }, now) ?? Infinity,
    );
    this.cancelTick?.();
    if (dueAt < Infinity) this.cancelTick = afterInput(dueAt - now, () => this.post({ type: 'tick' }));
  }
}
