// Routes are only resolved here. Nothing connects to these addresses.
import t from 'tap';
import { Config } from '#lib/config/config.js';
import { environmentForCommands, findApiKey } from '#lib/config/providers/credentials.js';
import { homeAt } from '#lib/config/home.js';
import { ignoredKeys } from '#lib/config/settings/ignored-keys.js';
import { KNOWN_PROVIDERS } from '#lib/config/providers/known-providers.js';
import { resolveRoute } from '#lib/config/providers/resolve-route.js';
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

const summary = (config, spec) => {
  const { provider, baseUrl, api, isApiAssumed, key } = resolveRoute(config, spec);
  const found = findApiKey(config, key)?.key ?? (key.isOptional ? 'optional' : 'missing');
  return [provider, baseUrl.replace('https://', ''), api.split('_')[1] + (isApiAssumed ? '?' : ''), found].join(' ');
};

async function check(t, rows) {
  for (const [expected, yaml, shell, spec] of rows)
    t.equal(summary(await load(t, yaml, shell ?? KEYS), spec), expected, yaml || JSON.stringify([shell, spec]));
}

t.test('every provider answers to its names, with its own key and address alone', async (t) => {
  const variables = KNOWN_PROVIDERS.flatMap(({ keyVariables }) => keyVariables);
  const keys = Object.fromEntries(variables.map((name) => [name, `key-in-${name}`]));
  const usual = await load(t, '', keys);
  t.strictSame(environmentForCommands(usual), {});
  for (const { name, aliases = [], address, addressVariables, keyVariables } of KNOWN_PROVIDERS.filter(
    ({ cloud }) => !cloud,
  )) {
    const key = keyVariables[0] && `key-in-${keyVariables[0]}`;
    const moved = await load(t, '', { ...keys, [addressVariables[0]]: LAB });
    const found = [usual, moved].flatMap((config) =>
      [name, ...aliases].map((provider) => {
        const route = resolveRoute(config, { provider: provider.toUpperCase(), model: 'm' });
        return `${route.provider} ${route.dialect} ${route.baseUrl} ${findApiKey(config, route.key)?.key}`;
      }),
    );
    t.same([...new Set(found)], [`${name} ${name} ${address ?? ''} ${key}`, `${name} ${name} ${LAB} ${key}`], name);
  }
});

t.test('the address decides the API, then api_mode, then the provider', async (t) => {
  const azure = (path) => ({ AZURE_FOUNDRY_BASE_URL: `https://r.example${path}`, AZURE_FOUNDRY_API_KEY: 'az' });
  const onAzure = (model) => `model: {provider: azure-foundry, default: ${model}}`;
  await check(t, [
    ['openai api.openai.com/v1 responses oai', 'model: {default: gpt-5.6, api_mode: chat_completions}'],
    [
      'custom eu.api.openai.com/v1 responses oai',
      'model: {provider: custom, base_url: "https://eu.api.openai.com/v1"}',
    ],
    ['openai lab.example/v1 responses? oai', 'model: gpt-5.6', { ...KEYS, OPENAI_BASE_URL: LAB }],
    ['openai lab.example/v1 completions oai', `model: {provider: openai, base_url: "${LAB}", api_mode: openai_chat}`],
    ['custom lab.example/v1 responses optional', `model: {default: m, base_url: "${LAB}", api_mode: responses}`],
    [
      'custom lab.example/anthropic messages optional',
      'model: {default: m, base_url: "https://lab.example/anthropic", api_mode: openai}',
    ],
    ['xai api.x.ai/v1 responses missing', 'model: {provider: grok}'],
    ['xai api.x.ai/v1 completions missing', 'model: {provider: xai, api_mode: chat_completions}'],
    ['minimax lab.example/v1 messages missing', 'model: {provider: minimax}', { MINIMAX_BASE_URL: LAB }],
    [
      'minimax api.minimax.io/v1 completions missing',
      'model: {provider: minimax, base_url: "https://api.minimax.io/v1"}',
    ],
    ['kimi-coding api.moonshot.ai/v1 completions sk-1', 'model: kimi-k3', { KIMI_CODING_API_KEY: 'sk-1' }],
    ['kimi-coding api.kimi.com/coding messages sk-kimi-1', 'model: {provider: kimi}', { KIMI_API_KEY: 'sk-kimi-1' }],
    [
      'kimi-coding lab.example/v1 completions sk-kimi-1',
      'model: {provider: kimi}',
      { KIMI_API_KEY: 'sk-kimi-1', KIMI_BASE_URL: LAB },
    ],
    ['opencode-go opencode.ai/zen/go/v1 messages missing', 'model: {provider: go, default: minimax-m3}'],
    ['opencode-go opencode.ai/zen/go/v1 completions missing', 'model: {provider: go, default: glm-5.3}'],
    [
      'gemini generativelanguage.googleapis.com/v1beta/openai completions gem',
      'model: {provider: gemini, base_url: "https://generativelanguage.googleapis.com/v1beta"}',
    ],
    [
      'azure-foundry r.example/openai/v1?api-version=1 responses? az',
      onAzure('gpt-5.6'),
      azure('/openai/v1?api-version=1'),
    ],
    ['azure-foundry r.example/openai/v1 completions az', onAzure('gpt-35-turbo'), azure('/openai/v1')],
    [
      'azure-foundry r.example/anthropic/v1?api-version=1 messages az',
      onAzure('mine'),
      azure('/anthropic/v1?api-version=1'),
    ],
  ]);
});

t.test("an endpoint of the user's own keeps its name, its API and its key", async (t) => {
  const GROQ = 'https://api.groq.com/openai/v1';
  const atGroq = 'api.groq.com/openai/v1 completions';
  const theirs = { GROQ_API_KEY: 'groq', KIMI_API_KEY: 'kimi', MINIMAX_API_KEY: 'mini', ANTHROPIC_API_KEY: 'ant' };
  const list = `custom_providers: [{name: Bare}, {name: My Lab, url: "${LAB}", model: m, api_key: own}]`;
  await check(t, [
    ...['kimi', 'groq', 'minimax', 'claude', 'azure-foundry'].map((name) => [
      `${name} lab.example/v1 completions optional`,
      `model: {provider: ${name}}\nproviders: {${name}: {base_url: "${LAB}"}}`,
      theirs,
    ]),
    [
      'kimi-coding api.moonshot.ai/v1 completions own',
      'model: {provider: moonshot}\nproviders: {kimi: {api_key: own}}',
    ],
    ['my-lab lab.example/v1 completions own', `model: {provider: custom}\n${list}`],
    [
      'custom other.example completions optional',
      `model: {provider: custom, base_url: "https://other.example"}\n${list}`,
    ],
    [
      `custom ${atGroq} saved`,
      `model: {default: m, base_url: "${GROQ}"}`,
      { ...theirs, HERMES_KEY_API_GROQ_COM: 'saved' },
    ],
    [`custom ${atGroq} mine`, `model: {default: m, base_url: "${GROQ}", key_env: MINE}`, { MINE: 'mine' }],
    [`custom ${atGroq} optional`, `model: {default: m, base_url: "${GROQ}", default_headers: {Authorization: x}}`],
    [`openai ${atGroq} own`, `model: {provider: openai, base_url: "${GROQ}", api_key: own}`],
    [`openai ${atGroq} gsk_1`, 'model: {provider: openai}', { OPENAI_BASE_URL: GROQ, OPENAI_API_KEY: 'gsk_1' }],
    ['anthropic ollama.com messages o', '', { ANTHROPIC_BASE_URL: 'https://ollama.com', ANTHROPIC_API_KEY: 'o' }],
  ]);
});

t.test("a key stays away from another provider's host", async (t) => {
  const GROQ = 'https://api.groq.com/openai/v1';
  const atGroq = 'api.groq.com/openai/v1 completions';
  const viaOpenAi = (shell) => ['model: {provider: openai}', { OPENAI_BASE_URL: GROQ, ...shell }];
  await check(t, [
    ['kimi-coding api.moonshot.ai/v1 completions own', STARTER.replace('auto', 'kimi, api_key: own')],
    [
      'kimi-coding api.moonshot.ai/v1 completions k',
      `model: {provider: kimi, base_url: "${GROQ}"}`,
      { KIMI_API_KEY: 'k' },
    ],
    [`kimi-coding ${atGroq} missing`, 'model: {provider: kimi}', { KIMI_API_KEY: 'k', KIMI_BASE_URL: GROQ }],
    [`openai ${atGroq} missing`, ...viaOpenAi({ OPENAI_API_KEY: 'sk-proj-1' })],
    [`openai ${atGroq} groq`, ...viaOpenAi({ OPENAI_API_KEY: 'oai', GROQ_API_KEY: 'groq' })],
    [
      'openai api.deepseek.com/v1 completions missing',
      ...viaOpenAi({ ...KEYS, OPENAI_BASE_URL: 'https://api.deepseek.com/v1' }),
    ],
    ['ollama http://127.0.0.1:11434/v1 completions optional', 'model: {provider: ollama}', { OLLAMA_API_KEY: 'cloud' }],
  ]);
  const config = await load(t, '', { ...KEYS, GROQ_API_KEY: 'groq' });
  const moves = ['claude-opus-5-5', 'llama-4'].map((model) => resolveRoute(config, { model }, 'groq').provider);
  t.same(moves, ['anthropic', 'groq']);
});

t.test("a cloud's address goes by its region and the model", async (t) => {
  const CLAUDE = 'provider: aws, default: us.anthropic.claude-sonnet-4-6';
  const at = (region) => `bedrock bedrock-runtime.${region}.amazonaws.com`;
  const gemini = 'model: {provider: vertex, default: gemini-3.8-flash}\nvertex: {project_id: p, region: europe-west4}';
  await check(t, [
    [`${at('us-east-1')} messages optional`, `model: {${CLAUDE}, api_mode: bedrock_converse}`],
    [`${at('a')} messages optional`, `model: {${CLAUDE}}\nbedrock: {region: a}`, { AWS_REGION: 'b' }],
    [
      `${at('b')} messages k`,
      `model: {${CLAUDE}}`,
      { AWS_REGION: 'b', AWS_DEFAULT_REGION: 'c', AWS_BEARER_TOKEN_BEDROCK: 'k' },
    ],
    [
      `${at('c')}/openai/v1 completions missing`,
      'model: {provider: aws, default: qwen.q}',
      { AWS_DEFAULT_REGION: 'c' },
    ],
    ['vertex aiplatform.googleapis.com messages optional', 'model: {provider: vertex}'],
    [
      'vertex us-east5-aiplatform.googleapis.com/v1beta1/projects/q/locations/us-east5/endpoints/openapi completions optional',
      gemini,
      { VERTEX_REGION: 'us-east5', VERTEX_PROJECT_ID: 'q' },
    ],
  ]);
  const config = await load(t, 'model: {provider: aws, default: amazon.nova, api_mode: bedrock_converse}', {
    VERTEX_REGION: 'lab.example/',
  });
  t.match(resolveRoute(config).problem, 'bedrock_converse');
  t.match(resolveRoute(config, { provider: 'vertex', model: 'm' }).problem, 'region');
  t.equal(resolveRoute(config, { provider: 'vertex', model: 'm', base_url: 'https://other.example' }).cloud, undefined);
  const own = await load(t, `model: {provider: vertex}\nproviders: {vertex: {base_url: "${LAB}"}}`);
  t.equal(resolveRoute(own).cloud, undefined, "the cloud's token stays away from an endpoint of the user's own");
});

t.test("the cloud tools' own credentials still reach commands", async (t) => {
  const shell = { AWS_SECRET_ACCESS_KEY: 'a', AWS_PROFILE: 'b', GOOGLE_APPLICATION_CREDENTIALS: 'c' };
  t.strictSame(environmentForCommands(await load(t, '', shell)), shell);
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
  const stale = await load(t, STARTER.replace('auto', 'typo, api_key: own'));
  t.match(resolveRoute(stale).problem, /"typo" is not known/, 'and does not inherit the starter address');
  const config = await load(t, `providers: {x: {url: "${LAB}", transport: bedrock_converse}, idle: {enabled: false}}`);
  const problems = {
    nous: /OAuth/,
    x: /bedrock_converse/,
    groq: /model's name/,
    'azure-foundry': /AZURE_FOUNDRY_BASE_URL/,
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
