// The little that we need of @pydantic/genai-prices, which is a megabyte. The build runs this file and keeps only the
// values that it exports: JSON texts, which cost nothing until they are parsed. The catalogue never fetches an update.
import { findProvider, type MatchLogic, type ModelInfo, type ModelPrice } from '@pydantic/genai-prices';
import { plainModelName } from './model-names.js';

/** Dollars per million tokens, for a prompt of more than `above` tokens. */
export type Tier = [input: number, output: number, cacheRead: number, cacheWrite: number, above?: number];
/** In force from a day on, or daily between two times in UTC. Of several in force, the last counts. */
export type Tariff = [tiers: Tier[], from?: string, until?: string];

// Its names for our providers, makers first. OpenRouter says itself what each request cost.
const LISTS = {
  anthropic: 'anthropic',
  openai: 'openai',
  gemini: 'google',
  deepseek: 'deepseek',
  xai: 'x-ai',
  zai: 'zai',
  'kimi-coding': 'moonshotai',
  minimax: 'minimax',
  mistral: 'mistral',
  arcee: 'arcee',
  groq: 'groq',
  cerebras: 'cerebras',
  together: 'together',
  fireworks: 'fireworks',
  'azure-foundry': 'azure',
  bedrock: 'aws',
};
const NO_CHAT = /embed|tts|audio|realtime|transcribe|image|live|moderation|whisper|^ft:|davinci|ada|curie|babbage/i;
// Local servers go by the name `openai` too. On Bedrock we reach only two makers' models.
const LEFT_OUT: Record<string, RegExp> = { openai: /oss/, google: /claude/, aws: /^(?!.*(anthropic|openai)\.)/ };

/** The catalogue also matches by prefix, which would give a new model an older one's price. Here each name is whole. */
function namesIn(match: MatchLogic): string[] {
  if ('or' in match) return match.or.flatMap(namesIn);
  if ('and' in match) return match.and.flatMap(namesIn);
  return 'regex' in match ? [] : Object.values(match).filter((name) => /\w$/.test(name));
}

function modelsOf(providerId: string): [string, ModelInfo][] {
  const provider = findProvider({ providerId });
  if (provider?.id !== providerId) throw new Error(`The catalogue no longer lists ${providerId}.`);
  return provider.models
    .filter(({ id }) => !NO_CHAT.test(id) && !LEFT_OUT[providerId]?.test(id))
    .flatMap((model) => namesIn(model.match).map((name): [string, ModelInfo] => [plainModelName(name), model]));
}

function tiersOf(prices: ModelPrice): Tier[] {
  const { input_mtok: input, output_mtok: output, cache_read_mtok = input, cache_write_mtok = input } = prices;
  if (input === undefined || output === undefined) return [];
  const at = (price: ModelPrice[string] = 0, above = -1) =>
    typeof price === 'number' ? price : (price.tiers.findLast(({ start }) => start <= above)?.price ?? price.base);
  const rates = (above?: number) =>
    [at(input, above), at(output, above), at(cache_read_mtok, above), at(cache_write_mtok, above)] as const;
  const steps = typeof input === 'number' ? [] : input.tiers;
  return [[...rates()], ...steps.map(({ start }): Tier => [...rates(start), start])];
}

function tariffsOf({ prices }: ModelInfo): Tariff[] {
  if (!Array.isArray(prices)) return [[tiersOf(prices)]];
  return prices.map(({ constraint, prices: then }) => {
    if (!constraint) return [tiersOf(then)];
    if (constraint.type === 'start_date') return [tiersOf(then), constraint.start_date];
    return [tiersOf(then), constraint.start_time, constraint.end_time];
  });
}

/** Where a name comes twice, the first counts. */
function tableOf(models: [string, ModelInfo][], valueOf: (model: ModelInfo) => unknown): string {
  const table = new Map<string, unknown>();
  for (const [name, model] of models) table.set(name, table.get(name) ?? valueOf(model));
  return JSON.stringify(Object.fromEntries(table));
}

/** Tokens, by model. */
export const WINDOWS = tableOf(Object.values(LISTS).flatMap(modelsOf), (model) => model.context_window);

/** For each provider, the tariffs by model. */
export const TARIFFS: Record<string, string> = Object.fromEntries(
  Object.entries(LISTS).map(([provider, id]) => [provider, tableOf(modelsOf(id), tariffsOf)]),
);
