import type { ElicitRequest, ElicitResult, Progress } from '@modelcontextprotocol/sdk/types.js';
import { Countdown } from '../../../base/countdown.js';
import { abortable } from '../../../base/waiting.js';
import type { Prompts } from '../../agent/prompts.js';
import { elicit } from './elicitation.js';
import type { ServerContext } from './entry.js';
import { tidy } from './results.js';

const PROGRESS_PAUSE_MS = 100;

export interface Caller {
  signal: AbortSignal;
  /** Where the server's questions go. */
  prompts: Pick<Prompts, 'askForWork'>;
  onProgress?: (text: string) => void;
}

interface ActiveCall {
  caller: Caller;
  /** Aborts when the call is over, however it ended. */
  over: AbortSignal;
  restartClock(): void;
}

type Send<Outcome> = (options: { signal: AbortSignal; onprogress: (progress: Progress) => void }) => Promise<Outcome>;

/**
 * The calls that all sessions have made to one server. A server's question does not say which call it belongs to, so
 * calls take turns unless the entry says otherwise.
 */
export class Calls {
  private readonly active = new Set<ActiveCall>();
  private last: Promise<unknown> = Promise.resolve();
  private lastForm: Promise<unknown> = Promise.resolve();
  private openQuestions = 0;

  constructor(private readonly context: ServerContext) {}

  get isQuiet(): boolean {
    return this.active.size === 0;
  }

  run<Outcome>(caller: Caller, send: Send<Outcome>): Promise<Outcome> {
    if (this.context.entry.supports_parallel_tool_calls) return this.timed(caller, send);
    if (!this.isQuiet) caller.onProgress?.(`Waiting for an earlier call to ${this.context.name}`);
    const running = this.last.then(() => this.timed(caller, send));
    this.last = running.catch(() => {});
    return abortable(running, caller.signal);
  }

  /** The time that the user takes does not count against any call. */
  async elicit(params: ElicitRequest['params'], withdrawn: AbortSignal): Promise<ElicitResult> {
    const { name, entry, log } = this.context;
    const calls = [...this.active];
    const prompts = calls[0]?.caller.prompts;
    if (!prompts || calls.some(({ caller }) => caller.prompts !== prompts)) {
      log.note('Its question was cancelled, since it belongs to no single session.');
      return { action: 'cancel' };
    }
    const asking = new AbortController();
    const stop = () => asking.abort();
    const expiry = new Countdown(entry.elicitation.timeout * 1000, stop);
    withdrawn.addEventListener('abort', stop);
    for (const { over } of calls)
      over.addEventListener('abort', () => calls.every((call) => call.over.aborted) && stop());
    this.openQuestions++;
    try {
      // One answer may hold several forms, whose questions must not mix.
      const form = this.lastForm.then(() => elicit(name, params, prompts, asking.signal));
      this.lastForm = form.catch(() => {});
      return await form;
    } finally {
      expiry.cancel();
      this.openQuestions--;
      for (const call of this.active) call.restartClock();
    }
  }

  private async timed<Outcome>(caller: Caller, send: Send<Outcome>): Promise<Outcome> {
    caller.signal.throwIfAborted();
    const { timeout } = this.context.entry;
    // The SDK would tell the server of an abort even after the answer, so the request has a signal of its own.
    const request = new AbortController();
    const over = new AbortController();
    const cancel = () => request.abort(new Error('Cancelled before it finished; it may have had an effect.'));
    const expire = () => request.abort(new Error(`No answer came within ${timeout} s; it may have had an effect.`));
    const clock = new Countdown(timeout * 1000, () => this.openQuestions === 0 && expire());
    const call = { caller, over: over.signal, restartClock: () => clock.restart() };
    let shownAt = -Infinity;
    const onprogress = ({ progress, total, message }: Progress) => {
      call.restartClock();
      if (performance.now() - shownAt < PROGRESS_PAUSE_MS) return;
      shownAt = performance.now();
      caller.onProgress?.(`${progress}${total ? ` of ${total}` : ''} ${tidy(message, 500)}`.trim());
    };
    caller.signal.addEventListener('abort', cancel);
    this.active.add(call);
    try {
      return await abortable(send({ signal: request.signal, onprogress }), request.signal);
    } catch (error) {
      throw request.signal.aborted ? request.signal.reason : error;
    } finally {
      clock.cancel();
      caller.signal.removeEventListener('abort', cancel);
      this.active.delete(call);
      over.abort();
    }
  }
}
