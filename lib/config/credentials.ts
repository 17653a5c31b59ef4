import { rememberSecret } from '../text/redact.js';
import type { Config } from './config.js';

export const API_KEY_VARIABLE = 'ANTHROPIC_API_KEY';

const PROVIDER_KEY_VARIABLES = [
  API_KEY_VARIABLE,
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'OPENAI_API_KEY',
  'OPENROUTER_API_KEY',
  'GOOGLE_API_KEY',
  'GEMINI_API_KEY',
  'DEEPSEEK_API_KEY',
  'XAI_API_KEY',
  'GLM_API_KEY',
  'HF_TOKEN',
];

// Anything shorter is a stand-in such as "ollama", which other variables may hold by chance.
const SHORTEST_KEY = 16;

export interface Credential {
  key: string;
  /** Where it came from, in words. */
  source: string;
}

export function findApiKey({ settings, fileEnv, shellEnv, home }: Config): Credential | undefined {
  const candidates = [
    { key: settings['model.api_key'], source: `model.api_key in ${home.config}` },
    { key: fileEnv[API_KEY_VARIABLE], source: `${API_KEY_VARIABLE} in ${home.env}` },
    { key: shellEnv[API_KEY_VARIABLE], source: `the environment variable ${API_KEY_VARIABLE}` },
  ];
  for (const { key: written, source } of candidates) {
    const key = written?.trim();
    // A placeholder whose variable is unset stays literal, and is no key.
    if (!key || key.startsWith('${')) continue;
    rememberSecret(key);
    return { key, source };
  }
  return undefined;
}

export function findBaseUrl({ settings, env }: Config): string | undefined {
  const configured = settings['model.base_url'];
  // Hermes's starter config names OpenRouter whatever the provider, and Anthropic's key must not go there.
  const isLeftover = configured !== undefined && new URL(configured).hostname === 'openrouter.ai';
  return (isLeftover ? undefined : configured) ?? (env.ANTHROPIC_BASE_URL || undefined);
}

export function isProviderKeyName(name: string): boolean {
  return PROVIDER_KEY_VARIABLES.includes(name);
}

/** The user's own environment and those `wanted` from .env, less any provider key, plus `terminal.env_passthrough`. */
export function environmentForCommands(config: Config, wanted: Iterable<string> = []): NodeJS.ProcessEnv {
  const { env, shellEnv, settings } = config;
  const keys = [findApiKey(config)?.key, ...PROVIDER_KEY_VARIABLES.flatMap((name) => [shellEnv[name], env[name]])]
    .map((key) => key?.trim() ?? '')
    .filter((key) => key.length >= SHORTEST_KEY);
  const kept = [...Object.entries(shellEnv), ...Array.from(wanted, (name) => [name, env[name]] as const)].filter(
    ([name, value]) => !PROVIDER_KEY_VARIABLES.includes(name) && !keys.some((key) => value?.includes(key)),
  );
  const passed = settings['terminal.env_passthrough'].filter((name) => name in env).map((name) => [name, env[name]]);
  return Object.fromEntries([...kept, ...passed]) as NodeJS.ProcessEnv;
}
