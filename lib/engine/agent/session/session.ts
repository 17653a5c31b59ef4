import type { SessionState, Snapshot } from '../../../protocol/shapes.js';
import { messageOf } from '../../../base/errors.js';
import { Terminals } from '../../workspace/terminals.js';
import { newId } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { TurnCheckpoints } from '../turn/checkpoints.js';
import { Compactor } from '../context/compaction/compactor.js';
import { lastEntry, toItems } from '../conversation.js';
import type { Extension } from './extension.js';
import { Feed, type Notify } from '../feed.js';
import { FirstStart } from './first-start.js';
import { combine, type HookAnswer, type Occurrence } from '../hooks.js';
import { Meter } from '../model/meter.js';
import { ModelAccess } from '../model/access.js';
import { type Choices, Permissions } from '../approvals/permissions.js';
import { Prompts } from '../prompts.js';
import { recover } from './recovery.js';
import type { Services, SessionScope } from './scope.js';
import { SystemPrompt } from '../context/system-prompt.js';
import { Toolbox } from '../toolbox/toolbox.js';
import { TrustOffer } from '../approvals/trust-question.js';
import { type RunningWork, SessionWork, type Work } from '../running-work.js';
import type { Assignment, QueuedSubagent } from '../toolbox/tool.js';
import { Subagent } from '../turn/subagent.js';
import { Gate, type OpenGate } from '../approvals/gate.js';
import { type AskAside, sideRequest } from '../model/side-request.js';
import { TurnQueue } from './turn-queue.js';
import { Activity } from './activity.js';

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
  extensions: Extension[] = [];
  readonly turns: TurnQueue;
  readonly model: ModelAccess;
  readonly work: SessionWork;
  readonly activity: Activity;
  private readonly lifetime = new AbortController();
  private reportedProblem: string | undefined;
  private reportedOddValues: string[] = [];

  constructor(
    readonly services: Services,
    readonly log: SessionLog,
    work: RunningWork,
  ) {
    this.work = new SessionWork(work, this.id);
    this.activity = new Activity(this.work, this.lifetime.signal, {
      onChange: this.publishState,
      onFree: () => this.offerTurn(),
      onStop: () => this.interrupt(),
    });
    this.permissions = new Permissions(services.config, log.header.cwd, (message) => this.notify('warning', message));
    this.model = new ModelAccess(this, this.lifetime.signal);
    const allTools = () => this.extensions.flatMap((extension) => extension.tools?.() ?? []);
    this.tools = new Toolbox(allTools, services.config, log);
    this.feed = new Feed(this.id);
    this.prompts = new Prompts(this.feed, () => this.turns.inbox.generation);
    const { mode = null, refuses_bypass = false } = lastEntry(log.entries, 'permissions') ?? {};
    this.permissions.choices = { mode, refuses_bypass };
    this.terminals = new Terminals({
      workspace: log.header.cwd,
      hermesHome: services.config.home.root,
      isAttended: () => this.feed.isAttended,
      onChange: this.publishState,
      notify: this.notify,
      listProcess: (id, title, stop) => this.work.add({ kind: 'process', id, title }, stop),
    });
    this.checkpoints = new TurnCheckpoints(this, this.lifetime.signal);
    this.systemPrompt = new SystemPrompt(this, () => this.extensions.flatMap((each) => each.promptSections?.() ?? []));
    this.turns = new TurnQueue(this, this.lifetime.signal);
  }

  /** Takes the extensions, which are built on its parts, and brings a reopened conversation to rest. */
  open(extensions: Extension[]): void {
    this.extensions = [new TrustOffer(this, this.lifetime.signal), new FirstStart(this), ...extensions];
    recover(this.log, this.turns.inbox, this.tools);
    this.feed.load(toItems(this.log.branch));
  }

  get id(): string {
    return this.log.header.id;
  }

  get state(): SessionState {
    const { header, entries } = this.log;
    return {
      running: this.activity.current !== undefined,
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
        turn_started_at: this.activity.current?.startedAt ?? null,
        processes: this.terminals.processes,
        ...this.extensions.reduce((info, extension) => ({ ...info, ...extension.info?.() }), {}),
      },
    };
  }

  get omissions(): string[] {
    return this.extensions.flatMap((extension) => extension.omissions?.() ?? []);
  }

  /** Resolves once what the extensions offer has been discovered, or they have had their time. */
  async ready(): Promise<void> {
    await Promise.allSettled(this.extensions.map(async (each) => each.ready?.(this.activity.untilInterrupted)));
  }

  readonly queueSubagent = (assignment: Assignment, place = { cwd: this.log.header.cwd }): QueuedSubagent =>
    new Subagent(this, assignment, place);

  readonly openGate: OpenGate = (listener, isUsersOwn) => new Gate(this, listener, isUsersOwn);

  readonly sideRequest: AskAside = (request) => sideRequest(this, request);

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
    for (const each of [...this.extensions, ...this.work.list()]) each.wake?.();
    this.turns.startNext();
  }

  readonly choose = (changes: Partial<Choices>): void => {
    this.permissions.choices = { ...this.permissions.choices, ...changes };
    this.log.append({ type: 'permissions', ...this.permissions.choices });
    this.publishState();
  };

  /** Queued inputs go back to the user, so that nothing more is sent until they choose to. */
  interrupt(): void {
    this.activity.abort();
    // Those of background tasks too, since the key that interrupts must always clear the dialog.
    this.prompts.cancelApprovals();
    this.turns.handBack(this.turns.inbox.queued);
    this.publishState();
  }

  /** What /stop does. Returns what was running. */
  stop(): Work[] {
    const stopped = this.work.stop();
    this.interrupt();
    return stopped;
  }

  async close(): Promise<void> {
    this.lifetime.abort();
    this.interrupt();
    await this.activity.current?.ended;
    // Extensions come first, so that a goal leaves the list to be resumed later, and is not paused.
    const closing = this.extensions.map(async (extension) => extension.close?.());
    await Promise.allSettled([...closing, ...this.work.stop().map(({ ended }) => ended)]);
    await this.terminals.close();
    this.log.close();
  }

  readonly notify: Notify = (level, text) => {
    const { id } = this.log.append({ type: 'notice', level, text });
    this.feed.emit({ type: 'notice', payload: { role: 'notice', id, level, text } });
  };

  readonly refreshConfig = async (): Promise<void> => {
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
  };

  readonly publishState = (): void => {
    this.feed.emit({ type: 'session.info', payload: this.state });
    this.onStateChange();
  };

  private offerTurn(): void {
    this.turns.startNext();
    if (!this.activity.current && !this.lifetime.signal.aborted) for (const each of this.extensions) each.onIdle?.();
  }
}
