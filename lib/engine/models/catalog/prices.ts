import { CLOSED_MODEL, KNOWN_PROVIDERS, knownProvider } from '../../../config/providers/known-providers.js';
import type { Settings } from '../../../config/settings.js';
import { type Tariff, TARIFFS, type Tier } from './listed-models.js';
import { entryFor, plainModelName } from './model-names.js';
import type { Usage } from '../../store/sessions/blocks.js';

type OwnPrices = Settings['spending.prices'];
/** Dollars per million tokens. */
export type Price = NonNullable<OwnPrices>[string];

/** What a price may depend on. */
export interface Occasion {
  /** The well-known provider that serves the model. */
  provider?: string;
  /** Epoch milliseconds. */
  at?: number;
  promptTokens?: number;
}

// Anthropic's list prices that the catalogue lacks.
const UNLISTED: Record<string, Tier> = {
  'claude-fable-5-2': [8, 40, 0.2, 10],
  'claude-mythos-5-1': [10, 50, 0.25, 12.5],
  'claude-mythos-5': [10, 50, 1, 12.5],
  'claude-sonnet-5-6': [2, 10, 0.1, 2.5],
};

const lists = new Map<string, Record<string, Tariff[]>>();

export function priceOf(model: string, own: OwnPrices, occasion: Occasion = {}): Price | undefined {
  if (own && Object.hasOwn(own, model)) return own[model];
  const { provider, at = Date.now(), promptTokens = 0 } = occasion;
  const [tiers] = tariffsOf(model, provider)?.findLast((tariff) => isInForce(tariff, at)) ?? [];
  const tier = tiers?.findLast(([, , , , above = -1]) => promptTokens > above);
  return tier && { input: tier[0], output: tier[1], cache_read: tier[2], cache_write: tier[3] };
}

/** In dollars. A request is priced alone, since a long prompt or the time of day may change its rates. */
export function costOfRequest({ model, usage, at }: { model: string; usage: Usage; at: number }, own: OwnPrices) {
  const promptTokens = usage.input + usage.cache_read + usage.cache_write;
  const ofTokens = costOf(usage, priceOf(model, own, { provider: usage.provider, at, promptTokens }));
  return usage.cost ?? (ofTokens === undefined ? undefined : ofTokens + (usage.fees ?? 0));
}

/** An open model costs what its host asks. A closed one has its maker's price behind any gateway. */
function tariffsOf(model: string, provider: string | undefined): Tariff[] | undefined {
  if (knownProvider(provider)?.isLocal) return undefined;
  const name = plainModelName(model).replace(/^global-/, '');
  const maker = CLOSED_MODEL.test(name) ? KNOWN_PROVIDERS.find(({ serves }) => serves?.test(name)) : undefined;
  const unlisted = entryFor(name, UNLISTED);
  return listedBy(provider, model) ?? listedBy(maker?.name, name) ?? (unlisted && [[[unlisted]]]);
}

function listedBy(provider: string | undefined, model: string): Tariff[] | undefined {
  if (!provider || !Object.hasOwn(TARIFFS, provider)) return undefined;
  const list = lists.get(provider) ?? (JSON.parse(TARIFFS[provider] ?? '{}') as Record<string, Tariff[]>);
  lists.set(provider, list);
  return entryFor(model, list);
}

function isInForce([, from, until]: Tariff, at: number): boolean {
  if (!from) return true;
  if (!until) return at >= Date.parse(from);
  const time = new Date(at % 86_400_000).toISOString().slice(11, 19) + 'Z';
  return from <= until ? from <= time && time < until : from <= time || time < until;
}

/** Every request has input, so a provider that reports none has not counted. */
function isCounted({ input, cache_read, cache_write }: Usage): boolean {
  return input + cache_read + cache_write > 0;
}

/** In dollars; undefined if the tokens were not counted, or a kind of token was used whose price is not known. */
export function costOf(usage: Usage, price: Price | undefined): number | undefined {
  if (!price) return undefined;
  const isFree = price.input + price.output === 0;
  if (!isFree && !isCounted(usage)) return undefined;
  let cost = 0;
  for (const kind of ['input', 'output', 'cache_read', 'cache_write'] as const) {
    if (usage[kind] === 0) continue;
    const rate = price[kind] ?? (isFree ? 0 : undefined);
    if (rate === undefined) return undefined;
    cost += (usage[kind] * rate) / 1e6;
  }
  return cost;
}
