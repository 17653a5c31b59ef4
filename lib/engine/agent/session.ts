import { setMaxListeners } from 'node:events';
import { RequestError } from '../../protocol/errors.js';
import type { Input, NoticeItem, Receipt, SessionState, Snapshot } from '../../protocol/shapes.js';
import { messageOf } from '../../text/errors.js';
import { Terminals } from '../exec/terminals.js';
import { type EntryOf, newId, type StoredAttachment } from '../store/records.js';
import type { SessionLog } from '../store/session-log.js';
import { TurnCheckpoints } from './checkpoints.js';
import { Compactor } from './compaction/compactor.js';
import { lastEntry, toItems } from './conversation.js';
import type { AddedCommand, Extension } from './extension.js';
import { Feed } from './feed.js';
import { FirstStart } from './first-start.js';
import { combine, type HookAnswer, type Occurrence } from './hook-event.js';
import { Inbox, isUsers } from './inbox.js';
import { Meter } from './meter.js';
import { ModelAccess } from './model-access.js';
import { type Choices, Permissions } from './permissions.js';
import { Prompts } from './prompts.js';
import { INTERRUPTED_NOTE, recover } from './recovery.js';
import type { Services, SessionScope } from './scope.js';
import { SystemPrompt } from './system-prompt.js';
import { Toolbox } from './toolbox.js';
import { TrustOffer } from './trust-question.js';
import { hookTurnEnd, hookTurnStart } from './turn-hooks.js';
import { runTurn, type TurnEnd } from './turn.js';

/** A turn, or a command that must have the session to itself. */
interface Activity {
  startedAt: number;
  done: Promise<void>;
}

export interface SubmitOptions {
  display?: string;
  attachments?: StoredAttachment[];
  /** Nobody will come to answer the prompts of its turn. */
  unattended?: boolean;
  whenBusy?: 'queue' | 'steer' | 'interrupt';
  /** Whether whoever sent it is still there to take it back. */
  hasSender?: () => boolean;
}

/** It runs while the session is being built, so an extension must not use the session before `wake`. */
export type ExtensionMaker = (session: Session) => Extension[];

/** One conversation: takes inputs, runs their turns one after another, and tells its viewers. */
export class Session implements SessionScope {
  readonly lineage = [];
  readonly feed: Feed;
  readonly prompts: Prompts;
  readonly terminals: Terminals;
  readonly checkpoints: TurnCheckpoints;
  readonly permissions: Permissions;
  readonly tools: Toolbox;
  readonly systemPrompt: SystemPrompt;
  readonly meter = new Meter(this);
  readonly compactor = new Compactor(this);
  onStateChange = () => {};
  lastTurnEnd: TurnEnd | undefined;
  /** How each queued or running input was submitted, by admission id. */
  private readonly manners = new Map<string, SubmitOptions>();
  private readonly notesForModel: string[] = [];
  readonly extensions: Extension[];
  private readonly inbox: Inbox;
  readonly model: ModelAccess;
  private readonly lifetime = new AbortController();
  private interruption = newInterruption();
  private activity: Activity | undefined;
  private reportedProblem: string | undefined;
  private reportedOddValues: string[] = [];

  constructor(
    readonly services: Services,
    readonly log: SessionLog,
    extend: ExtensionMaker,
  ) {
    this.permissions = new Permissions(services.config, log.header.cwd, (message) => this.notify('warning', message));
    this.model = new ModelAccess(this, this.lifetime.signal);
    const allTools = () => this.extensions.flatMap((extension) => extension.tools?.() ?? []);
    this.tools = new Toolbox(allTools, services.config, log);
    this.extensions = [new TrustOffer(this, this.lifetime.signal), new FirstStart(this), ...extend(this)];
    recover(log, this.tools);
    this.feed = new Feed(this.id, toItems(log.branch));
    this.prompts = new Prompts(this.feed, () => this.inbox.generation);
    const { mode = null, refuses_bypass = false } = lastEntry(log.entries, 'permissions') ?? {};
    this.permissions.choices = { mode, refuses_bypass };
    this.terminals = new Terminals({
      workspace: log.header.cwd,
      hermesHome: services.config.home.root,
      isAttended: () => this.feed.isAttended,
      onChange: () => this.publishState(),
      notify: (level, text) => this.notify(level, text),
    });
    this.checkpoints = new TurnCheckpoints(this, this.lifetime.signal);
    this.systemPrompt = new SystemPrompt(this, () => this.extensions.flatMap((each) => each.promptSections?.() ?? []));
    this.inbox = new Inbox(log);
  }

  get id(): string {
    return this.log.header.id;
  }

  get state(): SessionState {
    const { header, entries } = this.log;
    return {
      running: this.activity !== undefined,
      pending: this.inbox.queued,
      revision: entries.length,
      execution_generation: this.inbox.generation,
      info: {
        title: header.title,
        model: this.model.id,
        ...this.model.info,
        cwd: header.cwd,
        mode: this.permissions.mode,
        bypass: this.permissions.bypass,
        tool_progress: this.services.config.settings['display.tool_progress'],
        kept: this.feed.isKept,
        demo: this.services.demoModel !== undefined,
        context_tokens: this.compactor.tokens,
        cost_usd: this.meter.cost,
        context_window: this.model.contextWindow,
        turn_started_at: this.activity?.startedAt ?? null,
        processes: this.terminals.processes,
        ...this.extensions.reduce((info, extension) => ({ ...info, ...extension.info?.() }), {}),
      },
    };
  }

  get hasWork(): boolean {
    const hasProcess = this.terminals.processes.some(({ state }) => state === 'running');
    return this.activity !== undefined || hasProcess || this.extensions.some((extension) => extension.hasWork?.());
  }

  /** Aborts at the next interrupt. */
  get untilInterrupted(): AbortSignal {
    return this.interruption.signal;
  }

  async loadAddedCommands(): Promise<AddedCommand[]> {
    await Promise.allSettled(this.extensions.map(async (extension) => extension.loadCommands?.()));
    return this.extensions.flatMap((extension) => extension.commands?.() ?? []);
  }

  extension<Kind extends Extension>(kind: abstract new (...parts: never[]) => Kind): Kind {
    const found = this.extensions.find((extension): extension is Kind => extension instanceof kind);
    if (!found) throw new Error(`${kind.name} was not wired in`);
    return found;
  }

  restate(): string[] {
    return this.extensions.flatMap((extension) => extension.restate?.() ?? []);
  }

  async hook(occurrence: Occurrence, signal: AbortSignal): Promise<HookAnswer> {
    try {
      return combine(await Promise.all(this.extensions.map(async (each) => each.hook?.(occurrence, signal))));
    } catch (error) {
      if (!signal.aborted) this.services.debugLog(`The ${occurrence.name} hooks failed`, error);
      return { block: `The hooks could not be asked: ${messageOf(error)}` };
    }
  }

  snapshot(): Snapshot {
    return {
      ...this.state,
      session_id: this.id,
      subscription_id: newId(),
      replay_epoch: this.feed.epoch,
      last_sequence: this.feed.lastSequence,
      messages: this.feed.transcript,
      prompts: this.prompts.open,
      unsent: this.inbox.unsent,
    };
  }

  /** Starts what had to wait for a viewer: the first-run questions, and inputs that an earlier engine left queued. */
  wake(): void {
    if (this.lifetime.signal.aborted) return;
    this.model.getReady();
    for (const extension of this.extensions) extension.wake?.();
    this.work();
  }

  choose(changes: Partial<Choices>): void {
    this.permissions.choices = { ...this.permissions.choices, ...changes };
    this.log.append({ type: 'permissions', ...this.permissions.choices });
    this.publishState();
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
    if (isNew) this.manners.set(admissionId, options);
    if (isNew) for (const extension of this.extensions) extension.onInput?.();
    if (isNew && options.whenBusy === 'interrupt' && this.feed.turn) this.abortActivity();
    if (this.activity) this.publishState();
    else this.work();
    return this.inbox.receipt(admissionId);
  }

  requeue(inputs: Input[]): void {
    this.inbox.requeue(inputs);
    this.publishState();
  }

  /** Words for the model alone. During a turn they wait for its next request. */
  tellModel(text: string): void {
    this.notesForModel.push(text);
    if (!this.feed.turn) this.deliverNews();
  }

  deliverNews(): void {
    const notes = [...this.terminals.takeNews().map((news) => `[${news}]`), ...this.notesForModel.splice(0)];
    for (const text of notes) this.log.append({ type: 'note', text });
    const steering = this.inbox.queued.filter(
      ({ admission_id, attachments }) =>
        this.feed.turn && !attachments && this.manners.get(admission_id)?.whenBusy === 'steer',
    );
    for (const input of steering) {
      this.manners.delete(input.admission_id);
      this.feed.emit({ type: 'message.start', payload: { ...input, id: this.inbox.steer(input) } });
      this.publishState();
    }
  }

  receipt(admissionId: string): Receipt {
    return this.inbox.receipt(admissionId);
  }

  /** What is queued behind it is left to run. */
  cancel(admissionId: string): Receipt {
    this.handBack(this.inbox.queued.filter((input) => input.admission_id === admissionId));
    if (this.feed.turn?.admission_id === admissionId) this.abortActivity();
    this.publishState();
    return this.inbox.receipt(admissionId);
  }

  /** Runs a task with the session to itself: it shows as running, inputs queue behind it, and an interrupt ends it. */
  async occupy<Outcome>(task: (signal: AbortSignal) => Promise<Outcome>): Promise<Outcome> {
    if (this.activity) throw new RequestError('session_busy', 'A turn is running; wait for it to end, or stop it.');
    let finish!: () => void;
    this.activity = { startedAt: Date.now(), done: new Promise((resolve) => (finish = resolve)) };
    try {
      const running = task(this.untilInterrupted);
      this.publishState();
      return await running;
    } finally {
      this.activity = undefined;
      finish();
      this.work();
      if (!this.activity && !this.lifetime.signal.aborted) for (const each of this.extensions) each.onIdle?.();
      if (!this.activity) this.publishState();
    }
  }

  /** Queued inputs go back to the user, so that nothing more is sent until they choose to. */
  interrupt(): void {
    this.abortActivity();
    // Those of background tasks too, since the key that interrupts must always clear the dialog.
    this.prompts.cancelApprovals();
    this.handBack(this.inbox.queued);
    this.publishState();
  }

  /** Takes this message and all after it out of the conversation, and hands it back unless `notice` says otherwise. */
  rewind({ id, admission_id }: EntryOf<'user'>, notice?: string): void {
    this.log.branchBefore(id);
    const shown = this.feed.transcript.map((item) => item.id);
    const ids = shown.includes(id) ? shown.slice(shown.indexOf(id)) : [];
    this.feed.emit({ type: 'message.discard', payload: { ids } });
    const input = this.inbox.input(admission_id);
    // The branch lasts only through an entry appended to it.
    if (input && !notice) this.handBack([input]);
    else this.notify('info', notice ?? 'Later turns were taken back.');
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    this.interrupt();
    await this.activity?.done;
    await Promise.allSettled(this.extensions.map(async (extension) => extension.close?.()));
    await this.terminals.close();
    this.log.close();
  }

  notify(level: NoticeItem['level'], text: string): void {
    const { id } = this.log.append({ type: 'notice', level, text });
    this.feed.emit({ type: 'notice', payload: { role: 'notice', id, level, text } });
  }

  async refreshConfig(): Promise<void> {
    const { config } = this.services;
    const { settings } = config;
    await config.refresh();
    if (config.settings !== settings) this.publishState();
    if (config.problem && config.problem !== this.reportedProblem) {
      this.notify('warning', `${config.problem} The last good settings stay in force.`);
    }
    this.reportedProblem = config.problem;
    for (const text of config.oddValues) if (!this.reportedOddValues.includes(text)) this.notify('warning', text);
    this.reportedOddValues = config.oddValues;
  }

  publishState(): void {
    this.feed.emit({ type: 'session.info', payload: this.state });
    this.onStateChange();
  }

  private abortActivity(): void {
    this.interruption.abort();
    if (!this.lifetime.signal.aborted) this.interruption = newInterruption();
  }

  private work(): void {
    const [input] = this.inbox.queued;
    if (this.activity || !input || this.lifetime.signal.aborted) return;
    void this.occupy((signal) => this.takeTurn(input, signal));
  }

  private async takeTurn(input: Input, signal: AbortSignal): Promise<void> {
    const messageId = this.inbox.start(input);
    this.model.beginTurn(this.inbox.generation === 1);
    const { admission_id } = input;
    this.feed.turn = { execution_generation: this.inbox.generation, admission_id };
    this.feed.isTurnUnattended = this.manners.get(admission_id)?.unattended ?? false;
    this.feed.emit({ type: 'message.start', payload: { ...input, id: messageId } });

    const prepare = async () => {
      // A checkpoint that a background task holds open would hide this turn's changes from /undo.
      await this.checkpoints.afterTurn(signal);
      await Promise.all(this.extensions.map(async (extension) => extension.beforeTurn?.(signal, input)));
      await hookTurnStart(this, input.text, this.inbox.generation === 1, signal);
    };
    const end = await runTurn(this, this.model, signal, prepare);
    this.lastTurnEnd = end;
    this.model.endTurn();
    await hookTurnEnd(this, input.text, end, signal);
    await this.checkpoints.afterTurn(signal);
    this.windUp(input, messageId, end);
    this.manners.delete(admission_id);
    const error = end.outcome === 'failed' ? end.reason : undefined;
    this.feed.emit({
      type: 'message.complete',
      payload: { admission_id, text: end.text, outcome: end.outcome, error },
    });
    this.feed.turn = undefined;
    this.feed.isTurnUnattended = false;
    if (this.notesForModel.length > 0) this.deliverNews();
    for (const extension of this.extensions)
      extension.afterTurn?.(input, signal.aborted ? { ...end, outcome: 'interrupted' } : end);
  }

  private windUp(input: Input, messageId: string, { outcome, reason, refused }: TurnEnd): void {
    if (outcome === 'interrupted') {
      this.log.append({ type: 'note', text: INTERRUPTED_NOTE });
      this.notify(reason ? 'warning' : 'info', reason ?? 'Interrupted.');
      // After an expiry the user is away, and what they queued assumed that this turn would finish.
      if (reason) this.handBack(this.inbox.queued);
    } else if (outcome === 'failed') {
      // With no composer to go back to, the input stays in the conversation for a resume, unless it would fail that too.
      const isWithdrawn = (refused || this.feed.isAttended) && this.withdrawIfUnanswered(messageId);
      this.notify('error', reason ?? 'The turn failed.');
      this.handBack([...(isWithdrawn ? [input] : []), ...this.inbox.queued]);
    } else if (reason) {
      this.notify('warning', reason);
    }
    if (outcome === 'completed' && this.services.config.settings['display.runtime_footer.enabled']) {
      const { model, context_tokens, context_window, cwd } = this.state.info;
      this.notify('info', `${model} · ${Math.round((100 * context_tokens) / context_window)}% context · ${cwd}`);
    }
    this.inbox.finish(input.admission_id, outcome);
    try {
      this.log.flush(true);
    } catch (error) {
      if (messageOf(error) !== reason) this.notify('error', messageOf(error));
    }
  }

  private withdrawIfUnanswered(messageId: string): boolean {
    const latest = this.log.branch.findLast(
      (entry) => entry.type === 'user' || (entry.type === 'assistant' && entry.content.length > 0),
    );
    if (latest?.id !== messageId) return false;
    this.log.branchBefore(messageId);
    this.feed.emit({ type: 'message.discard', payload: { ids: [messageId] } });
    return true;
  }

  private handBack(inputs: Input[]): void {
    if (inputs.length === 0) return;
    this.inbox.handBack(inputs);
    const claimed = inputs.filter((input) => this.manners.get(input.admission_id)?.hasSender?.());
    for (const { admission_id } of inputs) this.manners.delete(admission_id);
    if (!inputs.some(isUsers)) return;
    this.feed.emit({
      type: 'prompt.returned',
      payload: { inputs: inputs.filter(isUsers), claimed: claimed.map((input) => input.input_id) },
    });
  }
}

function newInterruption(): AbortController {
  const controller = new AbortController();
  // One listener for each call of a reply is no leak.
  setMaxListeners(0, controller.signal);
  return controller;
}
