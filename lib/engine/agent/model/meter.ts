import type { Settings } from '../../../config/settings.js';
import { dollars } from '../../../base/amounts.js';
import type { Model } from '../../models/model.js';
import type { Usage } from '../../store/sessions/blocks.js';
import { costOfRequest, priceOf } from '../../models/catalog/prices.js';
import { abortable } from '../../../base/waiting.js';
import type { Config } from '../../../config/config.js';
import type { Entry } from '../../store/sessions/records.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Prompts } from '../prompts.js';
import type { Notify } from '../feed.js';
import { Stretch } from './stretch.js';

const CONVERSATION = 'conversation';
const GIVE_A_PRICE =
  'Drop that option, or give the input, output, cache_read and cache_write prices in spending.prices; ' +
  '"hermes-tui man scripts" shows how.';

/** The requests that one model served for one task. */
export interface Tally {
  task: string;
  model: string;
  calls: number;
  usage: Usage;
  /** Undefined where the price is unknown. */
  usd: number | undefined;
}

type Priced = Pick<Model, 'id' | 'provider'>;

export interface Spend {
  /** Dollars, for the requests whose price is known. */
  usd: number;
  /** The models of the others. */
  unpriced: string[];
}

export class CapReached extends Error {}

/** A limit that has been reached, and what a yes does about it. */
interface Hurdle {
  state: string;
  offer: string;
  advice: string;
  clear: () => void;
}

interface MeterParts {
  config: Config;
  log: SessionLog;
  prompts: Prompts;
  notify: Notify;
  publishState: () => void;
}

/** What a session has used, on every branch, and what it may spend: in all, and between two inputs from a person. */
export class Meter {
  private readonly byUse = new Map<string, Tally>();
  private toppedUp = 0;
  private entriesRead = 0;
  private pricesUsed: Settings['spending.prices'];
  private parent: Meter | undefined;
  private readonly warnedOf = new Set<string>();
  private pause: { settled: Promise<void>; release: AbortController } | undefined;

  private latest: Stretch;
  /** Entries before this one are in an earlier stretch, or are counted in this one already. */
  private stretchRead: number;
  /** Likewise for the budgets of runs. */
  private budgetsRead: number;

  constructor(private readonly parts: MeterParts) {
    this.latest = this.newStretch();
    this.stretchRead = this.budgetsRead = parts.log.entries.length;
  }

  /** For a subagent: from now on its requests count in that session too, and obey that cap in place of its own. */
  reportTo(parent: Meter): void {
    this.parent = parent;
  }

  get tallies(): Tally[] {
    this.catchUp();
    return [...this.byUse.values()];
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
    return this.parent?.isCapReached ?? (this.isOverCap || this.stretch.isSpent || this.budgetProblem() !== undefined);
  }

  get stretch(): Stretch {
    this.catchUp();
    return this.latest;
  }

  /** A person has given input, so what runs from now on has the whole bound again. */
  noteInput(allowed = 0): void {
    this.latest = this.newStretch(allowed);
    this.stretchRead = this.parts.log.entries.length;
    if (this.pause && !this.isCapReached) this.pause.release.abort();
  }

  /** The models whose spend the cap cannot see, with this one about to be asked. */
  unpricedWith(model: Priced): string[] {
    return [...new Set([...(this.isPriced(model) ? [] : [model.id]), ...this.spend.unpriced])];
  }

  /** Counts a request whose reply is not stored in this conversation. */
  count(task: string, model: string, usage: Usage): void {
    this.parts.log.append({ type: 'usage', task, model, usage });
    this.parts.publishState();
    this.parent?.count(task, model, usage);
  }

  /** A stored reply carries its own usage, so only a parent needs telling. */
  countReply(model: string, usage: Usage): void {
    this.parent?.count('subagent', model, usage);
  }

  topUp(usd: number): void {
    this.parts.log.append({ type: 'topup', usd });
    this.parts.publishState();
    this.noteInput(usd);
  }

  /** Resolves when a request may go out. At the cap it asks, and rejects with `CapReached` unless that is raised. */
  async admit(model: Priced, signal: AbortSignal): Promise<void> {
    if (this.parent) return this.parent.admit(model, signal);
    signal.throwIfAborted();
    if (this.cap !== undefined) this.warnIfUnpriced(model);
    for (;;) {
      const problem = this.budgetProblem(model);
      if (problem) throw new CapReached(`Stopped. ${problem}`);
      if (!this.isCapReached) return;
      // Requests that run side by side wait on one question.
      this.pause ??= this.ask(signal);
      await abortable(this.pause.settled, signal);
      signal.throwIfAborted();
    }
  }

  private get settings() {
    return this.parts.config.settings;
  }

  private get isOverCap(): boolean {
    const { cap } = this;
    return cap !== undefined && this.spend.usd >= cap;
  }

  private isPriced({ id, provider }: Priced): boolean {
    // OpenRouter says what each request cost.
    return provider === 'openrouter' || Boolean(priceOf(id, this.settings['spending.prices'], { provider }));
  }

  /** Why `--max-cost` lets nothing more go out. No answer raises it, and what it cannot count it does not let pass. */
  private budgetProblem(next?: Priced): string | undefined {
    this.catchUp();
    for (const { limit, spent, unpriced } of this.parts.config.overrides.budgets) {
      if (spent >= limit) return `This run has spent ${dollars(spent)}, and --max-cost is ${dollars(limit)}.`;
      const model = unpriced ?? (next && !this.isPriced(next) ? next.id : undefined);
      if (model) return `The price of ${model} is unknown, so --max-cost cannot hold. ${GIVE_A_PRICE}`;
    }
    return undefined;
  }

  private charge(model: string, usd: number | undefined): void {
    // A subagent's requests are counted in its parent's log.
    for (const budget of this.parent ? [] : this.parts.config.overrides.budgets) {
      if (usd === undefined) budget.unpriced = model;
      else budget.spent += usd;
    }
  }

  private newStretch(allowed?: number): Stretch {
    return new Stretch(() => this.settings['spending.unattended_usd'], allowed);
  }

  private capHurdle(): Hurdle {
    const { cap = 0, spend } = this;
    const step = this.settings['spending.cap_usd'] || cap;
    return {
      state: `This session has spent ${dollars(spend.usd)}, and its cap is ${dollars(cap)}.`,
      offer: `Allow another ${dollars(step)}?`,
      advice: 'Raise it with /topup AMOUNT, or with spending.cap_usd.',
      clear: () => this.topUp(Math.max(0, this.spend.usd - (this.cap ?? 0)) + step),
    };
  }

  private stretchHurdle(): Hurdle {
    return {
      state: `Since your last input, the work has used ${this.stretch.describe()}.`,
      offer: 'Allow as much again?',
      advice: 'Send a message to go on, or raise spending.unattended_usd.',
      clear: () => this.noteInput(),
    };
  }

  private ask(signal: AbortSignal) {
    const release = new AbortController();
    const withdraw = () => release.abort();
    signal.addEventListener('abort', withdraw);
    const { state, offer, advice, clear } = this.isOverCap ? this.capHurdle() : this.stretchHurdle();
    const question = `${state} ${offer}`;
    const settled = this.parts.prompts
      .ask({ kind: 'confirm', title: 'Spending cap', question, loosens: true, otherwise: advice }, release.signal)
      .then((settlement) => {
        signal.removeEventListener('abort', withdraw);
        this.pause = undefined;
        if (release.signal.aborted) return;
        if (settlement.outcome !== 'answered' || settlement.answer.text !== 'yes')
          throw new CapReached(`Stopped. ${state} ${advice}`);
        clear();
      });
    return { settled, release };
  }

  private warnIfUnpriced(model: Priced): void {
    for (const name of this.unpricedWith(model)) {
      if (this.warnedOf.has(name)) continue;
      this.warnedOf.add(name);
      this.parts.notify('warning', cannotEnforce([name]));
    }
  }

  private catchUp(): void {
    const { entries } = this.parts.log;
    // The user's prices apply to the whole session.
    if (this.pricesUsed !== this.settings['spending.prices']) {
      this.pricesUsed = this.settings['spending.prices'];
      this.byUse.clear();
      this.toppedUp = this.entriesRead = 0;
    }
    for (const [offset, entry] of entries.slice(this.entriesRead).entries()) {
      if (entry.type === 'topup') this.toppedUp += entry.usd;
      if ((entry.type !== 'usage' && entry.type !== 'assistant') || !entry.usage) continue;
      const { model, usage, at } = entry;
      const usd = costOfRequest({ model, usage, at }, this.pricesUsed);
      this.add(entry.type === 'usage' ? entry.task : CONVERSATION, model, usage, usd);
      if (this.entriesRead + offset >= this.stretchRead) this.latest.add(usd);
      if (this.entriesRead + offset >= this.budgetsRead) this.charge(model, usd);
    }
    this.stretchRead = this.budgetsRead = this.entriesRead = entries.length;
  }

  private add(task: string, model: string, usage: Usage, usd: number | undefined): void {
    // Kept apart, or requests without a price would pass as free among the others.
    const key = `${task} ${model} ${usd === undefined}`;
    const { calls = 0, usage: before = sumOf([]), usd: spent = 0 } = this.byUse.get(key) ?? {};
    const total = usd === undefined ? undefined : spent + usd;
    this.byUse.set(key, { task, model, calls: calls + 1, usage: sumOf([before, usage]), usd: total });
  }
}

export function sumOf(usages: Usage[]): Usage {
  const sum = (kind: 'input' | 'output' | 'cache_read' | 'cache_write') =>
    usages.reduce((tokens, usage) => tokens + usage[kind], 0);
  return { input: sum('input'), output: sum('output'), cache_read: sum('cache_read'), cache_write: sum('cache_write') };
}

/** Of the requests among these entries. `usd` is undefined if a price is unknown. */
export function totalOf(entries: Entry[], settings: Settings) {
  const requests = entries.flatMap((entry) =>
    (entry.type === 'usage' || entry.type === 'assistant') && entry.usage ? { ...entry, usage: entry.usage } : [],
  );
  const usd = requests.reduce((sum, request) => sum + (costOfRequest(request, settings['spending.prices']) ?? NaN), 0);
  const usage = sumOf(requests.map((request) => request.usage));
  return { requests: requests.length, usage, usd: Number.isNaN(usd) ? undefined : usd };
}

export function cannotEnforce(models: string[]): string {
  return `The spending cap cannot be enforced for ${models.join(', ')}: the price is unknown. Set it in spending.prices.`;
}
