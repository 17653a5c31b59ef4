import type { SessionState, Snapshot } from '../../../protocol/shapes.js';
import { messageOf } from '../../../base/errors.js';
import type { ToolState } from '../../../protocol/values.js';
import { Terminals } from '../../workspace/terminals.js';
import type { Backend } from '../../workspace/backend.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { SecretsFilter } from '../../secrets/filter.js';
import { type LoadFilter, withNote } from '../../secrets/notes.js';
import { newId } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { TurnCheckpoints } from '../turn/checkpoints.js';
import { Compactor } from '../context/compaction/compactor.js';
import { lastEntry, toItems } from '../conversation.js';
import type { Extension } from './extension.js';
import { Feed, type Notify, warningOnce } from '../feed.js';
import { combine, type Hook } from '../hooks.js';
import { Meter } from '../model/meter.js';
import { ModelAccess } from '../model/access.js';
import { type Choices, Permissions } from '../approvals/permissions.js';
import { Prompts } from '../prompts.js';
import { notePlace } from './place.js';
import { recover } from './recovery.js';
import type { Services } from '../services.js';
import { SystemPrompt } from '../context/system-prompt.js';
import { Toolbox } from '../toolbox/toolbox.js';
import { TrustOffer } from '../approvals/trust-question.js';
import { warningsOfFound } from '../approvals/found-warnings.js';
import { type RunningWork, SessionWork, type Work } from '../running-work.js';
import { Agent } from '../turn/agent.js';
import { TurnQueue } from './turn-queue.js';
import { Activity } from './activity.js';

/** One conversation: its parts, what its viewers are told of it, and the one activity that has it at a time. */
export class Session {
  readonly feed: Feed;
  readonly prompts: Prompts;
  readonly permissions: Permissions;
  readonly model: ModelAccess;
  readonly tools: Toolbox;
  readonly workspace: Workspace;
  readonly terminals: Terminals;
  readonly checkpoints: TurnCheckpoints;
  readonly systemPrompt: SystemPrompt;
  readonly agent: Agent;
  readonly work: SessionWork;
  readonly activity: Activity;
  readonly turns: TurnQueue;
  onStateChange = () => {};
  private filter: SecretsFilter | undefined;
  private extensions: Extension[] = [];
  private readonly lifetime = new AbortController();
  private reportedProblem: string | undefined;
  private reportedWarnings: string[] = [];

  constructor(
    readonly services: Services,
    readonly log: SessionLog,
    engineWork: RunningWork,
    backend: Backend,
  ) {
    const { config, demoModel } = services;
    const { notify, hook, secrets, refreshConfig, publishState } = this;
    const { signal } = this.lifetime;
    const work = (this.work = new SessionWork(engineWork, this.id));
    const feed = (this.feed = new Feed(this.id));
    const prompts = (this.prompts = new Prompts(feed, () => this.turns.inbox.generation));
    const warn = (text: string) => notify('warning', text);
    const workspace = (this.workspace = backend({
      launchFolder: log.header.cwd,
      warn,
      inform: (text) => notify('info', text),
      interrupted: () => this.activity.untilInterrupted,
      onOpen: () => notePlace(log, this.workspace.far?.id),
    }));
    const permissions = (this.permissions = new Permissions(config, log.header.cwd, warn, workspace));
    const { mode = null, refuses_bypass = false } = lastEntry(log.entries, 'permissions') ?? {};
    permissions.choices = { mode, refuses_bypass };
    const model = (this.model = new ModelAccess(
      { config, demoModel, log, prompts, notify, refreshConfig, publishState },
      signal,
    ));
    const tools = (this.tools = new Toolbox(
      () => this.extensions.flatMap((each) => each.tools?.() ?? []),
      config,
      log,
      () => feed.isAttended,
    ));
    const terminals = (this.terminals = new Terminals({
      workspace,
      hermesHome: config.home.root,
      permissions,
      isAttended: () => feed.isAttended,
      onChange: publishState,
      notify,
      filter: async (text) => (await (await secrets()).apply(text)).text,
      report: (text, display) => this.turns.report(text, display),
      listProcess: (id, title, stop) => work.add({ kind: 'process', id, title }, stop),
    }));
    const checkpoints = (this.checkpoints = new TurnCheckpoints(
      services,
      () => permissions.takesCheckpoints,
      workspace,
      log,
      notify,
      signal,
    ));
    const addedSections = () => this.extensions.flatMap((each) => each.promptSections?.() ?? []);
    const systemPrompt = (this.systemPrompt = new SystemPrompt(
      { config, log, permissions, model, notify, secrets },
      addedSections,
    ));
    this.agent = new Agent(
      {
        services,
        model,
        prompts,
        permissions,
        workspace,
        terminals,
        secrets,
        reviewEdit: async (...edit) =>
          (await Promise.all(this.extensions.map(async (each) => (await each.reviewEdit?.(...edit)) ?? []))).flat(),
        checkpoints,
        systemPrompt,
        refreshConfig,
        publishState,
      },
      {
        lineage: [],
        log,
        feed,
        tools,
        notify,
        hook,
        deliverNews: (turn) => this.turns.deliverNewsAndSteering(turn),
        hasMoreToDo: (turn) => this.turns.hasMoreToDo(turn),
        restate: () => this.extensions.flatMap((each) => each.restate?.() ?? []),
      },
    );
    const activity = (this.activity = new Activity(work, signal, {
      onChange: publishState,
      onFree: () => this.offerTurn(),
      onStop: () => this.interrupt(),
    }));
    this.turns = new TurnQueue(
      {
        log,
        feed,
        activity,
        notify,
        publishState,
        hook,
        extensions: () => this.extensions,
        answer: (...turn) => this.agent.answer(...turn),
        // Only a call starts a process, and that has loaded the filter.
        takeNews: () => terminals.takeNews().flatMap((news) => this.filter?.applyNow(news).text ?? []),
        footer: () => this.footer,
      },
      signal,
    );
  }

  /** Takes the extensions, which are built on its parts, and brings a reopened conversation to rest. */
  open(extensions: Extension[]): void {
    this.extensions = [
      new TrustOffer(this.permissions.project, this.prompts, this.notify, this.lifetime.signal, {
        onRead: () => this.nameWhatDoesNotHold(),
        onTrusted: () => this.wake(),
      }),
      ...extensions,
    ];
    recover(this.log, this.turns.inbox, this.tools);
    this.feed.load(toItems(this.log.branch));
  }

  get id(): string {
    return this.log.header.id;
  }

  get meter(): Meter {
    return this.agent.meter;
  }

  get compactor(): Compactor {
    return this.agent.compactor;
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
        place: this.workspace.far?.name,
        mode: this.permissions.mode,
        bypass: this.permissions.bypass,
        bypass_source: this.permissions.bypassSource,
        tool_progress: this.services.config.settings['display.tool_progress'],
        kept: this.feed.isKept,
        demo: this.services.demoModel !== undefined,
        context_tokens: this.compactor.tokens,
        cost_usd: this.meter.cost,
        spent_by_run: this.services.config.overrides.spentByRun,
        context_window: this.model.contextWindow,
        turn_started_at: this.activity.current?.startedAt ?? null,
        processes: this.terminals.processes,
        ...this.extensions.reduce((info, extension) => ({ ...info, ...extension.info?.() }), {}),
      },
    };
  }

  /** What is under way, less the background processes that nobody waits for, such as servers. */
  get workAhead(): Work[] {
    const isAwaited = (id: string) => this.terminals.background.some((each) => each.id === id && each.isAwaited);
    return this.work
      .list()
      .filter(({ id, kind, isDormant }) => kind !== 'detached' && !isDormant && (kind !== 'process' || isAwaited(id)));
  }

  get omissions(): string[] {
    return this.extensions.flatMap((extension) => extension.omissions?.() ?? []);
  }

  /** Resolves once what the extensions offer has been discovered, or they have had their time. */
  async ready(): Promise<void> {
    await Promise.allSettled(this.extensions.map(async (each) => each.ready?.(this.activity.untilInterrupted)));
  }

  runUserCommand(command: string): Promise<ToolState> {
    return this.activity.occupy(`!${command}`, (signal) => this.agent.runUserCommand(command, signal));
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
    if (this.feed.isAttended) this.reportWarnings();
    for (const each of [...this.extensions, ...this.work.list()]) each.wake?.();
    this.turns.startNext();
  }

  readonly choose = (changes: Partial<Choices>): void => {
    this.permissions.choose(changes);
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
    this.terminals.leaveKept();
    this.interrupt();
    await this.activity.current?.ended;
    // Extensions come first, so that a goal leaves the list to be resumed later, and is not paused.
    const closing = this.extensions.map(async (extension) => extension.close?.());
    await Promise.allSettled([...closing, ...this.work.stop().map(({ ended }) => ended)]);
    await this.terminals.close();
    await this.workspace.close();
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
    this.reportWarnings();
  };

  private reportWarnings(): void {
    const { warnings } = this.services.config;
    for (const text of warnings) if (!this.reportedWarnings.includes(text)) this.notify('warning', text);
    this.reportedWarnings = warnings;
  }

  readonly publishState = (): void => {
    this.feed.emit({ type: 'session.info', payload: this.state });
    this.onStateChange();
  };

  readonly secrets: LoadFilter = async () => {
    const { SecretsFilter } = await import('../../secrets/filter.js');
    const forbidden = () => this.permissions.readGuard('deny');
    return (this.filter ??= new SecretsFilter({
      workspace: this.log.header.cwd,
      place: this.workspace,
      config: this.services.config,
      forbidden,
    }));
  };

  private readonly hook: Hook = async (call, signal) => {
    try {
      const answer = combine(await Promise.all(this.extensions.map(async (each) => each.hook?.(call, signal))));
      for (const part of ['block', 'context'] as const)
        answer[part] &&= withNote(await (await this.secrets()).apply(answer[part], { signal }));
      return answer;
    } catch (error) {
      if (!signal.aborted) this.services.debugLog(`The ${call.name} hooks failed`, error);
      return { block: `The hooks could not be asked: ${messageOf(error)}` };
    }
  };

  private get footer(): string | undefined {
    if (!this.services.config.settings['display.runtime_footer.enabled']) return undefined;
    const { model, context_tokens, context_window, cwd, place } = this.state.info;
    return `${model} · ${Math.round((100 * context_tokens) / context_window)}% context · ${place ?? cwd}`;
  }

  private nameWhatDoesNotHold(): void {
    const { permissions, prompts } = this;
    for (const text of warningsOfFound(permissions, prompts.isAttended)) warningOnce(this.log, this.notify)(text);
    // Viewers were told of the bypass before the project was read.
    if (permissions.refusedBypass) this.publishState();
  }

  private offerTurn(): void {
    this.turns.startNext();
    if (!this.activity.current && !this.lifetime.signal.aborted) for (const each of this.extensions) each.onIdle?.();
  }
}
