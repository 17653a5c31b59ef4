import { dollars } from '../../text/amounts.js';
import type { Usage } from '../models/model.js';
import { costOf, isCounted, priceOf } from '../models/prices.js';
import { abortable } from './abortable.js';
import type { SessionScope } from './scope.js';

const CONVERSATION = 'conversation';

/** The requests that one model served for one task. */
export interface Tally {
  task: string;
  model: string;
  calls: number;
  usage: Usage;
}

export interface Spend {
  /** Dollars, for the requests whose price is known. */
  usd: number;
  /** The models of the others. */
  unpriced: string[];
}

export class CapReached extends Error {}

/** What a session has used, on every branch, and the cap on what it may spend. */
export class Meter {
  private readonly byUse = new Map<string, Tally>();
  private toppedUp = 0;
  private entriesRead = 0;
  private parent: Meter | undefined;
  private readonly warnedOf = new Set<string>();
  private pause: { settled: Promise<void>; release: AbortController } | undefined;

  constructor(private readonly session: SessionScope) {}

  /** For a subagent: from now on its requests count in that session too, and obey that cap in place of its own. */
  reportTo(parent: Meter): void {
    this.parent = parent;
  }

  get tallies(): (Tally & { usd: number | undefined })[] {
    this.catchUp();
    const prices = this.settings['spending.prices'];
    return [...this.byUse.values()].map((tally) => ({
      ...tally,
      usd: tally.usage.cost ?? costOf(tally.usage, priceOf(tally.model, prices)),
    }));
  }

  get spend(): Spend {
    const { tallies } = this;
    return {
      usd: tallies.reduce((sum, { usd = 0 }) => sum + usd, 0),
      unpriced: [...new Set(tallies.filter(({ usd }) => usd === undefined).map(({ model }) => model))],
    };
  }

  /** In dollars; null if any of it is unknown. */
  get cost(): number | null {
    const { usd, unpriced } = this.spend;
    return unpriced.length > 0 ? null : usd;
  }

  /** In dollars; undefined when there is none. */
  get cap(): number | undefined {
    this.catchUp();
    return this.settings['spending.cap_usd'] + this.toppedUp || undefined;
  }

  /** Cheap enough to ask before every step of anything that runs by itself. */
  get isCapReached(): boolean {
    if (this.parent) return this.parent.isCapReached;
    const { cap } = this;
    return cap !== undefined && this.spend.usd >= cap;
  }

  /** The models whose spend the cap cannot see, with this one about to be asked. */
  unpricedWith(model: string): string[] {
    const next = priceOf(model, this.settings['spending.prices']) ? [] : [model];
    return [...new Set([...next, ...this.spend.unpriced])];
  }

  /** Counts a request whose reply is not stored in this conversation. */
  count(task: string, model: string, usage: Usage): void {
    this.session.log.append({ type: 'usage', task, model, usage });
    this.session.publishState();
    this.parent?.count(task, model, usage);
  }

  /** A stored reply carries its own usage, so only a parent needs telling. */
  countReply(model: string, usage: Usage): void {
    this.parent?.count('subagent', model, usage);
  }

  topUp(usd: number): void {
    this.session.log.append({ type: 'topup', usd });
    this.session.publishState();
    if (!this.isCapReached) this.pause?.release.abort();
  }

  /** Resolves when a request may go out. At the cap it asks, and rejects with `CapReached` unless that is raised. */
  async admit(model: string, signal: AbortSignal): Promise<void> {
    if (this.parent) return this.parent.admit(model, signal);
    if (this.cap === undefined) return;
    signal.throwIfAborted();
    this.warnIfUnpriced(model);
    while (this.isCapReached) {
      // Requests that run side by side wait on one question.
      this.pause ??= this.ask(signal);
      await abortable(this.pause.settled, signal);
      signal.throwIfAborted();
    }
  }

  private get settings() {
    return this.session.services.config.settings;
  }

  private ask(signal: AbortSignal) {
    const release = new AbortController();
    const withdraw = () => release.abort();
    signal.addEventListener('abort', withdraw);
    const { cap = 0, spend } = this;
    const step = this.settings['spending.cap_usd'] || cap;
    const state = `This session has spent ${dollars(spend.usd)}, and its cap is ${dollars(cap)}.`;
    const question = `${state} Allow another ${dollars(step)}?`;
    const settled = this.session.prompts
      .ask({ kind: 'confirm', title: 'Spending cap', question, loosens: true }, release.signal)
      .then((settlement) => {
        signal.removeEventListener('abort', withdraw);
        this.pause = undefined;
        if (release.signal.aborted) return;
        if (settlement.outcome !== 'answered' || settlement.answer.text !== 'yes')
          throw new CapReached(`Stopped. ${state} Raise it with /topup AMOUNT, or with spending.cap_usd.`);
        this.topUp(Math.max(0, this.spend.usd - (this.cap ?? 0)) + step);
      });
    return { settled, release };
  }

  private warnIfUnpriced(model: string): void {
    for (const name of this.unpricedWith(model)) {
      if (this.warnedOf.has(name)) continue;
      this.warnedOf.add(name);
      this.session.notify('warning', cannotEnforce([name]));
    }
  }

  private catchUp(): void {
    const { entries } = this.session.log;
    for (const entry of entries.slice(this.entriesRead)) {
      if (entry.type === 'topup') this.toppedUp += entry.usd;
      if (entry.type === 'usage') this.add(entry.task, entry.model, entry.usage);
      if (entry.type === 'assistant' && entry.usage) this.add(CONVERSATION, entry.model, entry.usage);
    }
    this.entriesRead = entries.length;
  }

  private add(task: string, model: string, usage: Usage): void {
    // Kept apart, or requests that were not counted would pass as free among the others.
    const key = `${task} ${model} ${isCounted(usage)}`;
    const tally = this.byUse.get(key);
    if (!tally) return void this.byUse.set(key, { task, model, calls: 1, usage });
    tally.calls++;
    tally.usage = plus(tally.usage, usage);
  }
}

function plus(one: Usage, other: Usage): Usage {
  const sum: Usage = {
    input: one.input + other.input,
    output: one.output + other.output,
    cache_read: one.cache_read + other.cache_read,
    cache_write: one.cache_write + other.cache_write,
  };
  // A provider's own figure counts only if it covers every request.
  if (one.cost !== undefined && other.cost !== undefined) sum.cost = one.cost + other.cost;
  return sum;
}

export function sumOf(usages: Usage[]): Usage {
  return usages.length > 0 ? usages.reduce(plus) : { input: 0, output: 0, cache_read: 0, cache_write: 0 };
}

export function cannotEnforce(models: string[]): string {
  return `The spending cap cannot be enforced for ${models.join(', ')}: the price is unknown. Set it in spending.prices.`;
}
