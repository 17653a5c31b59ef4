import type { Input, Receipt } from '../../../protocol/shapes.js';
import { messageOf } from '../../../base/errors.js';
import { type EntryOf, newId, type StoredAttachment } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Extension } from './extension.js';
import { Inbox, INJECTED, isUsers } from './inbox.js';
import { INTERRUPTED_NOTE } from './recovery.js';
import type { TurnEnd } from '../conversation.js';
import type { Feed, Notify } from '../feed.js';
import { contextNote, type Hook } from '../hooks.js';
import type { Agent } from '../turn/agent.js';
import type { Activity } from './activity.js';

export interface SubmitOptions {
  display?: string;
  attachments?: StoredAttachment[];
  /** Nobody will come to answer the prompts of its turn. */
  unattended?: boolean;
  whenBusy?: 'queue' | 'steer' | 'interrupt';
  /** Whether whoever sent it is still there to take it back. */
  hasSender?: () => boolean;
  onStart?: () => void;
  /** Called as its turn ends. */
  onEnd?: (end: TurnEnd) => void;
}

interface QueueParts {
  log: SessionLog;
  feed: Feed;
  activity: Activity;
  notify: Notify;
  publishState: () => void;
  hook: Hook;
  extensions: () => Extension[];
  /** Takes the turn, and never rejects. */
  answer: Agent['answer'];
  /** What background processes have to tell the model. */
  takeNews: () => string[];
  /** A line to show under a reply, if one is wanted. */
  footer: () => string | undefined;
}

/** Takes a session's inputs, gives each its turn, and hands back those that get none. */
export class TurnQueue {
  readonly inbox: Inbox;
  /** How the latest turn in this engine ended, and whether a client had it in view. */
  lastEnd: TurnEnd | undefined;
  wasEndSeen = false;
  /** How each queued or running input was submitted, by admission id. */
  private readonly submitted = new Map<string, SubmitOptions>();
  private readonly notesForModel: string[] = [];
  private readonly reports: { text: string; display: string }[] = [];

  constructor(
    private readonly parts: QueueParts,
    private readonly lifetime: AbortSignal,
  ) {
    this.inbox = new Inbox(parts.log);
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
    if (isNew) for (const extension of this.parts.extensions()) extension.onInput?.(text);
    if (isNew && options.whenBusy === 'interrupt' && this.parts.feed.turn) this.parts.activity.abort();
    if (this.parts.activity.current) this.parts.publishState();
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
    this.parts.publishState();
  }

  /** Words for the model alone. During a turn they wait for its next request. */
  tellModel(text: string): void {
    this.notesForModel.push(text);
    if (!this.parts.feed.turn) this.deliverNews();
  }

  /** News that the model is waiting for. It joins the turn under way, or else starts one, shown as `display`. */
  report(text: string, display: string): void {
    if (this.parts.feed.turn) this.reports.push({ text, display });
    else if (!this.lifetime.aborted) this.inject(text, display);
  }

  /** Whether the turn under way has news that the model must still answer. */
  async hasMoreToDo(signal: AbortSignal): Promise<boolean> {
    const id = this.parts.feed.turn?.admission_id ?? '';
    const { unattended, onEnd } = this.submitted.get(id) ?? {};
    const input = this.inbox.input(id);
    if (input && (unattended || onEnd)) {
      for (const extension of this.parts.extensions())
        if (this.reports.length === 0) await extension.beforeLastWord?.(signal, input);
    }
    return this.reports.length > 0;
  }

  private deliverNews(): void {
    const notes = [
      ...this.parts.takeNews().map((news) => `[${news}]`),
      ...this.notesForModel.splice(0),
      ...this.reports.splice(0).map(({ text }) => text),
    ];
    for (const text of notes) this.parts.log.append({ type: 'note', text });
  }

  async deliverNewsAndSteering(signal: AbortSignal): Promise<void> {
    const { log, feed, hook, notify, publishState } = this.parts;
    this.deliverNews();
    const steers = ({ admission_id, attachments }: Input) =>
      !attachments && this.submitted.get(admission_id)?.whenBusy === 'steer';
    for (const input of this.inbox.queued.filter(steers)) {
      const { halt, context } = await hook({ name: 'before_steer', extra: { user_message: input.text } }, signal);
      // It may have been taken back meanwhile.
      if (signal.aborted || !steers(input)) continue;
      if (halt) {
        notify('warning', `Not sent. ${halt}`);
        this.handBack([input]);
      } else {
        this.submitted.delete(input.admission_id);
        feed.emit({ type: 'message.start', payload: { ...input, id: this.inbox.steer(input) } });
        if (context) log.append({ type: 'note', text: contextNote(context) });
      }
      publishState();
    }
  }

  receipt(admissionId: string): Receipt {
    return this.inbox.receipt(admissionId);
  }

  /** What is queued behind it is left to run. */
  cancel(admissionId: string): Receipt {
    this.handBack(this.inbox.queued.filter((input) => input.admission_id === admissionId));
    if (this.parts.feed.turn?.admission_id === admissionId) this.parts.activity.abort();
    this.parts.publishState();
    return this.inbox.receipt(admissionId);
  }

  /** Takes this message and all after it out of the conversation, and hands it back unless `notice` says otherwise. */
  rewind({ id, admission_id }: EntryOf<'user'>, notice?: string): void {
    this.parts.log.branchBefore(id);
    const shown = this.parts.feed.transcript.map((item) => item.id);
    const ids = shown.includes(id) ? shown.slice(shown.indexOf(id)) : [];
    this.parts.feed.emit({ type: 'message.discard', payload: { ids } });
    const input = this.inbox.input(admission_id);
    // The branch lasts only through an entry appended to it.
    if (input && !notice) this.handBack([input]);
    else this.parts.notify('info', notice ?? 'Later turns were taken back.');
  }

  startNext(): void {
    const [input] = this.inbox.queued;
    if (this.parts.activity.current || !input || this.lifetime.aborted) return;
    void this.parts.activity.occupy(input.display ?? input.text, (signal) => this.takeTurn(input, signal));
  }

  private async takeTurn(input: Input, signal: AbortSignal): Promise<void> {
    const messageId = this.inbox.start(input);
    const { admission_id } = input;
    const { unattended = false, onStart, onEnd } = this.submitted.get(admission_id) ?? {};
    onStart?.();
    this.parts.feed.turn = { execution_generation: this.inbox.generation, admission_id };
    this.parts.feed.isTurnUnattended = unattended;
    this.parts.feed.emit({ type: 'message.start', payload: { ...input, id: messageId } });

    const prepare = () => Promise.all(this.parts.extensions().map(async (each) => each.beforeTurn?.(signal, input)));
    const end = await this.parts.answer(input.text, this.inbox.generation === 1, signal, prepare);
    this.windUp(input, messageId, end);
    this.submitted.delete(admission_id);
    this.lastEnd = end;
    this.wasEndSeen = this.parts.feed.isSeen;
    const error = end.outcome === 'failed' ? end.reason : undefined;
    const error_kind = end.lacksKey ? 'auth' : end.isAtCap ? 'cap' : undefined;
    this.parts.feed.emit({
      type: 'message.complete',
      payload: { admission_id, text: end.text, outcome: end.outcome, error, error_kind, held_back: end.heldBack },
    });
    onEnd?.(end);
    this.parts.feed.turn = undefined;
    this.parts.feed.isTurnUnattended = false;
    // After a stop or a failure, nothing starts by itself.
    if (end.outcome === 'completed') for (const { text, display } of this.reports.splice(0)) this.report(text, display);
    if (this.notesForModel.length + this.reports.length > 0) this.deliverNews();
    for (const extension of this.parts.extensions())
      extension.afterTurn?.(input, signal.aborted ? { ...end, outcome: 'interrupted' } : end);
  }

  private windUp(input: Input, messageId: string, { outcome, reason, refused }: TurnEnd): void {
    if (outcome === 'interrupted') {
      this.parts.log.append({ type: 'note', text: INTERRUPTED_NOTE });
      this.parts.notify(reason ? 'warning' : 'info', reason ?? 'Interrupted.');
    } else if (outcome === 'failed') {
      // With no composer to go back to, the input stays in the conversation for a resume, unless it would fail that too.
      const isWithdrawn = (refused || this.parts.feed.hasAttendant) && this.withdrawIfUnanswered(messageId);
      this.parts.notify('error', reason ?? 'The turn failed.');
      this.handBack([...(isWithdrawn ? [input] : []), ...this.inbox.queued]);
    } else if (reason) {
      this.parts.notify('warning', reason);
    }
    const footer = outcome === 'completed' && this.parts.footer();
    if (footer) this.parts.notify('info', footer);
    this.inbox.finish(input.admission_id, outcome);
    try {
      this.parts.log.flush(true);
    } catch (error) {
      const advice = 'The end of this turn is not saved, and is lost unless there is room before the session closes.';
      if (messageOf(error) !== reason) this.parts.notify('warning', `${messageOf(error)} ${advice}`);
    }
  }

  private withdrawIfUnanswered(messageId: string): boolean {
    const latest = this.parts.log.branch.findLast(
      (entry) => entry.type === 'user' || (entry.type === 'assistant' && entry.content.length > 0),
    );
    if (latest?.id !== messageId) return false;
    this.parts.log.branchBefore(messageId);
    this.parts.feed.emit({ type: 'message.discard', payload: { ids: [messageId] } });
    return true;
  }

  handBack(inputs: Input[]): void {
    if (inputs.length === 0) return;
    this.inbox.handBack(inputs);
    const claimed = inputs.filter((input) => this.submitted.get(input.admission_id)?.hasSender?.());
    for (const { admission_id } of inputs) this.submitted.delete(admission_id);
    if (!inputs.some(isUsers)) return;
    this.parts.feed.emit({
      type: 'prompt.returned',
      payload: { inputs: inputs.filter(isUsers), claimed: claimed.map((input) => input.input_id) },
    });
  }
}
