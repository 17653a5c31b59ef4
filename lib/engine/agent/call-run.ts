import { isDeepStrictEqual } from 'node:util';
import { environmentForCommands } from '../../config/credentials.js';
import type { ToolItem, ToolState } from '../../protocol/shapes.js';
import { clipMiddle, tail } from '../../text/clip.js';
import { messageOf } from '../../text/errors.js';
import type { Action } from '../policy/action.js';
import { abortable } from './abortable.js';
import { lastEntry, type NumberedCall } from './conversation.js';
import { askUser, type Clearance, type GatedCall, reasonToAsk } from './gate.js';
import type { SessionScope } from './scope.js';
import type { PreparedCall, ToolContext, ToolResult } from './tool.js';
import type { BoundCall } from './toolbox.js';

const MAX_SHOWN_OUTPUT = 4000;
const MAX_SHOWN_DIFF = 50_000;
// A tool that is told to stop gets this long to hand over what it has.
const STOP_GRACE_MS = 500;

/** What the model is told about a call that never ran. */
export const NOT_RUN: Record<Exclude<Clearance, 'granted'>, string> = {
  denied: 'Not run: the user denied this call. Do not retry it or work around it.',
  expired: 'Not run: the approval request expired unanswered. The user did not refuse, and may be away.',
  unattended: 'Not run: it needs approval, and there is nobody to ask in this run. Say what you would have done.',
  cancelled: 'Not run: the turn was interrupted and the call cancelled.',
};

interface Ticket {
  action: Action;
  clearance: Promise<Clearance>;
  withdraw(): void;
}

/** One tool call, from the model's request to its stored result. */
export class CallRun {
  private readonly bound: BoundCall;
  private item: ToolItem;
  private ticket: Ticket | undefined;

  constructor(
    private readonly session: SessionScope,
    private readonly numbered: NumberedCall,
    private readonly signal: AbortSignal,
    private readonly onExpiry: () => void,
  ) {
    const { call, itemId } = numbered;
    this.bound = session.services.tools.bind(call);
    this.item = { role: 'tool', id: itemId, name: call.name, summary: this.bound.summary, state: 'queued' };
    session.feed.emit({ type: 'tool.start', payload: this.item });
  }

  get readOnly(): boolean {
    return this.bound.readOnly;
  }

  get cwd(): string {
    const { log } = this.session;
    return lastEntry(log.branch, 'cwd')?.path ?? log.header.cwd;
  }

  prepare(): Promise<PreparedCall> {
    const { services, log } = this.session;
    const context: ToolContext = {
      workspace: log.header.cwd,
      cwd: this.cwd,
      settings: services.config.settings,
      env: environmentForCommands(services.config),
      signal: this.signal,
    };
    return abortable(this.bound.prepare(context), this.signal);
  }

  /** Asks if policy says to. An answer given earlier counts only for the very action that was shown. */
  clear(action: Action): Promise<Clearance> | 'granted' {
    if (this.ticket && isDeepStrictEqual(this.ticket.action, action)) return this.ticket.clearance;
    this.withdraw();
    const gated: GatedCall = { tool: this.item.name, itemId: this.item.id, action, cwd: this.cwd };
    const why = reasonToAsk(this.session, gated);
    if (!why) return 'granted';

    this.update({ state: 'awaiting_approval' });
    const asking = new AbortController();
    const clearance = askUser(this.session, gated, why, asking.signal);
    const ticket: Ticket = { action, clearance, withdraw: () => asking.abort() };
    void clearance.then((outcome) => {
      if (this.ticket !== ticket) return;
      if (outcome === 'expired') this.onExpiry();
      if (this.item.state === 'awaiting_approval') this.update({ state: 'queued' });
    });
    this.ticket = ticket;
    return clearance;
  }

  /** Takes back its request if that is still open. An answer already given stands. */
  stopAsking(): void {
    this.ticket?.withdraw();
  }

  /** `whileAsking` runs once the request is up, and is done before the call starts. */
  async execute(whileAsking: (action: Action) => Promise<void>): Promise<ToolState> {
    try {
      await this.session.refreshConfig();
      const prepared = await this.prepare();
      this.signal.throwIfAborted();
      const pending = this.clear(prepared.action);
      if (pending !== 'granted') await whileAsking(prepared.action);
      const clearance = await pending;
      if (this.signal.aborted) return this.skip();
      if (clearance !== 'granted') return this.finish(clearance, { text: NOT_RUN[clearance], display: '' });
      return await this.run(prepared);
    } catch (error) {
      if (this.signal.aborted && this.item.state !== 'running') return this.skip();
      return this.finish(this.signal.aborted ? 'cancelled' : 'failed', { text: messageOf(error) });
    }
  }

  skip(): ToolState {
    return this.finish('cancelled', { text: NOT_RUN.cancelled, display: '' });
  }

  private async run(prepared: PreparedCall): Promise<ToolState> {
    const { log } = this.session;
    log.append({ type: 'tool_start', item_id: this.item.id });
    // What cannot be recorded does not run.
    log.flush();
    this.update({ state: 'running', started_at: Date.now() });
    const startedAt = performance.now();
    const running = prepared.run((output) => {
      if (this.item.state === 'running') this.update({ output: tail(output, MAX_SHOWN_OUTPUT) });
    });
    const result = await abortable(running, this.signal, STOP_GRACE_MS).finally(() => {
      this.item = { ...this.item, duration_ms: Math.round(performance.now() - startedAt) };
    });

    if (result.cwd && result.cwd !== this.cwd) log.append({ type: 'cwd', path: result.cwd });
    if (result.isError) return this.finish(this.signal.aborted ? 'cancelled' : 'failed', result);
    const diff = prepared.action.kind === 'write' ? clipMiddle(prepared.action.diff, MAX_SHOWN_DIFF) : undefined;
    return this.finish('succeeded', result, diff);
  }

  private withdraw(): void {
    this.stopAsking();
    this.ticket = undefined;
  }

  private update(changes: Partial<ToolItem>): void {
    this.item = { ...this.item, ...changes };
    this.session.feed.emit({ type: 'tool.update', payload: this.item });
  }

  private finish(state: ToolState, result: ToolResult, diff?: string): ToolState {
    this.withdraw();
    const output = tail(result.display ?? result.text, MAX_SHOWN_OUTPUT);
    this.item = { ...this.item, state, output, diff, exit_code: result.exitCode };
    this.session.log.append({
      type: 'tool_result',
      call_id: this.numbered.call.id,
      text: result.text,
      item: this.item,
    });
    this.session.feed.emit({ type: 'tool.complete', payload: this.item });
    return state;
  }
}
