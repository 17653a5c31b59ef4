import { mayGiveSecret } from '../../base/secrets/names.js';
import { rememberSecret } from '../../base/secrets/redact.js';
import type { Config } from '../config.js';
import { KNOWN_PROVIDERS, originOf } from './known-providers.js';

const PROVIDER_KEY_VARIABLES = [
  ...KNOWN_PROVIDERS.flatMap(({ keyVariables }) => keyVariables),
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'OPENAI_ADMIN_KEY',
];
const ADDRESS_KEY_PREFIX = 'HERMES_KEY_';

// Anything shorter is a stand-in such as "ollama", which other variables may hold by chance.
const SHORTEST_KEY = 16;

export interface Credential {
  key: string;
  /** Where it came from, in words. */
  source: string;
}

/** The places to look for one endpoint's key, in order. */
export interface KeySource {
  /** Prints the key. */
  command?: string;
  written?: { key: string | undefined; source: string }[];
  /** A key that the user enters is saved under the first. */
  variables: string[];
  /** The endpoint is tried without one. */
  isOptional?: boolean;
}

/** Named after the host, so that a key saved for one endpoint does not follow a changed base_url to another. */
export function variableForAddress(address: string): string {
  const host = originOf(address)?.replace(/^\w+:\/\//, '') ?? '';
  return ADDRESS_KEY_PREFIX + host.toUpperCase().replaceAll('-', '__').replace(/\W/g, '_');
}

/** Leaves `command` to the caller. */
export function findApiKey({ fileEnv, shellEnv, home }: Config, where: KeySource): Credential | undefined {
  const candidates = [
    ...(where.written ?? []),
    ...where.variables.map((name) => ({ key: fileEnv[name], source: `${name} in ${home.env}` })),
    ...where.variables.map((name) => ({ key: shellEnv[name], source: `the environment variable ${name}` })),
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

export function isProviderKeyName(name: string): boolean {
  return PROVIDER_KEY_VARIABLES.includes(name) || name.startsWith(ADDRESS_KEY_PREFIX);
}

/** Whoever sets it gets that provider's key. */
export function isProviderAddressName(name: string): boolean {
  return KNOWN_PROVIDERS.some(({ addressVariables }) => addressVariables.includes(name));
}

/** The user's own environment and those `wanted` from .env, less any provider key, plus `terminal.env_passthrough`. */
export function environmentForCommands(
  { env, shellEnv: started, settings }: Pick<Config, 'env' | 'shellEnv' | 'settings'>,
  wanted: Iterable<string> = [],
  shellEnv = started,
): NodeJS.ProcessEnv {
  const entries = [...Object.values(settings.providers), ...settings.custom_providers];
  const specs = [
    { api_key: settings['model.api_key'], key_env: settings['model.key_env'] },
    { api_key: settings['delegation.api_key'], key_env: undefined },
    ...entries,
    ...settings.fallback_providers,
    ...settings.fallback_model,
    ...Object.values(settings.model_aliases),
    ...Object.values(settings.auxiliary),
  ];
  const variables = [
    ...PROVIDER_KEY_VARIABLES,
    ...specs.flatMap(({ key_env }) => key_env ?? []),
    ...Object.keys({ ...env, ...shellEnv }).filter((name) => name.startsWith(ADDRESS_KEY_PREFIX)),
  ];
  const inHeaders = [settings['model.default_headers'], ...entries.map(({ extra_headers }) => extra_headers)]
    .flatMap((headers) => Object.entries(headers ?? {}))
    .flatMap(([name, value]) => (mayGiveSecret(name) ? value.replace(/^\w+ /, '') : []));
  const keys = [
    ...specs.map(({ api_key }) => api_key),
    ...inHeaders,
    ...variables.flatMap((name) => [shellEnv[name], env[name]]),
  ]
    .map((key) => key?.trim() ?? '')
    .filter((key) => key.length >= SHORTEST_KEY);
  const kept = [...Object.entries(shellEnv), ...Array.from(wanted, (name) => [name, env[name]] as const)].filter(
    ([name, value]) => !variables.includes(name) && !keys.some((key) => value?.includes(key)),
  );
  const all = { ...shellEnv, ...env };
  const passed = settings['terminal.env_passthrough'].filter((name) => name in all).map((name) => [name, all[name]]);
  return Object.fromEntries([...kept, ...passed]) as NodeJS.ProcessEnv;
}

/** For what leaves this machine, where `terminal.env_passthrough` makes no exception. */
export function withoutProviderKeys(
  { env, shellEnv, settings }: Config,
  variables: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  if (Object.keys(variables).length === 0) return variables;
  const strict = { ...settings, 'terminal.env_passthrough': [] };
  // .env may have replaced a key that the shell has under the same name.
  const without = (known: NodeJS.ProcessEnv, given: NodeJS.ProcessEnv) =>
    environmentForCommands({ env: known, shellEnv, settings: strict }, [], given);
  return without(shellEnv, without(env, variables));
}

/** For every hint, so that none has a key typed on a command line. */
export const howToSaveKey = (variable = 'NAME_API_KEY') =>
  `run "hermes-tui config set ${variable}", which asks for it without showing it`;
