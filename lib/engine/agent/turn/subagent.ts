import type { SessionEvent } from '../../../protocol/events.js';
import type { ToolItem } from '../../../protocol/shapes.js';
import { clipEnd, tail } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import type { Config } from '../../../config/config.js';
import { newId } from '../../store/sessions/records.js';
import { SessionLog } from '../../store/sessions/session-log.js';
import { Feed, type Notify } from '../feed.js';
import type { Hook } from '../hooks.js';
import { Toolbox } from '../toolbox/toolbox.js';
import type { Assignment } from '../toolbox/tool.js';
import type { TurnEnd } from '../conversation.js';

const MAX_NAME_LENGTH = 40;
const MAX_SHOWN_REPORT = 4000;
// These belong to the conversation with the user, which a subagent is not part of.
const WITHHELD_TOOLSETS = ['clarify', 'memory', 'todo', 'cronjob'];
const BRIEF =
  'You are a subagent. Do this one task, then end with a short, complete report: it is all that the agent who sent ' +
  'you will see. Give findings with paths, what you changed, and what is unverified. You cannot ask questions.';

/** What an agent has of its own, be it the session's or a subagent. */
export interface Conversation {
  /** The names of the subagents from the session down to this one; empty for the session itself. */
  lineage: readonly string[];
  log: SessionLog;
  feed: Feed;
  tools: Toolbox;
  notify: Notify;
  hook: Hook;
  /** Appends what has happened beside the conversation since the last request. */
  deliverNews: (signal: AbortSignal) => void | Promise<void>;
  /** Called when the model is done. True if it has been told something that it must still answer. */
  hasMoreToDo: (signal: AbortSignal) => Promise<boolean>;
  /** The notes to repeat after a compaction. */
  restate: () => string[];
}

export interface SubagentPlace {
  /** The call that it shows under in the tool log. */
  parentItemId?: string;
  /** By default, the workspace's folder. */
  cwd?: string;
}

/** A subagent's conversation, and how it shows in its parent's. */
export class Subagent {
  readonly conversation: Conversation;
  private item: ToolItem;
  private readonly steering: string[] = [];

  constructor(
    private readonly parent: Conversation,
    private readonly assignment: Assignment,
    { parentItemId, cwd }: SubagentPlace,
    config: Config,
  ) {
    const { goal, defined } = assignment;
    const label = defined ? `${defined.name}: ${goal}` : goal;
    const name = `subagent "${clipEnd(oneLine(label), MAX_NAME_LENGTH)}"`;
    const lineage = [...parent.lineage, name];
    const log = assignment.history ?? SessionLog.inMemory(parent.log.header);
    if (!assignment.history && cwd) log.append({ type: 'cwd', path: cwd });
    log.append({ type: 'toolsets', names: ['all'] });
    const feed = new Feed(parent.log.header.id, parent.feed.outputs);
    feed.join({
      drives: true,
      get attends() {
        return parent.feed.isAttended;
      },
      send: (event) => this.relay(event),
    });

    const mayDelegate = assignment.mayDelegate && lineage.length < config.settings['delegation.max_spawn_depth'];
    const withheld = mayDelegate ? WITHHELD_TOOLSETS : [...WITHHELD_TOOLSETS, 'delegation'];
    const inherited = () =>
      parent.tools.enabled.filter((tool) => !withheld.includes(tool.toolset) && (defined?.mayUse(tool) ?? true));
    this.conversation = {
      lineage,
      log,
      feed,
      tools: new Toolbox(inherited, config, log),
      notify: (level, text) => parent.notify(level, `In ${name}: ${text}`),
      hook: (call, signal) =>
        parent.hook(
          {
            ...call,
            extra: { subagent: goal, ...(!call.extra?.subagent && { subagent_name: defined?.name }), ...call.extra },
          },
          signal,
        ),
      // Other news waits for the session's own conversation, which lasts.
      deliverNews: () => {
        for (const text of this.steering.splice(0)) log.append({ type: 'note', text });
      },
      hasMoreToDo: async () => this.steering.length > 0,
      restate: () => this.instructions,
    };

    const summary = clipEnd(label, 500);
    this.item = { role: 'tool', id: newId(), parent_id: parentItemId, name: 'subagent', summary, state: 'queued' };
    parent.feed.emit({ type: 'tool.start', payload: this.item });
  }

  get itemId(): string {
    return this.item.id;
  }

  steer(message: string): void {
    this.steering.push(`[The agent who sent you adds:]\n${message}`);
  }

  async run(takeTurn: () => Promise<TurnEnd>, signal: AbortSignal): Promise<TurnEnd> {
    const { goal, context, history } = this.assignment;
    const opening = history ? [] : [BRIEF, ...this.instructions];
    const text = [...opening, `Task: ${goal}`, context && `Context: ${context}`].filter(Boolean).join('\n\n');
    this.conversation.log.append({ type: 'user', admission_id: this.item.id, text });
    const started_at = Date.now();
    this.item = { ...this.item, state: 'running', started_at };
    this.parent.feed.emit({ type: 'tool.update', payload: this.item });

    const end = await takeTurn();
    const state = ({ completed: 'succeeded', failed: 'failed', interrupted: 'cancelled' } as const)[end.outcome];
    const report = [end.text, end.reason].filter(Boolean).join('\n');
    const output = tail(report, MAX_SHOWN_REPORT);
    const duration_ms = Date.now() - started_at;
    this.complete({ ...this.item, state, output, output_cut: output !== report || undefined, duration_ms });
    const extra = { child_status: end.outcome, child_summary: end.text, duration_ms };
    await this.conversation.hook({ name: 'subagent_stop', extra }, signal);
    return end;
  }

  private get instructions(): string[] {
    const { name, prompt } = this.assignment.defined ?? {};
    return prompt ? [`Your instructions as ${name}:\n<instructions>\n${prompt}\n</instructions>`] : [];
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
