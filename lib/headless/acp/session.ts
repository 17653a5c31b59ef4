import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { RequestError as EditorError, type StopReason } from '@agentclientprotocol/sdk';
import { messageOf } from '../../base/errors.js';
import { abortable } from '../../base/waiting.js';
import { type EngineSource, type LinkEvent, SessionLink, type SessionTarget } from '../../client/session-link.js';
import { parseInvocation } from '../../protocol/commands.js';
import { withMarkers } from '../../protocol/describe.js';
import { RequestError } from '../../protocol/errors.js';
import type { Payload, SessionEvent } from '../../protocol/events.js';
import type { NoticeItem, Prompt, SessionInfo, Snapshot } from '../../protocol/shapes.js';
import { runInWorker } from '../worker-commands.js';
import { fenced } from './content.js';
import { Controls } from './controls.js';
import { Dialogs } from './dialogs.js';
import type { Editor } from './editor.js';
import type { EditorInput } from './input.js';
import { Thread } from './thread.js';

const ENGINE_LOST = 'The engine stopped unexpectedly. The conversation is saved; send a message to go on.';

/** One `session/prompt`. It lasts until the session is at rest, so that the editor can stop whatever follows from it. */
interface Exchange {
  cancelled: AbortController;
  /** The engine has answered its input or command. */
  isSent?: boolean;
  /** It ends without waiting for that. */
  isOver?: boolean;
  wasInterrupted?: boolean;
  failure?: unknown;
  /** Kept until the end, since the last is often the failure itself. */
  errors: NoticeItem[];
}

/** One session of the engine, as an editor has it. */
export class EditorSession {
  readonly controls: Controls;
  id = '';
  private readonly link: SessionLink;
  private readonly thread: Thread;
  private readonly dialogs: Dialogs;
  private readonly inputPrefix = `editor-${randomUUID()}-`;
  private inputs = 0;
  private epoch: string | undefined;
  private bypass: string | null = null;
  private exchange: Exchange | undefined;
  /** The prompt that has that exchange, or is next. */
  private latest: { cancelled: AbortController; ended: Promise<StopReason> } | undefined;
  /** Inputs and commands that the engine has yet to answer. */
  private sending = 0;
  private onChange = () => {};

  constructor(
    engines: EngineSource,
    target: SessionTarget,
    editor: Editor,
    private readonly wantsHistory: boolean,
  ) {
    this.link = new SessionLink(engines, target, (news) => this.hear(news), { keepsId: true });
    this.thread = new Thread(editor);
    this.controls = new Controls(this.link, editor);
    this.dialogs = new Dialogs(this.link, editor, this.thread, () => this.cancel());
  }

  get workspace(): string {
    return this.thread.workspace;
  }

  /** An editor may cancel and prompt again in one breath, so a prompt waits for one that is being cancelled. */
  async prompt(input: EditorInput): Promise<StopReason> {
    const before = this.latest;
    if (before && !before.cancelled.signal.aborted)
      throw new RequestError('session_busy', 'A prompt is under way; wait for it, or cancel it.');
    const cancelled = new AbortController();
    const start = async (): Promise<StopReason> =>
      cancelled.signal.aborted ? 'cancelled' : this.converse(input, cancelled);
    const ended = before ? before.ended.then(start, start) : start();
    this.latest = { cancelled, ended };
    return ended.finally(() => {
      if (this.latest?.ended === ended) this.latest = undefined;
    });
  }

  cancel(): void {
    this.latest?.cancelled.abort();
    this.link.request('session.interrupt', {}).then(
      () => this.onChange(),
      () => {},
    );
  }

  /** Unless it `keepsWork`, the turn stops if no other viewer has it. */
  async close({ keepsWork }: { keepsWork: boolean }): Promise<void> {
    if (keepsWork) await this.link.leave().catch(() => {});
    await this.link.close();
    this.abandon({ wasInterrupted: true });
  }

  private async converse(input: EditorInput, cancelled: AbortController): Promise<StopReason> {
    const exchange: Exchange = { cancelled, errors: [] };
    this.exchange = exchange;
    this.dialogs.declineHidden();
    void this.send(input, exchange);
    try {
      await this.untilRest(exchange);
    } catch (error) {
      exchange.failure ??= error;
    }
    this.exchange = undefined;
    const { failure, errors, wasInterrupted } = exchange;
    const reported = failure && !cancelled.signal.aborted ? messageOf(failure) : '';
    for (const notice of errors) if (!reported.includes(notice.text)) this.thread.show(notice);
    this.controls.offerCommands();
    if (reported) throw failure;
    return cancelled.signal.aborted || wasInterrupted ? 'cancelled' : 'end_turn';
  }

  private async untilRest(exchange: Exchange): Promise<void> {
    while (!exchange.isOver) {
      const change = new Promise<void>((resolve) => (this.onChange = resolve));
      if (this.dialogs.has('message') ? exchange.isSent : await this.isAtRest(exchange)) return;
      await change;
    }
  }

  /** The engine is asked, since what follows a turn begins only after that turn's last event. */
  private async isAtRest({ cancelled }: Exchange): Promise<boolean> {
    if (this.sending > 0) return false;
    const { sessions } = await this.link.status();
    const isRunning = sessions.some(({ session_id, running }) => session_id === this.id && running);
    return !isRunning && (cancelled.signal.aborted || !this.dialogs.has('dialog'));
  }

  /** A command that asks a question outlasts its exchange, and fails in a later one. */
  private async send(input: EditorInput, own: Exchange): Promise<void> {
    const cancelled = own.cancelled.signal;
    this.sending++;
    try {
      if (isCommand(input.text)) await this.runCommand(input, cancelled);
      else if (!(await this.dialogs.answerWith(input))) await this.submit(input, cancelled);
    } catch (error) {
      if (this.exchange) this.exchange.failure ??= error;
      else if (!cancelled.aborted) this.thread.notify('error', messageOf(error));
    }
    own.isSent = true;
    this.sending--;
    this.onChange();
  }

  private async submit({ text, attachments }: EditorInput, cancelled: AbortSignal, display?: string): Promise<void> {
    // An editor sends its first prompt at once, and expects its servers' tools there.
    if (this.link.target.params.mcp_servers) await abortable(this.link.request('session.ready', {}), cancelled);
    cancelled.throwIfAborted();
    await this.link.submit(text, this.inputPrefix + ++this.inputs, { attachments, display });
    // Attachments take time, so an interrupt can overtake the input.
    if (cancelled.aborted) await this.link.request('session.interrupt', {});
  }

  private async runCommand({ text, attachments }: EditorInput, cancelled: AbortSignal): Promise<void> {
    const directive = await runInWorker(this.link, text);
    if (directive.type !== 'exec') {
      if (directive.notice) this.thread.notify('info', directive.notice);
      return this.submit({ text: directive.message, attachments }, cancelled, directive.display);
    }
    if (directive.output) this.thread.say(fenced(directive.output, directive.format));
    if (directive.switch_to)
      this.thread.say(`This thread stays as it is. To go on there, open session ${directive.switch_to}.`);
  }

  private hear(news: LinkEvent): void {
    if (news.type === 'event') this.onEvent(news.event);
    else if (news.type === 'snapshot') this.onSnapshot(news.snapshot);
    else if (news.type !== 'tail' && this.id) {
      const message = news.type === 'failed' ? news.message : ENGINE_LOST;
      if (!this.exchange) this.thread.notify('error', message);
      this.abandon({ failure: new Error(message) });
    }
  }

  private abandon(how: Partial<Exchange>): void {
    this.dialogs.keepOnly([]);
    this.thread.failOpenCalls();
    if (this.exchange) Object.assign(this.exchange, how, { isOver: true });
    this.onChange();
  }

  private onSnapshot({ session_id, replay_epoch, messages, prompts, unsent, info }: Snapshot): void {
    const isFirst = !this.id;
    this.id = session_id;
    // Another engine gives the same text other ids.
    const catchesUp = isFirst ? this.wantsHistory : replay_epoch === this.epoch;
    this.epoch = replay_epoch;
    this.thread.workspace = info.cwd;
    this.thread.isFar = info.place !== undefined;
    for (const item of messages) {
      if (catchesUp) this.thread.show(item);
      else this.thread.skip(item);
    }
    if (isFirst && catchesUp)
      for (const { display, text } of unsent) this.thread.say(`This was never answered:\n\n${fenced(display ?? text)}`);
    this.onInfo(info);
    this.dialogs.keepOnly(prompts);
    if (this.exchange) this.dialogs.declineHidden();
    this.onChange();
  }

  private onEvent({ type, payload }: SessionEvent): void {
    const { thread, exchange } = this;
    switch (type) {
      case 'message.start': {
        const text = withMarkers(payload.display ?? payload.text, payload.attachments);
        const item = { role: 'user', id: payload.id, text } as const;
        return payload.input_id.startsWith(this.inputPrefix) ? thread.skip(item) : thread.show(item);
      }
      case 'message.delta':
        return thread.append({ role: 'assistant', ...payload });
      case 'reasoning.delta':
        return thread.append({ role: 'reasoning', ...payload });
      case 'message.discard':
        return thread.discard(payload.ids);
      case 'tool.start':
      case 'tool.update':
      case 'tool.complete':
        return thread.show(payload);
      case 'notice':
        return exchange && payload.level === 'error' ? void exchange.errors.push(payload) : thread.show(payload);
      case 'message.complete':
        return this.onTurnEnd(payload);
      case 'approval.request':
      case 'clarify.request':
        return this.onPrompt(payload);
      case 'approval.settled':
      case 'clarify.settled': {
        const isDenied = 'choice' in payload && payload.choice === 'deny';
        this.dialogs.settle(payload.prompt_id, payload.outcome === 'answered' && !isDenied);
        return this.onChange();
      }
      case 'session.info':
        this.onInfo(payload.info);
        if (!payload.running) this.onChange();
        break;
      default:
    }
  }

  private onInfo(info: SessionInfo): void {
    this.controls.take(info);
    // The mode alone would promise questions that will not come.
    if (info.bypass && info.bypass !== this.bypass) this.thread.notify('warning', `Asking is off (${info.bypass}).`);
    this.bypass = info.bypass;
  }

  private onPrompt(prompt: Prompt): void {
    const way = this.dialogs.raise(prompt);
    if (!this.exchange) return;
    if (way === 'hidden') this.dialogs.declineHidden();
    if (way !== 'message') return;
    this.exchange.isOver = true;
    this.onChange();
  }

  private onTurnEnd({ outcome, error = 'The turn failed.', error_kind }: Payload<'message.complete'>): void {
    if (!this.exchange) return;
    this.exchange.wasInterrupted = outcome === 'interrupted';
    if (outcome !== 'failed') return;
    this.exchange.failure ??=
      error_kind === 'auth'
        ? EditorError.authRequired(undefined, `${error} To choose a provider, run "hermes-tui setup".`)
        : new Error(error);
  }
}

/** A path, as in "/tmp is full", is none. */
function isCommand(text: string): boolean {
  const [word] = /^\/[^\s/]+(?!\S)/.exec(text) ?? [];
  return word !== undefined && (parseInvocation(word).command !== undefined || !existsSync(word));
}
