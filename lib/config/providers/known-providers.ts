// The providers that need no entry in config.yaml, in the order in which `provider: auto` tries them.

export type Api = 'anthropic_messages' | 'chat_completions' | 'codex_responses';

export interface KnownProvider {
  name: string;
  aliases?: string[];
  title: string;
  /** Missing where each account has its own. */
  address?: string;
  /** Where a local server listens if not at `address`. */
  spareAddress?: string;
  /** Each names another address for the same provider, such as a company's gateway. */
  addressVariables: string[];
  /** Its hosts besides that of `address`. */
  hosts?: RegExp;
  keyVariables: string[];
  /** How its keys start, if nobody else's do. */
  keyPrefix?: RegExp;
  /** The keys that start so are for a subscription, which is served elsewhere. */
  plan?: { keyPrefix: string; address: string; api: Api };
  /** Chat completions, unless this or `apiByModel` says otherwise. */
  api?: Api;
  apiByModel?: [RegExp, Api][];
  /** Its address goes by region, and the cloud's own credentials may stand in for a key. */
  cloud?: 'bedrock' | 'vertex';
  /** It runs on the user's machine, and may need no key. */
  isLocal?: boolean;
  /** Its name also stands for its API: people give it the address and the key of any service that speaks that. */
  namesApi?: boolean;
  /** All the models that it serves. No other provider's key is ever sent to its host. */
  serves?: RegExp;
  /** Its own models, where it may serve other open ones too. */
  makes?: RegExp;
  /** It also serves Claude, GPT and the other closed models. */
  resells?: boolean;
  /** What OpenRouter puts before the names of this maker's models. */
  vendor?: string;
}

const MESSAGES = 'anthropic_messages';
const RESPONSES = 'codex_responses';

/** `stems` start the names of its variables: STEM_API_KEY for each, and STEM_BASE_URL for the first. */
function hosted(name: string, title: string, address: string, stems: string[], more?: Partial<KnownProvider>) {
  const keyVariables = stems.map((stem) => `${stem}_API_KEY`);
  const addressVariables = [`${stems[0]}_BASE_URL`];
  return { name, title, address: `https://${address}`, keyVariables, addressVariables, ...more };
}

function local(name: string, title: string, port: number, stem: string, more?: Partial<KnownProvider>) {
  const address = `http://127.0.0.1:${port}/v1`;
  return { name, title, address, keyVariables: [], addressVariables: [`${stem}_BASE_URL`], isLocal: true, ...more };
}

const maker = (vendor: string, family: string) => ({ vendor, serves: new RegExp(`^(${vendor}/)?(${family})`, 'i') });

export const KNOWN_PROVIDERS: KnownProvider[] = [
  hosted('anthropic', 'Anthropic', 'api.anthropic.com', ['ANTHROPIC'], {
    aliases: ['claude', 'claude-code'],
    keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_TOKEN'],
    keyPrefix: /^sk-ant-/,
    api: MESSAGES,
    namesApi: true,
    ...maker('anthropic', 'claude-'),
  }),
  hosted('openai', 'OpenAI', 'api.openai.com/v1', ['OPENAI'], {
    aliases: ['openai-api'],
    hosts: /\.api\.openai\.com$/,
    keyPrefix: /^sk-(proj|svcacct)-/,
    api: RESPONSES,
    namesApi: true,
    ...maker('openai', 'gpt-(?!oss)|o\\d'),
  }),
  hosted('gemini', 'Google Gemini', 'generativelanguage.googleapis.com/v1beta/openai', ['GOOGLE', 'GEMINI'], {
    addressVariables: ['GEMINI_BASE_URL'],
    keyPrefix: /^AIza/,
    ...maker('google', 'gemini-'),
  }),
  hosted('deepseek', 'DeepSeek', 'api.deepseek.com/v1', ['DEEPSEEK'], {
    aliases: ['deep-seek'],
    ...maker('deepseek', 'deepseek-[^/:]+$'),
  }),
  hosted('xai', 'xAI', 'api.x.ai/v1', ['XAI'], {
    aliases: ['grok', 'x-ai', 'x.ai'],
    keyPrefix: /^xai-/,
    api: RESPONSES,
    ...maker('x-ai', 'grok-'),
  }),
  hosted('zai', 'Z.ai', 'api.z.ai/api/paas/v4', ['GLM', 'ZAI', 'Z_AI'], {
    aliases: ['glm', 'z-ai', 'z.ai', 'zhipu'],
    ...maker('z-ai', 'glm-'),
  }),
  hosted('openrouter', 'OpenRouter', 'openrouter.ai/api/v1', ['OPENROUTER'], {
    keyPrefix: /^sk-or-/,
    serves: /\/|^(claude-|gpt-|o\d|gemini-|deepseek-|grok-|glm-)/i,
  }),
  hosted('huggingface', 'Hugging Face', 'router.huggingface.co/v1', ['HF'], {
    aliases: ['hf'],
    keyVariables: ['HF_TOKEN'],
    keyPrefix: /^hf_/,
    serves: /^(?!anthropic\/|google\/gemini|x-ai\/|openai\/(?!gpt-oss)).+\//i,
  }),
  hosted('kimi-coding', 'Kimi', 'api.moonshot.ai/v1', ['KIMI', 'KIMI_CODING'], {
    aliases: ['kimi', 'moonshot', 'kimi-for-coding'],
    hosts: /^api\.kimi\.com$/,
    keyPrefix: /^sk-kimi-/,
    plan: { keyPrefix: 'sk-kimi-', address: 'https://api.kimi.com/coding', api: MESSAGES },
    makes: /^(kimi|moonshot)-/i,
  }),
  hosted('kimi-coding-cn', 'Kimi (China)', 'api.moonshot.cn/v1', ['KIMI_CN'], { makes: /^(kimi|moonshot)-/i }),
  hosted('minimax', 'MiniMax', 'api.minimax.io/anthropic', ['MINIMAX'], { api: MESSAGES, makes: /^minimax-/i }),
  hosted('minimax-cn', 'MiniMax (China)', 'api.minimaxi.com/anthropic', ['MINIMAX_CN'], {
    api: MESSAGES,
    makes: /^minimax-/i,
  }),
  hosted('alibaba', 'Alibaba Cloud', 'dashscope-intl.aliyuncs.com/compatible-mode/v1', ['DASHSCOPE'], {
    aliases: ['dashscope', 'qwen', 'aliyun'],
    makes: /^qwen[^/:]+$/i,
  }),
  hosted('alibaba-coding-plan', 'Alibaba Coding Plan', 'coding-intl.dashscope.aliyuncs.com/v1', [
    'ALIBABA_CODING_PLAN',
    'DASHSCOPE',
  ]),
  hosted('mistral', 'Mistral', 'api.mistral.ai/v1', ['MISTRAL'], { makes: /^(mi|magi|code|dev|mini)stral-[^/:]+$/i }),
  hosted('groq', 'Groq', 'api.groq.com/openai/v1', ['GROQ'], { keyPrefix: /^gsk_/ }),
  hosted('cerebras', 'Cerebras', 'api.cerebras.ai/v1', ['CEREBRAS'], { keyPrefix: /^csk-/ }),
  hosted('together', 'Together AI', 'api.together.xyz/v1', ['TOGETHER']),
  hosted('fireworks', 'Fireworks AI', 'api.fireworks.ai/inference/v1', ['FIREWORKS'], { aliases: ['fw'] }),
  hosted('nvidia', 'NVIDIA NIM', 'integrate.api.nvidia.com/v1', ['NVIDIA'], {
    aliases: ['nim', 'nemotron'],
    keyPrefix: /^nvapi-/,
  }),
  hosted('ai-gateway', 'Vercel AI Gateway', 'ai-gateway.vercel.sh/v1', ['AI_GATEWAY'], {
    aliases: ['vercel'],
    resells: true,
  }),
  hosted('opencode-zen', 'OpenCode Zen', 'opencode.ai/zen/v1', ['OPENCODE_ZEN'], {
    aliases: ['opencode', 'zen'],
    apiByModel: [
      [/^(claude-|qwen)/i, MESSAGES],
      [/^(gpt|grok)-/i, RESPONSES],
    ],
    resells: true,
  }),
  hosted('opencode-go', 'OpenCode Go', 'opencode.ai/zen/go/v1', ['OPENCODE_GO'], {
    aliases: ['go'],
    apiByModel: [
      [/^(minimax-|qwen)/i, MESSAGES],
      [/^(gpt|grok)-/i, RESPONSES],
    ],
    resells: true,
  }),
  hosted('kilocode', 'Kilo Code', 'api.kilo.ai/api/gateway', ['KILOCODE'], { aliases: ['kilo'], resells: true }),
  hosted('ollama-cloud', 'Ollama Cloud', 'ollama.com/v1', ['OLLAMA']),
  hosted('nebius-token-factory', 'Nebius Token Factory', 'api.tokenfactory.nebius.com/v1', ['NEBIUS'], {
    aliases: ['nebius'],
  }),
  hosted('stepfun', 'StepFun', 'api.stepfun.ai/step_plan/v1', ['STEPFUN'], { aliases: ['step'], makes: /^step-/i }),
  hosted('xiaomi', 'Xiaomi MiMo', 'api.xiaomimimo.com/v1', ['XIAOMI'], { aliases: ['mimo'], makes: /^mimo-/i }),
  hosted('tencent-tokenhub', 'Tencent TokenHub', 'tokenhub.tencentmaas.com/v1', ['TOKENHUB'], { aliases: ['tencent'] }),
  hosted('tencent-tokenplan', 'Tencent Token Plan', 'api.lkeap.cloud.tencent.com/plan/anthropic', ['TOKENPLAN'], {
    api: MESSAGES,
  }),
  hosted('arcee', 'Arcee AI', 'api.arcee.ai/api/v1', ['ARCEEAI'], {
    addressVariables: ['ARCEEAI_BASE_URL', 'ARCEE_BASE_URL'],
  }),
  hosted('gmi', 'GMI Cloud', 'api.gmi-serving.com/v1', ['GMI'], { resells: true }),
  hosted('upstage', 'Upstage', 'api.upstage.ai/v1', ['UPSTAGE'], { aliases: ['solar'], makes: /^solar-/i }),
  {
    name: 'azure-foundry',
    title: 'Azure AI Foundry',
    addressVariables: ['AZURE_FOUNDRY_BASE_URL'],
    keyVariables: ['AZURE_FOUNDRY_API_KEY'],
    apiByModel: [[/^(gpt-([5-9]|\d\d(?<!35))|codex|o\d)/i, RESPONSES]],
    resells: true,
  },
  {
    name: 'bedrock',
    aliases: ['aws'],
    title: 'Amazon Bedrock',
    cloud: 'bedrock',
    addressVariables: ['BEDROCK_BASE_URL', 'ANTHROPIC_BEDROCK_BASE_URL', 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME'],
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
    apiByModel: [
      // The name of an application's inference profile says nothing of its model.
      [/claude|application-inference-profile/i, MESSAGES],
      [/openai\.gpt-(?!oss)/i, RESPONSES],
    ],
    resells: true,
  },
  {
    name: 'vertex',
    title: 'Google Vertex AI',
    cloud: 'vertex',
    addressVariables: ['VERTEX_BASE_URL', 'ANTHROPIC_VERTEX_BASE_URL'],
    keyVariables: [],
    apiByModel: [[/claude/i, MESSAGES]],
    resells: true,
  },
  // OLLAMA_BASE_URL goes with OLLAMA_API_KEY, which is Ollama Cloud's.
  local('ollama', 'Ollama', 11434, 'OLLAMA_LOCAL'),
  local('llamacpp', 'llama.cpp', 8080, 'LLAMACPP', { spareAddress: 'http://127.0.0.1:9931/v1' }),
  local('vllm', 'vLLM', 8000, 'VLLM'),
  local('lmstudio', 'LM Studio', 1234, 'LM', { aliases: ['lm-studio'], keyVariables: ['LM_API_KEY'] }),
];

export const NEEDS_OAUTH = /^(nous|openai-codex|copilot.*|.*-oauth)$/;
export const CLOSED_MODEL = /^(\w+\/)?(claude-|gpt-(?!oss)|o\d|gemini-|grok-)/i;

/** By its name or an alias. */
export function knownProvider(name: string | undefined): KnownProvider | undefined {
  return KNOWN_PROVIDERS.find((known) => known.name === name || known.aliases?.includes(name ?? ''));
}

/** The hosted provider to which this address belongs. */
export function providerAt(address: string | undefined): KnownProvider | undefined {
  const origin = originOf(address);
  if (!address || !origin?.startsWith('https://')) return undefined;
  const there = KNOWN_PROVIDERS.filter(
    (known) => `${known.address}/`.startsWith(`${origin}/`) || known.hosts?.test(origin.slice('https://'.length)),
  );
  // One host may serve two plans.
  return there.findLast((known) => isUnder(address, known.address)) ?? there[0];
}

/** Whether `address` is `base` or lies below it. A final /v1 makes no difference. */
export function isUnder(address: string, base: string | undefined): boolean {
  return base !== undefined && `${address.replace(/\?.*/, '')}/`.startsWith(`${base.replace(/\/v1$/, '')}/`);
}

export function providerOfKey(key: string): KnownProvider | undefined {
  return KNOWN_PROVIDERS.find(({ keyPrefix }) => keyPrefix?.test(key));
}

export function originOf(address: string | undefined): string | undefined {
  return address && /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address).origin : undefined;
}

/** Makers name their models without the vendor, and OpenRouter with it. */
export function nameAt(provider: KnownProvider | undefined, model: string): string {
  const { vendor } = KNOWN_PROVIDERS.find((known) => known.vendor && known.serves?.test(model)) ?? {};
  if (!vendor) return model;
  if (provider?.vendor === vendor) return model.replace(`${vendor}/`, '');
  if (provider?.cloud === 'vertex' && vendor === 'google' && !model.includes('/')) return `google/${model}`;
  if (provider?.name !== 'openrouter' || model.includes('/')) return model;
  return `${vendor}/${model.replace(/^(claude-[a-z]+-\d+)-(\d)$/, '$1.$2')}`;
}
