import type { Settings } from '../../config/settings.js';
import type { Usage } from './model.js';

type OwnPrices = Settings['spending.prices'];
/** Dollars per million tokens. */
export type Price = NonNullable<OwnPrices>[string];

// Anthropic's list prices: input, output, cache read, five-minute cache write. A model never borrows a relative's.
const LISTED: [models: string[], rates: [number, number, number, number]][] = [
  [
    ['fable-5-1', 'mythos-5-1'],
    [10, 50, 0.25, 12.5],
  ],
  [
    ['fable-5', 'mythos-5'],
    [10, 50, 1, 12.5],
  ],
  [['opus-5-5'], [4, 20, 0.2, 5]],
  [
    ['opus-5', 'opus-4-8', 'opus-4-7', 'opus-4-6', 'opus-4-5'],
    [5, 25, 0.5, 6.25],
  ],
  [['opus-4-1'], [15, 75, 1.5, 18.75]],
  [
    ['sonnet-5-6', 'sonnet-5-5'],
    [2, 10, 0.1, 2.5],
  ],
  [['sonnet-5'], [2, 10, 0.2, 2.5]],
  [
    ['sonnet-4-6', 'sonnet-4-5'],
    [3, 15, 0.3, 3.75],
  ],
  [['haiku-4-5'], [1, 5, 0.1, 1.25]],
];

export function priceOf(model: string, own: OwnPrices): Price | undefined {
  if (own && Object.hasOwn(own, model)) return own[model];
  const name = /^(?:anthropic\/)?claude-(.+?)(?:-\d{8})?$/.exec(model)?.[1]?.replace('.', '-') ?? '';
  const rates = LISTED.find(([models]) => models.includes(name))?.[1];
  return rates && { input: rates[0], output: rates[1], cache_read: rates[2], cache_write: rates[3] };
}

/** Every request has input, so a provider that reports none has not counted. */
export function isCounted({ input, cache_read, cache_write }: Usage): boolean {
  return input + cache_read + cache_write > 0;
}

/** In dollars; undefined if the tokens were not counted, or a kind of token was used whose price is not known. */
export function costOf(usage: Usage, price: Price | undefined): number | undefined {
  if (!price || (!isCounted(usage) && price.input + price.output > 0)) return undefined;
  let cost = 0;
  for (const kind of ['input', 'output', 'cache_read', 'cache_write'] as const) {
    if (usage[kind] === 0) continue;
    const rate = price[kind];
    if (rate === undefined) return undefined;
    cost += (usage[kind] * rate) / 1e6;
  }
  return cost;
}
