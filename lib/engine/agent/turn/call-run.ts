import { isDeepStrictEqual } from 'node:util';
import type { ToolItem, ToolState } from '../../../protocol/shapes.js';
import { clipEnd, clipMiddle, tail } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import type { ContextFile } from '../../project/context-file.js';
import type { ToolCall } from '../../store/sessions/blocks.js';
import type { Action } from '../../policy/action.js';
import { abortable } from '../../../base/waiting.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { type Proposal, reasonsOf } from '../approvals/approval-request.js';
import { lastEntry, type NumberedCall } from '../conversation.js';
import { Gate, type OpenGate, type Ruling } from '../approvals/gate.js';
import { contextNote, type Hook } from '../hooks.js';
import type { SubfolderRules } from '../context/project-instructions.js';
import type { PreparedCall, ToolContext, ToolResult } from '../toolbox/tool.js';
import type { BoundCall, Toolbox } from '../toolbox/toolbox.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Feed } from '../feed.js';
import type { Passage } from '../../secrets/filter.js';
import type { LoadFilter } from '../../secrets/notes.js';
import { CallCover } from './call-cover.js';
import type { Guardrails } from './guardrails.js';
import { filterResult, refuseMasks } from './call-secrets.js';
import type { TurnCheckpoints } from './checkpoints.js';

const MAX_SHOWN_OUTPUT = 4000;
const MAX_SHOWN_DIFF = 50_000;
const MAX_REASON_LENGTH = 4000;
// A tool that is told to stop gets this long to hand over what it has.
const STOP_GRACE_MS = 500;

const BLOCKED_BY_HOOK = "Not run: one of the user's hooks blocked this call. Do not work around it.";

/** What the model is told about a call that never ran. */
export const NOT_RUN: Record<Exclude<Ruling['outcome'], 'granted'>, string> = {
  blocked:
    "Not run: the user's policy forbids this call. Unless the reason says how to go on, do not retry it or work around it.",
  denied: 'Not run: the user denied this call. Do not retry it or work around it.',
  expired:
    'Not run: the approval request expired unanswered. The user did not refuse, and may be away. Do what does not depend on it, then say what is left.',
  unattended: 'Not run: it needs approval, and there is nobody to ask in this run. Say what you would have done.',
  cancelled: 'Not run: the turn was interrupted and the call cancelled.',
};

/** And about a connection that a running command wanted. */
const NOT_PERMITTED: typeof NOT_RUN = {
  blocked: "the user's policy forbids it",
  denied: 'the user denied it. Do not work around that',
  expired: 'the request expired unanswered',
  unattended: 'it needs approval, and there is nobody to ask in this run',
  cancelled: 'the request was cancelled',
};

export interface CallOptions {
  signal: AbortSignal;
  /** The items of all the calls of its reply. */
  replyCalls?: string[];
  onRestDenied?: (reason: string | undefined) => void;
  guardrails?: Guardrails;
  /** The user typed it, and the model hears nothing of it. */
  isUsersOwn?: boolean;
  /** Takes the result, which is then no part of the conversation. */
  onResult?: (text: string) => void;
}

interface CallParts {
  /** The names of the subagents from the session down to the caller. */
  lineage: readonly string[];
  log: SessionLog;
  feed: Feed;
  tools: Toolbox;
  workspace: Workspace;
  checkpoints: TurnCheckpoints;
  subfolderRules: SubfolderRules;
  openGate: OpenGate;
  hook: Hook;
  secrets: LoadFilter;
  refreshConfig: () => Promise<void>;
  contextOf: (call: Pick<ToolContext, 'itemId' | 'cwd' | 'signal' | 'keep'>) => ToolContext;
}

/** One tool call, from the model's request to its stored result. */
export class CallRun {
  readonly gate: Gate;
  private readonly signal: AbortSignal;
  private readonly cover: CallCover;
  private bound: BoundCall;
  private item: ToolItem;
  /** Opens the result once the user has changed the call. */
  private preface = '';
  private lastAuthorization: Promise<unknown> = Promise.resolve();
  /** Closes the result with a note on the arguments, and what hooks have added. */
  private postscript = '';

  constructor(
    private readonly parts: CallParts,
    private readonly numbered: NumberedCall,
    private readonly options: CallOptions,
  ) {
    const { call, itemId } = numbered;
    this.signal = options.signal;
    this.cover = new CallCover(parts.checkpoints, this.signal);
    this.bound = this.bind(call);
    if (this.bound.note) this.postscript = `\n${this.bound.note}`;
    this.item = { role: 'tool', id: itemId, name: call.name, summary: this.bound.summary, state: 'queued' };
    if (this.isAside) this.item.by_user = true;
    const onAsking = (isAsking: boolean) => this.showAsking(isAsking);
    this.gate = parts.openGate({ onAsking, onRestDenied: options.onRestDenied }, options.isUsersOwn ?? false);
    parts.feed.emit({ type: 'tool.start', payload: this.item });
  }

  get readOnly(): boolean {
    return this.bound.readOnly;
  }

  /** Works out what the call would do as things stand. */
  async propose(): Promise<{ prepared: PreparedCall; proposal: Proposal }> {
    await this.parts.workspace.open(this.signal);
    const { cwd } = this;
    const context = this.parts.contextOf({ itemId: this.item.id, cwd, signal: this.signal, keep: this.cover.keep });
    const prepared = await abortable(this.bound.prepare(context), this.signal);
    this.signal.throwIfAborted();
    if (!this.options.isUsersOwn) refuseMasks(prepared.action);
    const asker = this.options.isUsersOwn
      ? 'You'
      : ['Hermes', ...this.parts.lineage, this.bound.provider].filter(Boolean).join(' > ');
    // Rules name a tool by its own name, whichever the model used.
    const { name: tool } = this.bound;
    const itemId = this.item.id;
    return {
      prepared,
      proposal: { asker, tool, itemId, action: prepared.action, cwd, prepared, replyCalls: this.options.replyCalls },
    };
  }

  async execute(lookAhead: (action: Action) => Promise<void> = () => Promise.resolve()): Promise<ToolState> {
    const closeGate = () => this.gate.close();
    this.signal.addEventListener('abort', closeGate);
    try {
      await this.parts.refreshConfig();
      const { prepared, proposal } = await this.propose();
      this.options.guardrails?.admit(this.bound);
      const stopped = await this.askHooks();
      if (stopped) return stopped;
      const label = this.isAside ? `!${this.item.summary}` : undefined;
      const ruling = await this.gate.pass(
        proposal,
        () => lookAhead(prepared.action),
        (verdict) => this.cover.obstacle(prepared.action, verdict),
      );
      if (this.signal.aborted) return this.skip();
      if (!isDeepStrictEqual(ruling.action, prepared.action)) this.adoptEdit(ruling.action);
      if (ruling.outcome !== 'granted') return this.refuse(ruling.outcome, ruling);
      const stoppedAsEdited = this.preface && (await this.guardEdited({ ...proposal, action: ruling.action }));
      if (stoppedAsEdited) return stoppedAsEdited;
      this.gate.doubt = undefined;
      const approved = await this.asApproved(prepared, ruling);
      await this.cover.begin(approved.action, ruling.verdict, label);
      return await this.run(approved, ruling, proposal);
    } catch (error) {
      if (this.signal.aborted && !this.item.started_at) return this.skip();
      return this.finish(this.signal.aborted ? 'cancelled' : 'failed', await this.filterFailure(error));
    } finally {
      this.signal.removeEventListener('abort', closeGate);
      await this.cover.end();
    }
  }

  skip(): ToolState {
    return this.finish('cancelled', { text: NOT_RUN.cancelled, display: '' });
  }

  /** The model did not make it. */
  private get isAside(): boolean {
    return Boolean(this.options.isUsersOwn || this.options.onResult);
  }

  private get cwd(): string {
    const { log, workspace } = this.parts;
    return lastEntry(log.branch, 'cwd')?.path ?? workspace.folder;
  }

  /** Switching the terminal off for the model does not take it from the user. */
  private bind(call: ToolCall): BoundCall {
    const { tools } = this.parts;
    return tools.bind(call, this.options.isUsersOwn ? tools.all() : undefined);
  }

  /** Ends the call if a hook objects, or the turn was interrupted meanwhile. */
  private async askHooks(): Promise<ToolState | undefined> {
    const block = await this.tellHooks('pre_tool_call');
    if (this.signal.aborted) return this.skip();
    return block ? this.finish('blocked', { text: `${BLOCKED_BY_HOOK}\n${block}`, display: block }) : undefined;
  }

  /** Hooks hear the user's command too. If one then fails to answer, the user is told and decides again. */
  private async guardEdited(proposal: Proposal): Promise<ToolState | undefined> {
    const told = this.gate.doubt;
    const stopped = await this.askHooks();
    if (stopped || !this.gate.doubt || this.gate.doubt === told) return stopped;
    const ruling = await this.gate.pass(proposal, () => Promise.resolve());
    if (ruling.outcome !== 'granted') return this.refuse(ruling.outcome, ruling);
    if (!isDeepStrictEqual(ruling.action, proposal.action)) throw new Error('Nothing ran: it was edited once more.');
    return undefined;
  }

  private async tellHooks(name: 'pre_tool_call' | 'post_tool_call', details = {}): Promise<string | undefined> {
    if (this.options.isUsersOwn) return undefined;
    const extra = { tool_call_id: this.numbered.call.id, tool_cwd: this.cwd, ...details };
    const { block, doubt, halt, context } = await this.parts.hook({ name, tool: this.bound, extra }, this.signal);
    this.gate.doubt = doubt;
    if (halt && this.options.guardrails) this.options.guardrails.stop = halt;
    if (context) this.postscript += `\n\n${contextNote(context)}`;
    return block;
  }

  private adoptEdit(action: Action): void {
    if (action.kind !== 'command') return;
    const { call } = this.numbered;
    this.bound = this.bind({ ...call, input: { ...this.bound.input, command: action.command } });
    this.preface = `[The user edited the command. This result is for theirs, not yours:\n${action.command}\n]\n`;
    this.item = { ...this.item, summary: this.bound.summary };
  }

  private async asApproved(prepared: PreparedCall, { action, hunks, rewritten }: Ruling): Promise<PreparedCall> {
    // A revision is of the same kind as the call that it was made from.
    const shown = (rewritten as PreparedCall | undefined) ?? prepared;
    if (hunks && shown.narrow) return shown.narrow(hunks);
    if (!this.preface) return shown;
    const edited = (await this.propose()).prepared;
    if (!isDeepStrictEqual(edited.action, action))
      throw new Error('Nothing ran: the folder changed after it was shown.');
    return edited;
  }

  private refuse(outcome: keyof typeof NOT_RUN, ruling: Ruling): ToolState {
    return this.finish(outcome, refusalOf(outcome, ruling));
  }

  /** The gate holds one request at a time, so these take turns. */
  private async authorize(proposal: Proposal): Promise<void> {
    const passing = this.lastAuthorization.then(() => this.gate.pass(proposal, () => Promise.resolve()));
    this.lastAuthorization = passing.catch(() => {});
    const ruling = await passing;
    if (ruling.outcome !== 'granted') throw new Error(refusalOf(ruling.outcome, ruling).text);
  }

  /** At a gate of its own, since the call's closes with its result. */
  private async permit(proposal: Proposal, signal: AbortSignal): Promise<string | undefined> {
    const gate = this.parts.openGate({ onAsking: (isAsking) => this.showAsking(isAsking) }, false);
    const close = () => gate.close();
    signal.addEventListener('abort', close);
    const { outcome, verdict, reason } = await gate
      .pass(proposal, () => Promise.resolve())
      .finally(() => signal.removeEventListener('abort', close));
    if (outcome === 'granted') return undefined;
    const words =
      outcome === 'blocked' ? verdict.findings.at(-1)?.reason : clipEnd(reason?.trim() ?? '', MAX_REASON_LENGTH);
    return [NOT_PERMITTED[outcome], words].filter(Boolean).join('. ');
  }

  private showAsking(isAsking: boolean): void {
    const otherwise = this.item.started_at ? 'running' : 'queued';
    if (this.item.state === (isAsking ? otherwise : 'awaiting_approval'))
      this.update({ state: isAsking ? 'awaiting_approval' : otherwise });
  }

  private async run(prepared: PreparedCall, { verdict, by }: Ruling, proposal: Proposal): Promise<ToolState> {
    const { log } = this.parts;
    log.append({ type: 'tool_start', item_id: this.item.id });
    // What cannot be recorded does not run.
    log.flush();
    const { action } = prepared;
    const paths = action.kind === 'write' ? action.paths : action.kind === 'read' ? [action.path] : undefined;
    this.update({ state: 'running', started_at: Date.now(), sandboxed: verdict.sandboxed || undefined, paths });
    const startedAt = performance.now();
    const running = prepared.run({
      sandboxed: verdict.sandboxed,
      readOnlyPaths: this.cover.readOnlyPaths,
      gitCalls: verdict.git?.calls,
      onInteractive: (isWaiting) => {
        if (this.item.state === 'running') this.update({ interactive: true, awaiting_input: isWaiting || undefined });
      },
      authorize: (action) => this.authorize({ ...proposal, action, prepared: undefined }),
      permit: (action, signal) =>
        this.permit({ ...proposal, action, prepared: undefined, replyCalls: undefined }, signal),
      unasked: by === 'policy' && verdict.readOnly,
      isApproved: !this.options.isUsersOwn && (by === 'user' || (verdict.isBypassed && !verdict.readOnly)),
      caller: this.isAside ? 'user' : this.parts.lineage.length > 0 ? 'subagent' : undefined,
      onOutput: (latest, whole) => {
        if (this.item.state !== 'running') return;
        if (whole) this.parts.feed.outputs.set(this.item.id, whole);
        const output = tail(latest, MAX_SHOWN_OUTPUT);
        this.update({ output, colors: whole?.colorsOf(output) });
      },
    });
    // It gets ready while the call runs.
    this.parts.secrets().catch(() => {});
    const result = await abortable(running, this.signal, STOP_GRACE_MS).finally(() => {
      const { interactive: _, awaiting_input: __, ...item } = this.item;
      this.item = { ...item, duration_ms: Math.round(performance.now() - startedAt) };
    });

    await this.cover.end(result.outlasting);
    if (result.cwd && result.cwd !== this.cwd && !this.isAside) log.append({ type: 'cwd', path: result.cwd });
    const failure = this.signal.aborted ? 'cancelled' : 'failed';
    const status = result.isError ? 'error' : 'ok';
    await this.tellHooks('post_tool_call', { result: result.text, status, duration_ms: this.item.duration_ms });
    const filtered = await this.filter(this.cover.explain(result, this.parts.workspace.folder), {
      path: action.kind === 'read' && !action.skipsGuarded ? action.path : undefined,
      cwd: action.kind === 'command' ? action.cwd : this.cwd,
      disclosure: verdict.disclosure,
    });
    if (result.isError) return this.finish(failure, filtered);
    const diff = prepared.action.kind === 'write' ? clipMiddle(prepared.action.diff, MAX_SHOWN_DIFF) : undefined;
    if (diff && by !== 'user') this.item = { ...this.item, unasked: true };
    const rules = this.isAside ? [] : await this.parts.subfolderRules.find(prepared.action, result.cwd);
    return this.finish('succeeded', filtered, diff, rules);
  }

  private async filter(result: ToolResult, passage: Passage = {}): Promise<ToolResult> {
    if (this.options.isUsersOwn) return result;
    return filterResult(await this.parts.secrets(), result, { ...passage, signal: this.signal });
  }

  /** Every call gets a result, and none that the filter has not seen. */
  private filterFailure(error: unknown): Promise<ToolResult> {
    const unfiltered = (cause: unknown) => ({
      text: `The result could not be checked for secrets: ${messageOf(cause)}`,
    });
    return this.filter({ text: messageOf(error) }).catch(unfiltered);
  }

  private update(changes: Partial<ToolItem>): void {
    this.item = { ...this.item, ...changes };
    this.parts.feed.emit({ type: 'tool.update', payload: this.item });
  }

  private finish(state: ToolState, result: ToolResult, diff?: string, rules: ContextFile[] = []): ToolState {
    const { isUsersOwn } = this.options;
    // The user's own command has no other reader, so they get all that the tool kept.
    const display = result.display ?? result.text;
    const output = tail(display, isUsersOwn ? Infinity : MAX_SHOWN_OUTPUT);
    const written = this.parts.feed.outputs.get(this.item.id);
    this.parts.feed.outputs.delete(this.item.id);
    const shown = { output, output_cut: output !== display || undefined, colors: written?.colorsOf(output), diff };
    this.item = {
      ...this.item,
      ...shown,
      ...result.brief,
      state,
      exit_code: result.exitCode,
      by_user: this.item.by_user,
    };
    this.gate.close();
    const { guardrails, replyCalls: [round = ''] = [] } = this.options;
    const asMade = { input: this.numbered.call.input, readOnly: this.readOnly };
    const warning = guardrails?.note(asMade, this.item, result.text, round) ?? '';
    this.options.onResult?.(this.preface + result.text + this.postscript);
    const text = this.isAside ? '' : this.preface + result.text + this.postscript + warning;
    this.parts.log.append({
      type: 'tool_result',
      call_id: this.numbered.call.id,
      ...this.parts.subfolderRules.addTo(text, rules),
      colors: text ? written?.colorsOf(text) : undefined,
      images: result.images,
      loaded_tools: result.loadedTools,
      seen_files: result.seenFiles,
      item: this.item,
    });
    this.parts.feed.emit({ type: 'tool.complete', payload: this.item });
    return state;
  }
}

function refusalOf(outcome: keyof typeof NOT_RUN, { verdict, reason }: Ruling): ToolResult {
  if (outcome === 'blocked') {
    const why = reasonsOf(verdict);
    return { text: `${NOT_RUN.blocked}\n${why}`, display: why };
  }
  const words = clipEnd(reason?.trim() ?? '', MAX_REASON_LENGTH);
  return { text: words ? `Not run: the user denied this call, and said: ${words}` : NOT_RUN[outcome], display: words };
}
