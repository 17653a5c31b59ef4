import { frameOf, type Frame } from './frame.js';
import { isInput, type Input } from './input/decoder.js';
import { afterInput, steadyNow } from './input/timer.js';
import { loadWantedLibraries } from './markdown/on-demand.js';
import { nextTickAt, reduce } from './reduce.js';
import { Screen } from './screen.js';
import type { Effect, ScreenEvent } from './state/events.js';
import { attended, focusOf, withAgents, type Clock, type State } from './state/state.js';
import { openDiff } from './views/diff/index.js';

/** The least time between paints that no key asked for. */
const FRAME_MS = 25;
// Text that fills the screen anew for each frame is costly to lay out, and nobody can read it. Such frames come less often.
const REST_PER_PAINTING_MS = 10;
const SLOWEST_FRAME_MS = 120;
// A key that comes while a reply is being laid out has to wait, so that happens less often while someone types.
const FRAME_WHILE_TYPING_MS = 60;
const TYPING_MS = 500;
const LONG_DIFF = 200_000;

export interface QueueOutput {
  screen: Pick<Screen, 'deliver' | 'focus'>;
  paint(frame: Frame, state: State): void;
  perform(effect: Effect): void;
  /** For what keeps in step with the state. Called after each batch of events. */
  follow?(state: State): void;
}

/** Input has no widget yet. It gets one only when its turn has come, since any event before it may move the focus. */
type Queued = ScreenEvent | Input;

function readClock(): Clock {
  return { now: steadyNow(), epochMs: Date.now() };
}

/** The one event that does the work of two, if both extend the same text. */
function mergeDeltas(earlier: Queued | undefined, later: ScreenEvent): ScreenEvent | undefined {
  if (earlier?.type !== 'event' || later.type !== 'event') return undefined;
  const [one, other] = [earlier.event, later.event];
  if (one.type !== 'message.delta' && one.type !== 'reasoning.delta') return undefined;
  if (other.type !== one.type || other.payload.id !== one.payload.id) return undefined;
  return {
    type: 'event',
    event: { ...other, payload: { ...other.payload, text: one.payload.text + other.payload.text } },
  };
}

function isDelta(event: ScreenEvent): boolean {
  const told = event.type === 'agents' && event.event.type === 'tail' ? event.event.event : event;
  return told.type === 'event' && (told.event.type === 'message.delta' || told.event.type === 'reasoning.delta');
}

/** In place of the transcript that is in view: the chat's, or that of the session chosen in the list. */
function withTranscript(state: State, transcript: State['transcript']): State {
  const shown = attended(state);
  return shown === state ? { ...state, transcript } : withAgents(state, { guest: { ...shown, transcript } });
}

function requestWithLongDiff(queued: ScreenEvent): { diff?: string | undefined } | undefined {
  if (queued.type !== 'event') return undefined;
  const { type, payload } = queued.event;
  const isRequest = type === 'approval.request' || type === 'clarify.request';
  return isRequest && (payload.diff?.length ?? 0) > LONG_DIFF ? payload : undefined;
}

/** The user is kept waiting for these, so they are painted at once. */
function isAwaited(event: Queued, { transcript }: State): boolean {
  if (event.type !== 'event') return event.type === 'snapshot' || event.type === 'tail';
  const { type } = event.event;
  // The first words of an answer.
  if (type === 'message.delta') return transcript.entries.at(-1)?.role === 'user';
  return type === 'approval.request' || type === 'clarify.request' || type === 'message.complete';
}

/** The one ordered queue: events in, state kept, effects and frames out. Deltas merge, so no backlog can form. */
export class EventQueue {
  private queue: Queued[] = [];
  /** The events that came after a request whose diff is still being read. */
  private delayed: ScreenEvent[] | undefined;
  private isDraining = false;
  private isStopped = false;
  private nextPaintAt = -Infinity;
  private scheduledDrain: NodeJS.Immediate | undefined;
  private scheduledPaint: NodeJS.Timeout | undefined;
  private tickDueAt: number | undefined;
  private cancelTick: (() => void) | undefined;
  /** The transcript as it was last painted, for as long as nothing but deltas has changed the chat. */
  private painted: State['transcript'] | undefined;

  constructor(
    public state: State,
    private readonly output: QueueOutput,
  ) {
    output.screen.focus(focusOf(state));
  }

  /** Handles the event soon, and paints with the next frame. */
  post(event: ScreenEvent): void {
    if (this.delayed) return void this.delayed.push(event);
    const request = requestWithLongDiff(event);
    if (!request) return this.enqueue(event);
    // Receiving, reading and drawing a long diff each take a while, so keys get a turn between them.
    const later: ScreenEvent[] = (this.delayed = []);
    afterInput(0, () => {
      openDiff(request, request.diff ?? '');
      afterInput(0, () => {
        this.delayed = undefined;
        this.enqueue(event);
        for (const next of later) this.post(next);
      });
    });
  }

  private enqueue(event: ScreenEvent): void {
    if (this.isStopped) return;
    const merged = mergeDeltas(this.queue.at(-1), event);
    if (merged) this.queue.pop();
    this.queue.push(merged ?? event);
    this.scheduledDrain ??= setImmediate(() => {
      this.scheduledDrain = undefined;
      const isUrgent = this.queue.some((queued) => isAwaited(queued, this.state));
      const asked = attended(this.state).dialog?.prompt;
      this.drain();
      // A request may also move up, when another viewer has answered the one before it.
      if (isUrgent || attended(this.state).dialog?.prompt !== asked) this.paint();
      else this.paintSoon();
    });
  }

  /** Handles all that is queued, then these events, and paints at once. Text that streams keeps to its own frames. */
  dispatch(events: readonly Queued[]): void {
    this.queue = this.queue.concat(events);
    if (this.isDraining) return;
    const chip = this.state.composer.pasting;
    this.drain();
    const { painted, state } = this;
    // A paste without markers comes in hundreds of parts, and after the first only the count on its chip changes.
    const isMorePaste = events.length > 0 && events.every(({ type }) => type === 'paste');
    if (isMorePaste && chip?.label && state.composer.pasting?.onto === chip.onto) return this.paintSoon();
    if (!painted || painted === attended(state).transcript) return this.paint();
    this.show(withTranscript(state, painted));
    this.schedulePaint();
  }

  stop(): void {
    this.isStopped = true;
    clearImmediate(this.scheduledDrain);
    clearTimeout(this.scheduledPaint);
    this.cancelTick?.();
  }

  private drain(): void {
    const clock = readClock();
    this.isDraining = true;
    for (let index = 0; !this.isStopped; index++) {
      const next = this.queue[index];
      if (!next) break;
      for (const event of isInput(next) ? this.output.screen.deliver(next) : [next]) this.handle(event, clock);
    }
    this.queue = [];
    this.isDraining = false;
    if (!this.isStopped) this.output.follow?.(this.state);
  }

  private handle(event: ScreenEvent, clock: Clock): void {
    const { state, effects } = reduce(this.state, event, clock);
    const [before, after] = [attended(this.state), attended(state)];
    const changesChat =
      state.overlay !== this.state.overlay ||
      (['transcript', 'anchors'] as const).some((key) => after[key] !== before[key]);
    if (changesChat && !isDelta(event)) this.painted = undefined;
    this.state = state;
    this.output.screen.focus(focusOf(state));
    for (const effect of effects) this.output.perform(effect);
  }

  private paintSoon(): void {
    if (this.nextPaintAt <= steadyNow()) this.paint();
    else this.schedulePaint();
  }

  private schedulePaint(): void {
    if (!this.isStopped)
      this.scheduledPaint ??= setTimeout(() => this.paint(), Math.max(0, this.nextPaintAt - steadyNow()));
  }

  private paint(): void {
    clearTimeout(this.scheduledPaint);
    this.scheduledPaint = undefined;
    const start = steadyNow();
    const { transcript, typedAt = -Infinity } = attended(this.state);
    this.painted = transcript;
    this.show(this.state);
    const least = start - typedAt < TYPING_MS ? FRAME_WHILE_TYPING_MS : FRAME_MS;
    const rest = (steadyNow() - start) * REST_PER_PAINTING_MS;
    this.nextPaintAt = start + Math.min(Math.max(least, rest), SLOWEST_FRAME_MS);
  }

  private show(state: State): void {
    if (this.isStopped) return;
    const clock = readClock();
    const frame = frameOf(state, clock);
    this.output.paint(frame, this.state);
    void loadWantedLibraries()?.then(() => this.post({ type: 'library_loaded' }));

    const { dialog } = attended(this.state);
    if (frame.panes.popup && dialog && dialog.touchedAt === undefined) {
      this.handle({ type: 'dialog_painted', promptId: dialog.prompt.prompt_id }, readClock());
      // Its colours follow in a frame of their own, so that a key need not wait for both.
      this.schedulePaint();
    } else {
      this.scheduleTick(clock.now);
    }
  }

  private scheduleTick(now: number): void {
    const dueAt = nextTickAt(this.state, now);
    // A tick that is already on its way stays, or a busy stream could put it off for ever.
    if (dueAt === this.tickDueAt) return;
    this.cancelTick?.();
    this.tickDueAt = dueAt;
    if (dueAt === undefined) return;
    this.cancelTick = afterInput(dueAt - now, () => {
      this.tickDueAt = undefined;
      this.dispatch([{ type: 'tick' }]);
    });
  }
}
