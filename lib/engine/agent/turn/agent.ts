import { SeenFiles } from '../../workspace/seen-files.js';
import type { ToolState } from '../../../protocol/values.js';
import { environmentForCommands } from '../../../config/providers/credentials.js';
import { ShellVariables } from '../../workspace/variables.js';
import type { Terminals } from '../../workspace/terminals.js';
import type { Workspace } from '../../workspace/workspace.js';
import { newId } from '../../store/sessions/records.js';
import type { Model } from '../../models/model.js';
import type { LoadFilter } from '../../secrets/notes.js';
import type { Services } from '../services.js';
import type { ModelAccess } from '../model/access.js';
import type { Prompts } from '../prompts.js';
import type { Permissions } from '../approvals/permissions.js';
import type { SystemPrompt } from '../context/system-prompt.js';
import { Meter } from '../model/meter.js';
import { Compactor } from '../context/compaction/compactor.js';
import { type AskAside, askAside } from '../model/side-request.js';
import { Gate, type OpenGate } from '../approvals/gate.js';
import { SubfolderRules } from '../context/project-instructions.js';
import type { TurnEnd } from '../conversation.js';
import { combine, contextNote, type HookCall } from '../hooks.js';
import type { Assignment, QueuedSubagent, ToolContext } from '../toolbox/tool.js';
import { notePlanMode, stateOfWork } from '../context/notes.js';
import type { TurnCheckpoints } from './checkpoints.js';
import { type Conversation, Subagent, type SubagentPlace } from './subagent.js';
import type { StartCall } from './call-batch.js';
import { CallRun } from './call-run.js';
import { Guardrails } from './guardrails.js';
import { goesOn } from './stop-hooks.js';
import { converse, failedBy, MessageRefused } from './turn.js';
import { TurnRequests } from './turn-requests.js';

/** What a session's agent shares with every subagent below it. */
interface SharedParts {
  services: Services;
  model: ModelAccess;
  prompts: Prompts;
  permissions: Permissions;
  workspace: Workspace;
  terminals: Terminals;
  secrets: LoadFilter;
  reviewEdit: ToolContext['reviewEdit'];
  checkpoints: TurnCheckpoints;
  /** Subagents get the same, so it must not speak of the tools that are withheld from them. */
  systemPrompt: SystemPrompt;
  refreshConfig: () => Promise<void>;
  publishState: () => void;
}

/** Puts together what takes turns in one conversation, and hands each part what it uses. */
export class Agent {
  readonly meter: Meter;
  readonly compactor: Compactor;
  private readonly variables: ShellVariables;

  constructor(
    private readonly shared: SharedParts,
    private readonly conversation: Conversation,
    parent?: Agent,
  ) {
    this.variables = new ShellVariables(conversation.log, parent?.variables);
    const { services, model, prompts, publishState } = shared;
    const { log, feed, notify } = conversation;
    const restate = () => [
      ...stateOfWork(log, shared.workspace, shared.terminals.processes),
      ...conversation.restate(),
    ];
    const { sideRequest } = this;
    this.meter = new Meter({ config: services.config, log, prompts, notify, publishState });
    this.compactor = new Compactor({ services, log, feed, model, sideRequest, notify, publishState, restate });
  }

  readonly sideRequest: AskAside = (request) =>
    askAside(
      { secrets: this.shared.secrets, models: this.shared.model, meter: this.meter, notify: this.conversation.notify },
      request,
    );

  readonly openGate: OpenGate = (listener, isUsersOwn) => {
    const {
      services: { config },
      permissions,
      prompts,
      refreshConfig,
    } = this.shared;
    const { log, notify } = this.conversation;
    return new Gate(
      { sessionId: log.header.id, config, permissions, variables: this.variables, prompts, notify, refreshConfig },
      listener,
      isUsersOwn,
    );
  };

  readonly startCall: StartCall = (call, options) => {
    const { workspace, checkpoints, permissions, secrets, refreshConfig } = this.shared;
    const { lineage, log, feed, tools, hook, notify } = this.conversation;
    const { openGate, contextOf } = this;
    const subfolderRules = new SubfolderRules(log, permissions, secrets, notify);
    return new CallRun(
      {
        lineage,
        log,
        feed,
        tools,
        workspace,
        checkpoints,
        subfolderRules,
        openGate,
        hook,
        secrets,
        refreshConfig,
        contextOf,
      },
      call,
      options,
    );
  };

  /** A turn for the user's message, which the log already holds, with its hooks and its checkpoint. Never rejects. */
  async answer(
    user_message: string,
    is_first_turn: boolean,
    signal: AbortSignal,
    prepare: () => Promise<unknown>,
  ): Promise<TurnEnd> {
    const { model, checkpoints, prompts } = this.shared;
    const { log, hook } = this.conversation;
    const tell = (name: HookCall['name'], extra = {}) => hook({ name, extra: { model: model.id, ...extra } }, signal);
    // What was held back between turns is no part of this one.
    prompts.takeHeldBack();
    model.beginTurn(is_first_turn);
    const end = await this.takeTurn(model, signal, async () => {
      await prepare();
      const { context, halt } = combine([
        is_first_turn ? await tell('on_session_start') : undefined,
        await tell('pre_llm_call', { user_message, is_first_turn }),
      ]);
      if (halt) throw new MessageRefused(`Not sent. ${halt}`);
      if (context) log.append({ type: 'note', text: contextNote(context) });
    });
    model.endTurn();
    const completed = end.outcome === 'completed';
    if (completed) await tell('post_llm_call', { user_message, assistant_response: end.text });
    // As in Hermes, this follows every turn; the session's close is `on_session_finalize`.
    await tell('on_session_end', { completed, interrupted: end.outcome === 'interrupted' });
    await checkpoints.afterTurn(signal);
    const heldBack = prompts.takeHeldBack();
    return heldBack.length > 0 ? { ...end, heldBack } : end;
  }

  /** `!command`. Typing it is the approval, unless it is destructive; the floor and deny rules still hold. */
  async runUserCommand(command: string, signal: AbortSignal): Promise<ToolState> {
    const itemId = newId();
    const call = { type: 'tool_call', id: itemId, name: 'terminal', input: { command } } as const;
    const state = await this.startCall({ call, itemId }, { signal, isUsersOwn: true }).execute();
    await this.shared.checkpoints.afterTurn(signal);
    return state;
  }

  /** A command whose output is to be part of a message. The user did not write it, so it is judged like the model's. */
  async runForMessage(command: string, signal: AbortSignal): Promise<{ state: ToolState; text: string }> {
    const itemId = newId();
    await this.shared.workspace.open(signal);
    const input = { command, workdir: this.shared.workspace.folder };
    const call = { type: 'tool_call', id: itemId, name: 'terminal', input } as const;
    let text = '';
    const state = await this.startCall({ call, itemId }, { signal, onResult: (said) => (text = said) }).execute();
    await this.shared.checkpoints.afterTurn(signal);
    return { state, text };
  }

  /** It works inside this agent's policy, spending cap and queue of prompts. */
  queueSubagent(assignment: Assignment, place: SubagentPlace): QueuedSubagent {
    const { services, model } = this.shared;
    const subagent = new Subagent(this.conversation, assignment, place, services.config);
    // What is changed beside the conversation has a checkpoint of its own, and belongs to no turn.
    const own = assignment.isBackground ? this.shared.checkpoints.forTask(`/bg ${assignment.goal}`) : undefined;
    const agent = new Agent(
      { ...this.shared, checkpoints: own ?? this.shared.checkpoints },
      subagent.conversation,
      this,
    );
    agent.meter.reportTo(this.meter);
    const task = assignment.task ?? 'delegation';
    return {
      history: subagent.conversation.log,
      itemId: subagent.itemId,
      cost: () => agent.meter.cost,
      steer: (message) => subagent.steer(message),
      run: (signal) =>
        subagent
          .run(() => agent.takeTurn(assignment.defined?.model ?? model.forTask(task), signal), signal)
          .finally(() => own?.afterTurn(signal)),
    };
  }

  private async takeTurn(model: Model, signal: AbortSignal, prepare?: () => Promise<unknown>): Promise<TurnEnd> {
    const { services, systemPrompt, prompts, refreshConfig, publishState } = this.shared;
    const { lineage, log, feed, tools, notify, hook } = this.conversation;
    const { meter, compactor, startCall, deliverNews, limit } = this;
    try {
      await refreshConfig();
      await this.shared.workspace.open(signal);
      await this.shared.permissions.readFarRules();
      await this.shared.checkpoints.forewarn(signal);
      await prepare?.();
      const parts = { log, feed, notify, meter, compactor, systemPrompt, tools, hook, publishState, deliverNews };
      const requests = new TurnRequests(parts, model, signal);
      const guardrails = new Guardrails(
        () => services.config.settings,
        () => prompts.hasAttendant,
      );
      const hasMoreToDo = goesOn(this.conversation);
      const mustReport = lineage.length > 0;
      return await converse({ log, notify, requests, startCall, limit, guardrails, mustReport, hasMoreToDo }, signal);
    } catch (error) {
      return signal.aborted ? { outcome: 'interrupted', text: '' } : failedBy(error, services, log.header.id);
    } finally {
      this.shared.terminals.spare.release();
    }
  }

  private readonly deliverNews = async (signal: AbortSignal): Promise<void> => {
    const isPlanning = this.shared.permissions.mode === 'plan';
    const hasSandbox = isPlanning && (await this.shared.permissions.hasSandbox());
    notePlanMode(this.conversation.log, isPlanning, hasSandbox);
    await this.conversation.deliverNews(signal);
  };

  private readonly limit = () => {
    const { services, model } = this.shared;
    if (this.conversation.lineage.length === 0) return { rounds: model.maxRounds, setting: 'agent.max_turns' };
    const setting = 'delegation.max_iterations';
    return { rounds: services.config.settings[setting], setting };
  };

  private readonly contextOf = (call: Pick<ToolContext, 'itemId' | 'cwd' | 'signal' | 'keep'>): ToolContext => {
    const {
      services: { config },
      permissions,
      workspace,
      terminals,
      prompts,
    } = this.shared;
    return {
      ...call,
      workspace,
      settings: config.settings,
      env: environmentForCommands(config, permissions.skillVariables),
      shellEnv: () => workspace.environment(permissions.skillVariables),
      variables: this.variables,
      passthrough: [...config.settings['terminal.env_passthrough'], ...permissions.skillVariables],
      terminals,
      seenFiles: new SeenFiles(this.conversation.log),
      secrets: this.shared.secrets,
      reviewEdit: this.shared.reviewEdit,
      readGuard: () => permissions.readGuard('deny', 'ask'),
      prompts,
      isSubagent: this.conversation.lineage.length > 0,
      queueSubagent: (assignment) => this.queueSubagent(assignment, { parentItemId: call.itemId, cwd: call.cwd }),
    };
  };
}
