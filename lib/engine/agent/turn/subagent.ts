import type { SessionEvent } from '../../../protocol/events.js';
import type { NoticeItem, ToolItem } from '../../../protocol/shapes.js';
import { clipEnd, tail } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import { newId } from '../../store/sessions/records.js';
import { SessionLog } from '../../store/sessions/session-log.js';
import { Compactor } from '../context/compaction/compactor.js';
import { Feed } from '../feed.js';
import type { HookAnswer, Occurrence } from '../hooks.js';
import { Meter } from '../model/meter.js';
import type { SessionScope } from '../session/scope.js';
import { Toolbox } from '../toolbox/toolbox.js';
import type { Assignment } from '../toolbox/tool.js';
import type { TurnEnd } from '../conversation.js';
import { runTurn } from './turn.js';

const MAX_NAME_LENGTH = 40;
const MAX_SHOWN_REPORT = 4000;
// These belong to the conversation with the user, which a subagent is not part of.
const WITHHELD_TOOLSETS = ['clarify', 'memory', 'todo', 'cronjob'];
const BRIEF =
  'You are a subagent. Do this one task, then end with a short, complete report: it is all that the agent who sent ' +
  'you will see. Give findings with paths, what you changed, and what is unverified. You cannot ask questions.';

/** An agent with a conversation of its own, inside its parent's turn, policy and queue of prompts. */
export class Subagent implements SessionScope {
  readonly log: SessionLog;
  readonly feed: Feed;
  readonly tools: Toolbox;
  readonly lineage: string[];
  readonly meter = new Meter(this);
  readonly compactor = new Compactor(this);
  private item: ToolItem;

  constructor(
    private readonly parent: SessionScope,
    private readonly assignment: Assignment,
    { parentItemId, cwd }: { parentItemId?: string; cwd: string },
  ) {
    const { config } = parent.services;
    this.lineage = [...parent.lineage, `subagent "${clipEnd(oneLine(assignment.goal), MAX_NAME_LENGTH)}"`];
    this.log = SessionLog.inMemory(parent.log.header);
    this.meter.reportTo(parent.meter);
    this.log.append({ type: 'cwd', path: cwd });
    this.feed = new Feed(parent.log.header.id);
    this.feed.join({
      drives: true,
      get attends() {
        return parent.feed.isAttended;
      },
      send: (event) => this.relay(event),
    });

    const mayDelegate = assignment.mayDelegate && this.lineage.length < config.settings['delegation.max_spawn_depth'];
    const withheld = mayDelegate ? WITHHELD_TOOLSETS : [...WITHHELD_TOOLSETS, 'delegation'];
    const inherited = () => parent.tools.enabled.filter(({ toolset }) => !withheld.includes(toolset));
    this.log.append({ type: 'toolsets', names: ['all'] });
    this.tools = new Toolbox(inherited, config, this.log);

    const summary = clipEnd(assignment.goal, 500);
    this.item = { role: 'tool', id: newId(), parent_id: parentItemId, name: 'subagent', summary, state: 'queued' };
    parent.feed.emit({ type: 'tool.start', payload: this.item });
  }

  get services() {
    return this.parent.services;
  }

  get work() {
    return this.parent.work;
  }

  get prompts() {
    return this.parent.prompts;
  }

  get permissions() {
    return this.parent.permissions;
  }

  get terminals() {
    return this.parent.terminals;
  }

  get checkpoints() {
    return this.parent.checkpoints;
  }

  get model() {
    return this.parent.model;
  }

  /** The same as the parent's, which therefore must not speak of the tools withheld here. */
  get systemPrompt() {
    return this.parent.systemPrompt;
  }

  /** Its conversation ends with it, so news waits for the session's own. */
  deliverNews(): void {}

  queueSubagent(assignment: Assignment, place: { parentItemId?: string; cwd: string }): Subagent {
    return new Subagent(this, assignment, place);
  }

  restate(): string[] {
    return [];
  }

  async run(signal: AbortSignal): Promise<TurnEnd> {
    const { goal, context } = this.assignment;
    const text = [BRIEF, `Task: ${goal}`, context && `Context: ${context}`].filter(Boolean).join('\n\n');
    this.log.append({ type: 'user', admission_id: this.item.id, text });
    const started_at = Date.now();
    this.item = { ...this.item, state: 'running', started_at };
    this.parent.feed.emit({ type: 'tool.update', payload: this.item });

    const end = await runTurn(this, this.model.forTask(this.assignment.task ?? 'delegation'), signal);
    const state = ({ completed: 'succeeded', failed: 'failed', interrupted: 'cancelled' } as const)[end.outcome];
    const output = tail(end.reason ?? end.text, MAX_SHOWN_REPORT);
    const duration_ms = Date.now() - started_at;
    this.complete({ ...this.item, state, output, duration_ms });
    const extra = { child_status: end.outcome, child_summary: end.text, duration_ms };
    await this.hook({ name: 'subagent_stop', extra }, signal);
    return end;
  }

  notify(level: NoticeItem['level'], text: string): void {
    this.parent.notify(level, `In ${this.lineage.at(-1)}: ${text}`);
  }

  hook(occurrence: Occurrence, signal: AbortSignal): Promise<HookAnswer> {
    return this.parent.hook({ ...occurrence, extra: { subagent: this.assignment.goal, ...occurrence.extra } }, signal);
  }

  refreshConfig(): Promise<void> {
    return this.parent.refreshConfig();
  }

  publishState(): void {
    this.parent.publishState();
  }

  /** Its calls show in the parent's tool log. What it says stays with it until its report. */
  private relay({ type, payload }: SessionEvent): void {
    if (type !== 'tool.start' && type !== 'tool.update' && type !== 'tool.complete') return;
    const nested = { ...payload, parent_id: payload.parent_id ?? this.item.id };
    if (type === 'tool.complete') this.complete(nested);
    else this.parent.feed.emit({ type, payload: nested });
  }

  private complete(item: ToolItem): void {
    this.parent.log.append({ type: 'tool_result', call_id: '', text: '', item });
    this.parent.feed.emit({ type: 'tool.complete', payload: item });
  }
}
