import { setMaxListeners } from 'node:events';
import { RequestError } from '../../../protocol/errors.js';
import type { NoticeItem, SessionState, Snapshot } from '../../../protocol/shapes.js';
import { messageOf } from '../../../base/errors.js';
import { Terminals } from '../../workspace/terminals.js';
import { newId } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { TurnCheckpoints } from '../turn/checkpoints.js';
import { Compactor } from '../context/compaction/compactor.js';
import { lastEntry, toItems } from '../context/conversation.js';
import type { AddedCommand, Extension } from './extension.js';
import { Feed } from './feed.js';
import { FirstStart } from './first-start.js';
import { combine, type HookAnswer, type Occurrence } from './hook-event.js';
import { Meter } from '../model/meter.js';
import { ModelAccess } from '../model/access.js';
import { type Choices, Permissions } from '../approvals/permissions.js';
import { Prompts } from '../approvals/prompts.js';
import { recover } from './recovery.js';
import type { Services, SessionScope } from './scope.js';
import { SystemPrompt } from '../context/system-prompt.js';
import { Toolbox } from '../toolbox/toolbox.js';
import { TrustOffer } from '../approvals/trust-question.js';
import { TurnQueue } from './turn-queue.js';

/** A turn, or a command that must have the session to itself. */
interface Activity {
  startedAt: number;
  done: Promise<void>;
}

/** It runs while the session is being built, so an extension must not use the session before `wake`. */
export type ExtensionMaker = (session: Session) => Extension[];

/** One conversation: its parts, what its viewers are told of it, and the one activity that has it at a time. */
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
  readonly extensions: Extension[];
  readonly turns: TurnQueue;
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
    this.prompts = new Prompts(this.feed, () => this.turns.inbox.generation);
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
    this.turns = new TurnQueue(this, this.lifetime.signal);
  }

  get id(): string {
    return this.log.header.id;
  }

  get state(): SessionState {
    const { header, entries } = this.log;
    return {
      running: this.isOccupied,
      pending: this.turns.inbox.queued,
      revision: entries.length,
      execution_generation: this.turns.inbox.generation,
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

  get isOccupied(): boolean {
    return this.activity !== undefined;
  }

  get hasWork(): boolean {
    const hasProcess = this.terminals.processes.some(({ state }) => state === 'running');
    return this.isOccupied || hasProcess || this.extensions.some((extension) => extension.hasWork?.());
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

  deliverNews(): void {
    this.turns.deliverNews();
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
      unsent: this.turns.inbox.unsent,
    };
  }

  /** Starts what had to wait for a viewer: the first-run questions, and inputs that an earlier engine left queued. */
  wake(): void {
    if (this.lifetime.signal.aborted) return;
    this.model.getReady();
    for (const extension of this.extensions) extension.wake?.();
    this.turns.startNext();
  }

  choose(changes: Partial<Choices>): void {
    this.permissions.choices = { ...this.permissions.choices, ...changes };
    this.log.append({ type: 'permissions', ...this.permissions.choices });
    this.publishState();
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
      this.turns.startNext();
      if (!this.activity && !this.lifetime.signal.aborted) for (const each of this.extensions) each.onIdle?.();
      if (!this.activity) this.publishState();
    }
  }

  /** Queued inputs go back to the user, so that nothing more is sent until they choose to. */
  interrupt(): void {
    this.abortActivity();
    // Those of background tasks too, since the key that interrupts must always clear the dialog.
    this.prompts.cancelApprovals();
    this.turns.handBack(this.turns.inbox.queued);
    this.publishState();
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

  abortActivity(): void {
    this.interruption.abort();
    if (!this.lifetime.signal.aborted) this.interruption = newInterruption();
  }
}

function newInterruption(): AbortController {
  const controller = new AbortController();
  // One listener for each call of a reply is no leak.
  setMaxListeners(0, controller.signal);
  return controller;
}
