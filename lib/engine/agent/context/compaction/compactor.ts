import { grouped } from '../../../../base/amounts.js';
import { messageOf } from '../../../../base/errors.js';
import { redact } from '../../../../base/secrets/redact.js';
import { oneLine } from '../../../../base/sanitize.js';
import { newId } from '../../../store/sessions/records.js';
import type { SessionLog } from '../../../store/sessions/session-log.js';
import { contextTokens, estimatePreamble, estimateText, type Preamble } from '../context-size.js';
import { CapReached } from '../../model/meter.js';
import { restateDate } from '../notes.js';
import type { Services } from '../../services.js';
import type { Feed, Notify } from '../../feed.js';
import type { ModelAccess } from '../../model/access.js';
import type { AskAside } from '../../model/side-request.js';
import { estimateEntries, type Keep, type Plan, planCompaction } from './plan.js';

const LARGE_WINDOW = 512_000;
const SMALL_WINDOW_THRESHOLD = 0.75;
/** Of the threshold: the least that is worth a summary, and the growth after which a failed one is tried again. */
const WORTHWHILE_SHARE = 0.1;
// With less than this to free, the conversation is not why a request was too long.
const MIN_OVERFLOW_TOKENS = 250;
const TOO_LARGE_NOTE =
  '[Your last calls ran, but their results did not fit your context, so you have only their summary. Ask for less at a time.]';

export interface Compaction {
  isDone: boolean;
  /** One line for the user. */
  report: string;
}

interface CompactorParts {
  services: Services;
  log: SessionLog;
  feed: Feed;
  model: ModelAccess;
  sideRequest: AskAside;
  notify: Notify;
  publishState: () => void;
  /** The notes that the model must still have word for word afterwards. */
  restate: () => string[];
}

/** Keeps the conversation within the model's window. Nothing is written until a whole summary is in hand. */
export class Compactor {
  private preambleTokens = 0;
  private failedAtTokens: number | undefined;

  constructor(private readonly parts: CompactorParts) {}

  /** The size of the next request. */
  get tokens(): number {
    return contextTokens(this.parts.log.branch, this.preambleTokens);
  }

  get usualKeep(): Keep {
    return this.keepFor(this.parts.model.contextWindow);
  }

  thresholdFor(window: number): number {
    const share = Math.max(this.settings['compression.threshold'], window < LARGE_WINDOW ? SMALL_WINDOW_THRESHOLD : 0);
    return Math.min(this.settings['compression.threshold_tokens'] ?? Infinity, Math.floor(window * share));
  }

  /** Takes note of what goes before the conversation, for estimates. */
  expect(preamble: Preamble): void {
    this.preambleTokens = estimatePreamble(preamble);
  }

  /** Before a request. True if it compacted. */
  async compactIfDue(window: number, signal: AbortSignal): Promise<boolean> {
    const { tokens, failedAtTokens = -Infinity } = this;
    const threshold = this.thresholdFor(window);
    const worthwhile = threshold * WORTHWHILE_SHARE;
    if (tokens < threshold || Math.abs(tokens - failedAtTokens) < worthwhile) return false;
    return this.compactUnasked(this.keepFor(window), worthwhile, signal);
  }

  /** After the provider found a request too long, `times` in a row. True if it is worth sending again. */
  async makeRoom(times: number, window: number, signal: AbortSignal): Promise<boolean> {
    if (times > 2) return false;
    const usual = this.keepFor(window);
    if (times === 1 && this.planFor(usual, MIN_OVERFLOW_TOKENS))
      return this.compactUnasked(usual, MIN_OVERFLOW_TOKENS, signal);
    // The last reply and its results do not fit even by themselves.
    const { log } = this.parts;
    const hasUnseen =
      log.branch.findLast(({ type }) => /^(user|assistant|tool_result)$/.test(type))?.type === 'tool_result';
    const isDone = await this.compactUnasked({ exchanges: 0 }, MIN_OVERFLOW_TOKENS, signal);
    if (isDone && hasUnseen) log.append({ type: 'note', text: TOO_LARGE_NOTE });
    return isDone;
  }

  /** Rejects only when interrupted, or stopped by the spending cap. */
  async compact(plan: Plan, options: { topic?: string; signal: AbortSignal }): Promise<Compaction> {
    const { feed, services } = this.parts;
    const before = this.tokens;
    const progress = { role: 'notice', id: newId(), level: 'info', text: 'Summarising the conversation…' } as const;
    feed.emit({ type: 'notice', payload: progress });
    try {
      await this.replace(plan, options);
      this.failedAtTokens = undefined;
      const change = `from about ${grouped(before)} tokens to ${grouped(this.tokens)}`;
      return { isDone: true, report: `Compacted the conversation ${change}. The transcript keeps all of it.` };
    } catch (error) {
      if (options.signal.aborted || error instanceof CapReached) throw error;
      services.debugLog('Compaction failed', error);
      this.failedAtTokens = before;
      const cause = oneLine(redact(messageOf(error)));
      return { isDone: false, report: `The summary failed, so the conversation is unchanged. ${cause}` };
    } finally {
      feed.emit({ type: 'message.discard', payload: { ids: [progress.id] } });
      this.parts.publishState();
    }
  }

  private get settings() {
    return this.parts.services.config.settings;
  }

  private keepFor(window: number): Keep {
    const tokens = this.thresholdFor(window) * this.settings['compression.target_ratio'];
    return { tokens, messages: this.settings['compression.protect_last_n'] };
  }

  private planFor(keep: Keep, leastGain: number): Plan | undefined {
    const plan = this.settings['compression.enabled'] ? planCompaction(this.parts.log.branch, keep) : undefined;
    return plan && plan.freeableTokens >= leastGain ? plan : undefined;
  }

  private async compactUnasked(keep: Keep, leastGain: number, signal: AbortSignal): Promise<boolean> {
    const plan = this.planFor(keep, leastGain);
    if (!plan) return false;
    const { isDone, report } = await this.compact(plan, { signal });
    this.parts.notify(isDone ? 'info' : 'warning', report);
    return isDone;
  }

  private async replace(
    { older, kept, pinned }: Plan,
    options: { topic?: string; signal: AbortSignal },
  ): Promise<void> {
    const [{ summarize }, { framed }] = await Promise.all([import('./summarize.js'), import('./summary-prompt.js')]);
    const summary = await summarize(this.parts.model, this.parts.sideRequest, older, options);
    options.signal.throwIfAborted();
    if (estimateText(summary) >= estimateEntries(older.filter((entry) => entry !== pinned)))
      throw new Error('It was no shorter than what it would replace.');

    const { log } = this.parts;
    // Extensions may read the conversation to answer, so they are asked while it is whole.
    const notes = this.parts.restate();
    const text = framed(summary, pinned !== undefined);
    const tokens = this.preambleTokens + estimateText(text) + estimateEntries(pinned ? [pinned, ...kept] : kept);
    log.append({ type: 'compaction', text, kept_from: kept[0]?.id ?? null, pinned: pinned?.id, tokens });
    for (const note of notes) log.append({ type: 'note', text: note });
    restateDate(log);
  }
}
