// Routes are only resolved here. Nothing connects to these addresses.
import t from 'tap';
import { Config } from '#lib/config/config.js';
import { environmentForCommands, findApiKey } from '#lib/config/credentials.js';
import { homeAt } from '#lib/config/home.js';
import { ignoredKeys } from '#lib/config/ignored-keys.js';
import { resolveRoute } from '#lib/config/routes.js';
import { hasFastTier, levelFor } from '#lib/engine/models/abilities.js';
import { scratch } from '../support/scratch.js';

const KEYS = { ANTHROPIC_API_KEY: 'ant', OPENROUTER_API_KEY: 'or', OPENAI_API_KEY: 'oai', GEMINI_API_KEY: 'gem' };
const STARTER = 'model: {default: anthropic/claude-opus-4.6, provider: auto, base_url: "https://openrouter.ai/api/v1"}';
const LAB = 'https://lab.example/v1';

async function load(t, yaml, shell = KEYS, dotEnv = '') {
  const config = new Config(homeAt(scratch(t, { 'config.yaml': yaml, '.env': dotEnv })), shell);
  await config.refresh();
  return config;
}

t.test('each key goes with its own address', async (t) => {
  const { ANTHROPIC_API_KEY, OPENROUTER_API_KEY } = KEYS;
  for (const [expected, yaml, spec, shell] of [
    ['api.anthropic.com claude-sonnet-5-6 ant', ''],
    ['openrouter.ai anthropic/claude-sonnet-5.6 or', '', {}, { OPENROUTER_API_KEY }],
    ['openrouter.ai anthropic/claude-opus-4.6 or', STARTER],
    ['api.anthropic.com claude-opus-4.6 ant', STARTER, {}, { ANTHROPIC_API_KEY }],
    ['api.anthropic.com claude-opus-4.6 ant', STARTER.replace('auto', 'anthropic')],
    ['api.anthropic.com claude-opus-4.6 sk-ant-1', STARTER.replace('}', ', api_key: sk-ant-1}')],
    ['api.openai.com gpt-5 oai', 'model: openai/gpt-5'],
    ['lab.example gpt-5 own', 'model: {default: gpt-5, api_key: own}', {}, { ANTHROPIC_BASE_URL: LAB }],
    ['generativelanguage.googleapis.com gemini-3-pro gem', '', { model: 'gemini-3-pro' }],
    ['api.deepseek.com deepseek-chat none', 'model: deepseek-chat', {}, {}],
    ['api.x.ai grok-4 none', '', { model: 'grok-4', provider: 'xai' }],
    ['lab.example coder none', `model: {default: coder, base_url: "${LAB}"}`],
    ['lab.example claude-sonnet-5-6 ant', `model: {base_url: "${LAB}"}`],
    ['lab.example claude-sonnet-5-6 none', `model: {provider: custom, base_url: "${LAB}"}`],
    [
      'api.openai.com gpt-5 oai',
      `model: {provider: custom, base_url: "${LAB}", api_key: own}`,
      { model: 'gpt-5', provider: 'openai' },
    ],
    [
      'lab.example m none',
      'model: {provider: openai, api_key: own}',
      { model: 'm', provider: 'openai', base_url: LAB },
    ],
    ['lab.example m none', `model_aliases: {a: {model: m, base_url: "${LAB}"}}`, { model: 'a' }],
    [
      'api.openai.com m oai',
      `model_aliases: {a: {model: m, base_url: "${LAB}", api_key: own}}`,
      { model: 'a', provider: 'openai' },
    ],
    [
      'lab.example m own',
      `model: {provider: "custom:My Lab"}\ncustom_providers: [{name: My Lab, url: "${LAB}", model: m, api_key: own}]`,
    ],
    [
      'lab.example m gem',
      `providers: {lab: {api: "${LAB}", models: [m], key_env: GEMINI_API_KEY, api_key: ""}}`,
      { model: 'm' },
    ],
    [
      'lab.example claude-opus-5 own',
      `model: {api_key: x}\nproviders: {lab: {url: "${LAB}", models: [claude-opus-5], api_key: own}}`,
      { model: 'claude-opus-5' },
    ],
    ['api.anthropic.com claude-opus-5 own', `model: {default: claude-opus-5, api_key: own}`],
  ]) {
    const config = await load(t, yaml, shell);
    const route = resolveRoute(config, spec);
    const found = [new URL(route.baseUrl).host, route.apiModel, findApiKey(config, route.key)?.key ?? 'none'];
    t.equal(found.join(' '), expected, yaml);
  }
});

t.test('the key comes from config.yaml, else .env, else the shell', async (t) => {
  for (const [expected, yaml, dotEnv] of [
    ['yaml', 'model: {api_key: yaml}', 'ANTHROPIC_API_KEY=file'],
    ['file', 'model: {api_key: "${UNSET}"}', 'ANTHROPIC_API_KEY=file'],
    ['ant', '', 'ANTHROPIC_API_KEY='],
  ]) {
    const config = await load(t, yaml, KEYS, dotEnv);
    t.equal(findApiKey(config, resolveRoute(config).key).key, expected);
  }
});

t.test('an unusable provider is named', async (t) => {
  const stale = await load(t, STARTER.replace('auto', 'kimi, api_key: own'));
  t.match(resolveRoute(stale).problem, /"kimi" is not known/, 'and does not inherit the starter address');
  const config = await load(t, `providers: {x: {url: "${LAB}", transport: bedrock_converse}, idle: {enabled: false}}`);
  const problems = {
    nous: /OAuth/,
    x: /bedrock_converse/,
    idle: /switched off/,
    typo: /not known/,
    custom: /no base_url/,
    xai: /model's name/,
  };
  for (const [provider, problem] of Object.entries(problems))
    t.match(resolveRoute(config, { provider }).problem, problem);
});

t.test("no provider's key reaches a command", async (t) => {
  const shell = { ...KEYS, LAB: 'a', HERMES_KEY_LAB_EXAMPLE: 'b', COPY: 'dummy-key-of-a-fallback', KEPT: 'c' };
  const config = await load(
    t,
    'providers: {lab: {key_env: LAB}}\nfallback_model: {model: m, api_key: "${COPY}"}',
    shell,
  );
  t.strictSame(environmentForCommands(config), { KEPT: 'c' });
});

t.test('levels and the fast tier map to what a model has', async (t) => {
  const config = await load(t, '', { ...KEYS, DEEPSEEK_API_KEY: 'd' });
  for (const [model, wanted, sent, isFast] of [
    ['claude-opus-5-5', 'ultra', 'max', true],
    ['claude-sonnet-4-6', 'xhigh', 'max', false],
    ['gpt-5', 'none', 'minimal', true],
    ['gpt-4.1', 'high', undefined, true],
    ['deepseek-chat', 'medium', 'high', false],
  ]) {
    const route = resolveRoute(config, { model });
    t.strictSame([levelFor(route, wanted), hasFastTier(route)], [sent, isFast], model);
  }
});

t.test('ignored keys are listed', async (t) => {
  const yaml = '_config_version: 9\nmodel: m\nagent: {max_turns: 1, odd: 2}\ntts: {a: 1}\nproviders: {x: {url: y}}';
  t.same(ignoredKeys(yaml), ['agent.odd', 'tts']);
});
