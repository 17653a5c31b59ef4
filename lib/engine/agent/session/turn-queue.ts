import type { Input, Receipt, SessionState } from '../../../protocol/shapes.js';
import { messageOf } from '../../../base/errors.js';
import { type EntryOf, newId, type StoredAttachment } from '../../store/sessions/records.js';
import type { Extension } from './extension.js';
import { Inbox, INJECTED, isUsers } from './inbox.js';
import { INTERRUPTED_NOTE } from './recovery.js';
import type { SessionScope } from './scope.js';
import { hookTurnEnd, hookTurnStart } from '../turn/turn-hooks.js';
import { runTurn } from '../turn/turn.js';
import type { TurnEnd } from '../conversation.js';
import type { Activity } from './activity.js';

export interface SubmitOptions {
  display?: string;
  attachments?: StoredAttachment[];
  /** Nobody will come to answer the prompts of its turn. */
  unattended?: boolean;
  whenBusy?: 'queue' | 'steer' | 'interrupt';
  /** Whether whoever sent it is still there to take it back. */
  hasSender?: () => boolean;
  /** Called as its turn ends. */
  onEnd?: (end: TurnEnd) => void;
}

interface TurnHost extends SessionScope {
  readonly extensions: Extension[];
  readonly state: SessionState;
  readonly activity: Activity;
}

/** Takes a session's inputs, gives each its turn, and hands back those that get none. */
export class TurnQueue {
  readonly inbox: Inbox;
  /** How each queued or running input was submitted, by admission id. */
  private readonly submitted = new Map<string, SubmitOptions>();
  private readonly notesForModel: string[] = [];

  constructor(
    private readonly session: TurnHost,
    private readonly lifetime: AbortSignal,
  ) {
    this.inbox = new Inbox(session.log);
  }

  submit(inputId: string, text: string, options: SubmitOptions = {}): Receipt {
    const { length } = this.inbox.queued;
    const admissionId = this.inbox.admit({
      input_id: inputId,
      text,
      display: options.display,
      attachments: options.attachments,
    });
    const isNew = this.inbox.queued.length > length;
    if (isNew) this.submitted.set(admissionId, options);
    if (isNew) for (const extension of this.session.extensions) extension.onInput?.();
    if (isNew && options.whenBusy === 'interrupt' && this.session.feed.turn) this.session.activity.abort();
    if (this.session.activity.current) this.session.publishState();
    else this.startNext();
    return this.inbox.receipt(admissionId);
  }

  /** A message that the program wrote by itself. Returns its input id. */
  inject(text: string, display: string): string {
    const inputId = INJECTED + newId();
    this.submit(inputId, text, { display });
    return inputId;
  }

  requeue(inputs: Input[]): void {
    this.inbox.requeue(inputs);
    this.session.publishState();
  }

  /** Words for the model alone. During a turn they wait for its next request. */
  tellModel(text: string): void {
    this.notesForModel.push(text);
    if (!this.session.feed.turn) this.deliverNews();
  }

  deliverNews(): void {
    const notes = [...this.session.terminals.takeNews().map((news) => `[${news}]`), ...this.notesForModel.splice(0)];
    for (const text of notes) this.session.log.append({ type: 'note', text });
    const steering = this.inbox.queued.filter(
      ({ admission_id, attachments }) =>
        this.session.feed.turn && !attachments && this.submitted.get(admission_id)?.whenBusy === 'steer',
    );
    for (const input of steering) {
      this.submitted.delete(input.admission_id);
      this.session.feed.emit({ type: 'message.start', payload: { ...input, id: this.inbox.steer(input) } });
      this.session.publishState();
    }
  }

  receipt(admissionId: string): Receipt {
    return this.inbox.receipt(admissionId);
  }

  /** What is queued behind it is left to run. */
  cancel(admissionId: string): Receipt {
    this.handBack(this.inbox.queued.filter((input) => input.admission_id === admissionId));
    if (this.session.feed.turn?.admission_id === admissionId) this.session.activity.abort();
    this.session.publishState();
    return this.inbox.receipt(admissionId);
  }

  /** Takes this message and all after it out of the conversation, and hands it back unless `notice` says otherwise. */
  rewind({ id, admission_id }: EntryOf<'user'>, notice?: string): void {
    this.session.log.branchBefore(id);
    const shown = this.session.feed.transcript.map((item) => item.id);
    const ids = shown.includes(id) ? shown.slice(shown.indexOf(id)) : [];
    this.session.feed.emit({ type: 'message.discard', payload: { ids } });
    const input = this.inbox.input(admission_id);
    // The branch lasts only through an entry appended to it.
    if (input && !notice) this.handBack([input]);
    else this.session.notify('info', notice ?? 'Later turns were taken back.');
  }

  startNext(): void {
    const [input] = this.inbox.queued;
    if (this.session.activity.current || !input || this.lifetime.aborted) return;
    void this.session.activity.occupy(input.display ?? input.text, (signal) => this.takeTurn(input, signal));
  }

  private async takeTurn(input: Input, signal: AbortSignal): Promise<void> {
    const messageId = this.inbox.start(input);
    this.session.model.beginTurn(this.inbox.generation === 1);
    const { admission_id } = input;
    const { unattended = false, onEnd } = this.submitted.get(admission_id) ?? {};
    this.session.feed.turn = { execution_generation: this.inbox.generation, admission_id };
    this.session.feed.isTurnUnattended = unattended;
    this.session.feed.emit({ type: 'message.start', payload: { ...input, id: messageId } });

    const prepare = async () => {
      // A checkpoint that a background task holds open would hide this turn's changes from /undo.
      await this.session.checkpoints.afterTurn(signal);
      await Promise.all(this.session.extensions.map(async (extension) => extension.beforeTurn?.(signal, input)));
      await hookTurnStart(this.session, input.text, this.inbox.generation === 1, signal);
    };
    const end = await runTurn(this.session, this.session.model, signal, prepare);
    this.session.model.endTurn();
    await hookTurnEnd(this.session, input.text, end, signal);
    await this.session.checkpoints.afterTurn(signal);
    this.windUp(input, messageId, end);
    this.submitted.delete(admission_id);
    const error = end.outcome === 'failed' ? end.reason : undefined;
    this.session.feed.emit({
      type: 'message.complete',
      payload: { admission_id, text: end.text, outcome: end.outcome, error },
    });
    onEnd?.(end);
    this.session.feed.turn = undefined;
    this.session.feed.isTurnUnattended = false;
    if (this.notesForModel.length > 0) this.deliverNews();
    for (const extension of this.session.extensions)
      extension.afterTurn?.(input, signal.aborted ? { ...end, outcome: 'interrupted' } : end);
  }

  private windUp(input: Input, messageId: string, { outcome, reason, refused, hasExpired }: TurnEnd): void {
    if (outcome === 'interrupted') {
      this.session.log.append({ type: 'note', text: INTERRUPTED_NOTE });
      this.session.notify(reason ? 'warning' : 'info', reason ?? 'Interrupted.');
      // After an expiry the user is away, and what they queued assumed that this turn would finish.
      if (hasExpired) this.handBack(this.inbox.queued);
    } else if (outcome === 'failed') {
      // With no composer to go back to, the input stays in the conversation for a resume, unless it would fail that too.
      const isWithdrawn = (refused || this.session.feed.isAttended) && this.withdrawIfUnanswered(messageId);
      this.session.notify('error', reason ?? 'The turn failed.');
      this.handBack([...(isWithdrawn ? [input] : []), ...this.inbox.queued]);
    } else if (reason) {
      this.session.notify('warning', reason);
    }
    if (outcome === 'completed' && this.session.services.config.settings['display.runtime_footer.enabled']) {
      const { model, context_tokens, context_window, cwd } = this.session.state.info;
      this.session.notify(
        'info',
        `${model} · ${Math.round((100 * context_tokens) / context_window)}% context · ${cwd}`,
      );
    }
    this.inbox.finish(input.admission_id, outcome);
    try {
      this.session.log.flush(true);
    } catch (error) {
      if (messageOf(error) !== reason) this.session.notify('error', messageOf(error));
    }
  }

  private withdrawIfUnanswered(messageId: string): boolean {
    const latest = this.session.log.branch.findLast(
      (entry) => entry.type === 'user' || (entry.type === 'assistant' && entry.content.length > 0),
    );
    if (latest?.id !== messageId) return false;
    this.session.log.branchBefore(messageId);
    this.session.feed.emit({ type: 'message.discard', payload: { ids: [messageId] } });
    return true;
  }

  handBack(inputs: Input[]): void {
    if (inputs.length === 0) return;
    this.inbox.handBack(inputs);
    const claimed = inputs.filter((input) => this.submitted.get(input.admission_id)?.hasSender?.());
    for (const { admission_id } of inputs) this.submitted.delete(admission_id);
    if (!inputs.some(isUsers)) return;
    this.session.feed.emit({
      type: 'prompt.returned',
      payload: { inputs: inputs.filter(isUsers), claimed: claimed.map((input) => input.input_id) },
    });
  }
}
