import { setMaxListeners } from 'node:events';
import { clipEnd } from '../../../base/clip.js';
import { redact } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import { abortable, waitAtMost } from '../../../base/waiting.js';
import { combine, type HookAnswer, type HookCall } from '../../agent/hooks.js';
import type { HookEvent, HookName } from './api.js';
import type { FoundPlugin } from './folders.js';
import { type ClaudeHookParts, ClaudeHooks } from './claude/hooks.js';
import type { ObservedCommand } from '../../commands/command.js';
import { DeliveryQueue, type Listener } from './listener.js';
import { gatherOffers, type Offers } from './offers.js';
import { type PluginParts, RunningPlugin } from './plugin.js';
import { type ShellHookParts, ShellHooks } from './shell-hooks.js';

// Counted from the start of loading, so a plugin that hangs there costs this once.
const LOAD_PATIENCE_MS = 3000;
const OBSERVER_PATIENCE_MS = 250;
// Within what the engine allows itself for shutting down.
const CLOSE_PATIENCE_MS = 1500;
const MAX_WARNINGS = 100;
const MAX_WARNING_LENGTH = 600;

export interface RuntimeParts extends PluginParts, ShellHookParts, ClaudeHookParts {}

/** A session's plugins and shell hooks, and the delivery of events to both. */
export class Runtime {
  readonly shellHooks: ShellHooks;
  found: FoundPlugin[] = [];
  plugins: RunningPlugin[] = [];
  offers: Offers = { commands: [], tools: [] };
  private readonly claudeHooks: ClaudeHooks;
  private loading: Promise<unknown> = Promise.resolve();
  private patientUntil = 0;
  private readonly lifetime = new AbortController();
  private readonly queues = new Map<string, DeliveryQueue>();
  private readonly unfinished = new Set<Promise<unknown>>();
  private readonly warned = new Set<string>();

  constructor(private readonly parts: RuntimeParts) {
    this.shellHooks = new ShellHooks(parts, (text) => this.warn(text), this.lifetime.signal);
    this.claudeHooks = new ClaudeHooks(parts, (text) => this.warn(text), this.lifetime.signal);
    setMaxListeners(0, this.lifetime.signal);
  }

  /** In place of those that are running. */
  load(found: FoundPlugin[]): void {
    for (const plugin of this.plugins) plugin.stop();
    this.warned.clear();
    this.found = found;
    this.plugins = found
      .filter(({ isDisabled }) => !isDisabled)
      .map((each) => new RunningPlugin(each, this.parts, (text) => this.warn(text)));
    this.patientUntil = performance.now() + LOAD_PATIENCE_MS;
    this.loading = Promise.all(this.plugins.map(({ loaded }) => loaded.then(() => this.gather())));
    this.gather();
  }

  loaded(): Promise<void> {
    return waitAtMost(this.patientUntil - performance.now(), this.loading);
  }

  /** Rejects only on abort. What tells of an ending is still delivered then, but not waited for. */
  async fire(call: HookCall, signal: AbortSignal): Promise<HookAnswer> {
    if (call.name === 'before_stop' || call.name === 'before_steer') return this.claudeHooks.fire(call, signal);
    const event = this.eventOf(call.name, call.extra, call.tool);
    const isEnding = call.name === 'on_session_end' || call.name === 'subagent_stop';
    if (!isEnding)
      return combine(await Promise.all([this.deliver(event, signal), this.claudeHooks.fire(call, signal)]));
    return abortable(this.finishBeforeClose(this.deliver(event, this.lifetime.signal)), signal);
  }

  /** The command waits briefly for observers that are keeping up, and not at all for one that is behind. */
  async observe(observed: ObservedCommand): Promise<void> {
    const extra = { surface: 'cli', platform: 'cli', ...observed, session_key: this.parts.sessionId };
    const event = this.eventOf('pre_command', extra);
    const awaited: Promise<void>[] = [];
    const enqueue = (listeners: Listener[]) => {
      for (const listener of listeners) {
        const queue = this.queueOf(listener.key);
        const { isBusy } = queue;
        const delivery = this.finishBeforeClose(queue.push(() => listener.hear(event, this.lifetime.signal)));
        if (!isBusy) awaited.push(delivery);
      }
    };

    enqueue(this.shellHooks.listeners(event));
    const handovers = this.plugins.map(async (plugin) => {
      const backlog = this.queueOf(plugin.name);
      if (plugin.state !== 'loading' && !backlog.isBusy) return enqueue(plugin.listeners('pre_command'));
      return backlog.push(() => plugin.loaded.then(() => enqueue(plugin.listeners('pre_command'))));
    });
    await waitAtMost(this.patientUntil - performance.now(), Promise.all(handovers));
    if (observed.command === 'new') awaited.push(this.announce('on_session_reset'));
    await waitAtMost(OBSERVER_PATIENCE_MS, Promise.all(awaited));
  }

  async close(): Promise<void> {
    const name = 'on_session_finalize';
    const lastWords = [this.announce(name), this.claudeHooks.fire({ name }, this.lifetime.signal)];
    await waitAtMost(CLOSE_PATIENCE_MS, Promise.allSettled([...this.unfinished, ...lastWords]));
    this.lifetime.abort();
    for (const plugin of this.plugins) plugin.stop();
  }

  private async announce(name: HookName): Promise<void> {
    await this.finishBeforeClose(this.deliver(this.eventOf(name), this.lifetime.signal)).catch(() => {});
  }

  private async deliver(event: HookEvent, signal: AbortSignal): Promise<HookAnswer> {
    const name = event.hook_event_name;
    await this.shellHooks.prepareFor(name, signal);
    // A plugin that is still loading may hold a guard.
    if (name === 'pre_tool_call') await abortable(this.loading, signal);
    const inTurn = async (listeners: Listener[]) => {
      const answers: HookAnswer[] = [];
      for (const listener of listeners) answers.push(await listener.hear(event, signal));
      return combine(answers);
    };
    const groups = [this.shellHooks.listeners(event), ...this.plugins.map((plugin) => plugin.listeners(name))];
    return combine(await Promise.all(groups.map(inTurn)));
  }

  private eventOf(name: HookName, extra: Record<string, unknown> = {}, tool?: HookCall['tool']): HookEvent {
    return {
      hook_event_name: name,
      tool_name: tool?.name ?? null,
      tool_input: tool?.input ?? null,
      session_id: this.parts.sessionId,
      cwd: this.parts.cwd,
      extra,
    };
  }

  private finishBeforeClose<Value>(work: Promise<Value>): Promise<Value> {
    const tracked = work.finally(() => this.unfinished.delete(tracked));
    this.unfinished.add(tracked);
    return tracked;
  }

  private queueOf(key: string): DeliveryQueue {
    const { sessionId, services } = this.parts;
    const queue =
      this.queues.get(key) ??
      new DeliveryQueue(() => services.debugLog(`Dropped a pre_command in ${sessionId}: ${key} is behind`));
    this.queues.set(key, queue);
    return queue;
  }

  private gather(): void {
    const others = this.parts.allTools().filter((tool) => !this.offers.tools.includes(tool));
    this.offers = gatherOffers(this.plugins, others);
  }

  /** A hook that fails at every event is shown once, and logged each time. */
  private warn(problem: string): void {
    if (this.lifetime.signal.aborted) return;
    this.parts.services.debugLog(problem);
    const text = clipEnd(oneLine(redact(problem)).trim(), MAX_WARNING_LENGTH);
    if (this.warned.has(text) || this.warned.size >= MAX_WARNINGS) return;
    this.warned.add(text);
    this.parts.notify('warning', text);
  }
}
