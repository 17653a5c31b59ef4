import { calcPrice, findProvider } from '@pydantic/genai-prices';
import t from 'tap';
import { claudeRelease, factsOf } from '#lib/engine/models/catalog/catalog.js';
import { costOfRequest, priceOf } from '#lib/engine/models/catalog/prices.js';

const NOON = Date.parse('2026-10-01T12:00:00Z');
const cost = (model, provider, input, at = NOON) =>
  costOfRequest({ model, at, usage: { input, output: 1000, cache_read: 0, cache_write: 0, provider } });
const rates = (...given) => Object.values(priceOf(...given) ?? {});

t.test('our small table gives what the whole catalogue gives', async (t) => {
  const lists = { anthropic: 'anthropic', openai: 'openai', gemini: 'google', deepseek: 'deepseek', xai: 'x-ai' };
  const more = { zai: 'zai', 'kimi-coding': 'moonshotai', minimax: 'minimax', mistral: 'mistral', groq: 'groq' };
  const wrong = [];
  let compared = 0;
  for (const [provider, providerId] of Object.entries({ ...lists, ...more, fireworks: 'fireworks', bedrock: 'aws' })) {
    for (const { id } of findProvider({ providerId }).models) {
      if (provider === 'gemini' && id.includes('claude')) continue;
      for (const [input, at] of [
        [1000, NOON],
        [100_000, NOON - 10 * 3_600_000],
        [300_000, Date.parse('2026-02-01')],
      ]) {
        const model = id.replace(/^regional\./, 'us.');
        const usage = { input: input - 500, output: 70, cache_read: 500, cache_write: 0, provider };
        const ours = costOfRequest({ model, usage, at });
        const counts = { input_tokens: input, output_tokens: 70, cache_read_tokens: 500 };
        const theirs = calcPrice(counts, model, { providerId, timestamp: new Date(at) })?.total_price;
        if (ours === undefined || theirs === undefined) continue;
        compared++;
        if (Math.abs(ours - theirs) > 1e-9) wrong.push(`${provider} ${model} ${input}: ${ours}, not ${theirs}`);
      }
    }
  }
  t.same(wrong, []);
  t.ok(compared > 600, `${compared} compared`);
});

t.test('a long prompt pays the dearer tier', async (t) => {
  t.same(rates('claude-haiku-5-5', {}, { promptTokens: 100_000 }), [0.1, 0.5, 0.01, 0.125]);
  t.same(rates('claude-haiku-5-5', {}, { promptTokens: 100_001 }), [0.5, 2.5, 0.05, 0.625]);
  t.same(rates('claude-fable-5-2'), [8, 40, 0.2, 10]);
  t.same(rates('claude-sonnet-5-6'), [2, 10, 0.1, 2.5]);
});

t.test("a model never borrows a relative's price, or another host's", async (t) => {
  for (const [model, provider] of [
    ['claude-opus-5-6', 'anthropic'],
    ['us.anthropic.claude-opus-5-6-v1:0', 'bedrock'],
    ['claude-opus-4-6-fast', 'anthropic'],
    ['claude-sonnet-5.55', 'anthropic'],
    ['gemini-3.8-flash-ultra', 'gemini'],
    ['deepseek-r1-distill-llama-8b', 'deepseek'],
    ['kimi-k2.6', 'vllm'],
    ['claude-haiku-4-5', 'ollama'],
    ['deepseek-v4-pro', undefined],
    ['gpt-oss-120b', 'openai'],
    ['glm-5.2', 'nvidia'],
  ])
    t.equal(cost(model, provider, 1000), undefined, `${model} at ${provider}`);
  t.equal(cost('openai/gpt-5', 'ai-gateway', 1000), cost('gpt-5', 'openai', 1000));
  t.equal(cost('claude-sonnet-4-5@20250929', 'vertex', 1000), 0.018);
  t.ok(
    cost('us.anthropic.claude-sonnet-4-6', 'bedrock', 1000) >
      cost('global.anthropic.claude-sonnet-4-6', 'bedrock', 1000),
  );
});

t.test('windows', async (t) => {
  const windows = {
    'gpt-6-sol': 272_000,
    'gpt-5-chat-latest': 128_000,
    'deepseek-v4-pro': 1e6,
    'deepseek-chat': 128_000,
    'z-ai/glm-5.2': 1e6,
    'glm-5.4': 1e6,
    'grok-4.6': 500_000,
    'kimi-k2.6': 262_144,
    'moonshotai/Kimi-K3': 1_048_576,
    'gemini-3.1-pro-preview': 1e6,
    'claude-3-5-haiku-20241022': 200_000,
    constructor: 128_000,
  };
  t.same(Object.fromEntries(Object.keys(windows).map((id) => [id, factsOf(id).contextWindow])), windows);
});

t.test("Claude is known under the clouds' names, which are sent as they are", async (t) => {
  for (const [apiId, version, contextWindow, thinking] of [
    ['us.anthropic.claude-sonnet-4-6-v1:0', 4.6, 1e6, 'adaptive'],
    ['anthropic.claude-opus-5', 5, 1e6, 'adaptive'],
    ['claude-sonnet-4-5@20250929', 4.5, 200_000, 'budget'],
    ['claude-sonnet-4@20250514', 4, 200_000, 'budget'],
  ])
    t.has({ ...factsOf(apiId), ...claudeRelease(apiId) }, { apiId, version, contextWindow, thinking }, apiId);
});
