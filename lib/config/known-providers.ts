// The providers that need no entry in config.yaml, in the order in which `provider: auto` tries them.

export type Api = 'anthropic_messages' | 'chat_completions' | 'codex_responses';

export interface KnownProvider {
  name: string;
  title: string;
  address: string;
  /** Names another address for the same provider, such as a company's gateway. */
  addressVariable?: string;
  /** Empty for a server that needs no key. */
  keyVariables: string[];
  /** The models that it serves. */
  serves?: RegExp;
  /** What OpenRouter puts before the names of this maker's models. */
  vendor?: string;
}

const maker = (vendor: string, family: string) => ({ vendor, serves: new RegExp(`^(${vendor}/)?(${family})`, 'i') });

export const KNOWN_PROVIDERS: KnownProvider[] = [
  {
    name: 'anthropic',
    title: 'Anthropic',
    address: 'https://api.anthropic.com',
    addressVariable: 'ANTHROPIC_BASE_URL',
    keyVariables: ['ANTHROPIC_API_KEY'],
    ...maker('anthropic', 'claude-'),
  },
  {
    name: 'openai',
    title: 'OpenAI',
    address: 'https://api.openai.com/v1',
    addressVariable: 'OPENAI_BASE_URL',
    keyVariables: ['OPENAI_API_KEY'],
    ...maker('openai', 'gpt-(?!oss)|o\\d'),
  },
  {
    name: 'gemini',
    title: 'Google Gemini',
    address: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariables: ['GOOGLE_API_KEY', 'GEMINI_API_KEY'],
    ...maker('google', 'gemini-'),
  },
  {
    name: 'deepseek',
    title: 'DeepSeek',
    address: 'https://api.deepseek.com/v1',
    keyVariables: ['DEEPSEEK_API_KEY'],
    ...maker('deepseek', 'deepseek-[^/:]+$'),
  },
  {
    name: 'xai',
    title: 'xAI',
    address: 'https://api.x.ai/v1',
    keyVariables: ['XAI_API_KEY'],
    ...maker('x-ai', 'grok-'),
  },
  {
    name: 'zai',
    title: 'Z.ai',
    address: 'https://api.z.ai/api/paas/v4',
    keyVariables: ['GLM_API_KEY'],
    ...maker('z-ai', 'glm-'),
  },
  {
    name: 'openrouter',
    title: 'OpenRouter',
    address: 'https://openrouter.ai/api/v1',
    addressVariable: 'OPENROUTER_BASE_URL',
    keyVariables: ['OPENROUTER_API_KEY'],
    serves: /\/|^(claude-|gpt-|o\d|gemini-|deepseek-|grok-|glm-)/i,
  },
  {
    name: 'huggingface',
    title: 'Hugging Face',
    address: 'https://router.huggingface.co/v1',
    keyVariables: ['HF_TOKEN'],
    serves: /^(?!anthropic\/|google\/gemini|x-ai\/|openai\/(?!gpt-oss)).+\//i,
  },
  { name: 'ollama', title: 'Ollama', address: 'http://127.0.0.1:11434/v1', keyVariables: [] },
  { name: 'vllm', title: 'vLLM', address: 'http://127.0.0.1:8000/v1', keyVariables: [] },
  { name: 'llamacpp', title: 'llama.cpp', address: 'http://127.0.0.1:8080/v1', keyVariables: [] },
];

export const NEEDS_OAUTH = /^(nous|openai-codex|copilot.*|.*-oauth)$/;

export function knownProvider(name: string | undefined): KnownProvider | undefined {
  return KNOWN_PROVIDERS.find((provider) => provider.name === name);
}

/** The hosted provider to which this address belongs. */
export function providerAt(address: string | undefined): KnownProvider | undefined {
  const origin = originOf(address);
  return KNOWN_PROVIDERS.find((known) => known.keyVariables.length > 0 && originOf(known.address) === origin);
}

export function originOf(address: string | undefined): string | undefined {
  return address && /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address).origin : undefined;
}

/** Makers name their models without the vendor, and OpenRouter with it. */
export function nameAt(provider: KnownProvider | undefined, model: string): string {
  const { vendor } = KNOWN_PROVIDERS.find((known) => known.vendor && known.serves?.test(model)) ?? {};
  if (!vendor) return model;
  if (provider?.vendor === vendor) return model.replace(`${vendor}/`, '');
  if (provider?.name !== 'openrouter' || model.includes('/')) return model;
  return `${vendor}/${model.replace(/^(claude-[a-z]+-\d+)-(\d)$/, '$1.$2')}`;
}
