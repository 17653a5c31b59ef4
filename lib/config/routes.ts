// Works out where a model is served, and which key may go there. A key never leaves the address it was written for.
import type { Config } from './config.js';
import { findApiKey, type KeySource, variableForAddress } from './credentials.js';
import {
  type Api,
  KNOWN_PROVIDERS,
  type KnownProvider,
  knownProvider,
  nameAt,
  NEEDS_OAUTH,
  originOf,
  providerAt,
} from './known-providers.js';
import type { ModelSpec, ProviderEntry } from './model-settings.js';
import type { Proxies } from './proxies.js';

const CUSTOM = 'custom';
const APIS: Record<string, Api> = {
  chat_completions: 'chat_completions',
  openai: 'chat_completions',
  openai_chat: 'chat_completions',
  anthropic_messages: 'anthropic_messages',
  anthropic: 'anthropic_messages',
  codex_responses: 'codex_responses',
  responses: 'codex_responses',
};

export interface Route {
  provider: string;
  title: string;
  /** As the user knows it. */
  model: string;
  /** As the endpoint knows it. */
  apiModel: string;
  api: Api;
  /** The Responses API was our choice, at an address that may know only chat completions. */
  isApiAssumed?: boolean;
  /** The well-known provider whose variety of the API is spoken there. */
  dialect: string | undefined;
  baseUrl: string;
  /** Completes "Check …". */
  addressSetting: string;
  key: KeySource;
  headers: Record<string, string>;
  extraBody: Record<string, unknown>;
  contextWindow: number | undefined;
  stallTimeoutMs: number;
  proxies: Proxies;
  /** Why it cannot be used, as a sentence without its full stop. */
  problem: string | undefined;
}

/** Without a model, the provider's own or the configured one. `near` is the provider to stay with if it will do; `auto` starts afresh. */
export function resolveRoute(config: Config, wanted: ModelSpec = {}, near?: string): Route {
  const { settings } = config;
  const named = providerName(wanted.provider);
  const name = wanted.model ?? (named && providerEntries(config).get(named)?.model) ?? defaultModel(config);
  const alias = Object.hasOwn(settings.model_aliases, name) ? settings.model_aliases[name] : undefined;
  // An alias's address and key belong to its own provider.
  const isOverruled = named && named !== (providerName(alias?.provider) ?? CUSTOM);
  const spec = { ...(isOverruled ? {} : alias), ...wanted, model: alias?.model ?? name };

  let provider = named ?? providerName(alias?.provider);
  if (spec.base_url) provider ??= providerAt(spec.base_url)?.name ?? CUSTOM;
  if (name === defaultModel(config) && !near) provider ??= ownerOfModelSection(config);
  provider ??= providerFor(config, spec.model, near ? providerName(near) : pinnedProvider(config));
  const route = routeTo(config, provider, spec);
  const isMisfit =
    named && !wanted.model && named !== ownerOfModelSection(config) && !serves(config, named, spec.model);
  return isMisfit ? { ...route, problem: route.problem ?? `The provider "${named}" needs a model's name` } : route;
}

/** `providers` and `custom_providers`, by name. */
export function providerEntries({ settings }: Config): Map<string, ProviderEntry> {
  const listed = settings.custom_providers.map((entry) => [entry.name, entry] as const);
  const all = [...listed, ...Object.entries(settings.providers)];
  return new Map(all.map(([name, entry]) => [providerName(name) ?? CUSTOM, entry]));
}

export function modelsOf({ model, models = {} }: ProviderEntry): string[] {
  return [...new Set([...(model ? [model] : []), ...Object.keys(models)])];
}

/** The provider that the address, key and headers under `model` are meant for. */
export function ownerOfModelSection(config: Config): string {
  const model = defaultModel(config);
  const key = config.settings['model.api_key'];
  const pinned = pinnedProvider(config);
  if (pinned) return pinned;
  if (key?.startsWith('sk-ant-')) return 'anthropic';
  if (key?.startsWith('sk-or-')) return 'openrouter';
  // The starter config names OpenRouter's address whatever the provider, so it counts only with a key.
  const addressed = providerAt(config.settings['model.base_url']);
  const isWritten = key !== undefined && !key.startsWith('${');
  if (addressed && (isWritten || hasKey(config, addressed))) return addressed.name;
  const maker = KNOWN_PROVIDERS.find((known) => known.serves?.test(model))?.name ?? 'anthropic';
  if (!isWritten) return providerFor(config, model, undefined);
  return config.env.ANTHROPIC_BASE_URL ? 'anthropic' : maker;
}

function defaultModel(config: Config): string {
  const { settings } = config;
  const entry = providerEntries(config).get(providerName(settings['model.provider']) ?? '');
  return settings['model.default'] ?? entry?.model ?? 'claude-sonnet-5-6';
}

/** The provider that the settings leave no doubt about. */
function pinnedProvider(config: Config): string | undefined {
  const { 'model.provider': provider, 'model.base_url': address } = config.settings;
  if (providerName(provider) || !address || providerAt(address)) return providerName(provider);
  return /^claude-/i.test(defaultModel(config)) ? 'anthropic' : CUSTOM;
}

function providerFor(config: Config, model: string, near: string | undefined): string {
  const listing = [...providerEntries(config)]
    .filter(([, entry]) => entry.enabled !== false && modelsOf(entry).includes(model))
    .map(([name]) => name);
  if (listing[0]) return near && listing.includes(near) ? near : listing[0];
  const fitting = KNOWN_PROVIDERS.filter((known) => known.serves?.test(model));
  const keyed = fitting.find((known) => hasKey(config, known))?.name;
  if (!near) return keyed ?? (config.env.ANTHROPIC_BASE_URL ? undefined : fitting[0]?.name) ?? 'anthropic';
  return serves(config, near, model) ? near : (keyed ?? near);
}

/** An address of the user's own may serve anything. */
function serves(config: Config, provider: string, model: string): boolean {
  const { baseUrl } = routeTo(config, provider, { model });
  return providerAt(baseUrl)?.serves?.test(model) ?? true;
}

function hasKey(config: Config, { keyVariables: variables }: KnownProvider): boolean {
  return findApiKey(config, { variables }) !== undefined;
}

/** Undefined for the words that leave the choice to us. */
function providerName(written: string | undefined): string | undefined {
  const name = written
    ?.trim()
    .toLowerCase()
    .replace(/^custom:/, '')
    .replace(/\s+/g, '-');
  if (!name || name === 'auto' || name === 'main') return undefined;
  return /^llama[.-]cpp$/.test(name) ? 'llamacpp' : name;
}

function routeTo(config: Config, provider: string, spec: ModelSpec & { model: string }): Route {
  const { settings, env, home } = config;
  const known = knownProvider(provider);
  const entry = providerEntries(config).get(provider);
  const section = provider === ownerOfModelSection(config) ? settings : undefined;
  const sectionHost = providerAt(section?.['model.base_url']);
  const isLeftover = sectionHost && provider !== CUSTOM && sectionHost !== known;
  const variable = known?.addressVariable;
  const usualUrl =
    entry?.base_url ??
    (isLeftover ? undefined : section?.['model.base_url']) ??
    ((variable && env[variable]) || known?.address);
  const baseUrl = spec.base_url ?? usualUrl ?? '';

  // What was written for the provider does not follow a model to another address.
  const isUsual = originOf(baseUrl) === originOf(usualUrl);
  const own = isUsual ? entry : undefined;
  const ownSection = isUsual ? section : undefined;
  const host = providerAt(baseUrl) ?? (isUsual ? known : undefined);
  const mode = spec.api_mode ?? own?.api_mode ?? ownSection?.['model.api_mode'];
  const isAnthropic = (host ?? known)?.name === 'anthropic' || /\/anthropic\/?$/.test(baseUrl);

  const keyEnv = spec.key_env ?? own?.key_env ?? ownSection?.['model.key_env'];
  const hasOwnKey = Boolean(spec.api_key ?? spec.key_env);
  const written = [
    { key: spec.api_key, source: `api_key beside ${spec.model} in ${home.config}` },
    { key: own?.api_key, source: `api_key of the provider ${provider} in ${home.config}` },
    { key: ownSection?.['model.api_key'], source: `model.api_key in ${home.config}` },
  ];
  const usualVariables = host?.keyVariables.length ? host.keyVariables : undefined;
  const isDefault = spec.model === defaultModel(config);

  function findProblem(): string | undefined {
    const it = `The provider "${provider}"`;
    if (entry?.enabled === false) return `${it} is switched off in ${home.config}`;
    if (NEEDS_OAUTH.test(provider) && !entry?.base_url && !spec.base_url)
      return `${it} needs an OAuth login, which hermes-tui cannot use`;
    if (mode && !APIS[mode]) return `${it} uses api_mode ${mode}, which hermes-tui does not speak`;
    if (baseUrl) return undefined;
    return entry || provider === CUSTOM ? `${it} has no base_url in ${home.config}` : `${it} is not known`;
  }

  return {
    provider,
    title: host?.title ?? provider,
    model: spec.model,
    apiModel: nameAt(host, spec.model),
    api: APIS[mode ?? ''] ?? (isAnthropic ? 'anthropic_messages' : 'chat_completions'),
    dialect: host?.name,
    baseUrl,
    addressSetting: addressSettingOf(provider, spec, entry),
    key: {
      command: hasOwnKey ? undefined : own?.key_cmd,
      written: hasOwnKey ? written.slice(0, 1) : written,
      variables: keyEnv ? [keyEnv] : (usualVariables ?? [variableForAddress(baseUrl)]),
      isOptional: !keyEnv && !usualVariables,
    },
    headers: { ...ownSection?.['model.default_headers'], ...own?.extra_headers },
    extraBody: own?.extra_body ?? {},
    contextWindow:
      (isDefault || !entry ? ownSection?.['model.context_length'] : undefined) ??
      own?.models?.[spec.model]?.context_length ??
      own?.context_length,
    stallTimeoutMs: (own?.request_timeout_seconds ?? settings['agent.stall_timeout']) * 1000,
    proxies: config.proxies,
    problem: findProblem(),
  };
}

function addressSettingOf(provider: string, spec: ModelSpec, entry: ProviderEntry | undefined): string {
  if (spec.base_url) return `the base_url beside ${spec.model} in config.yaml`;
  if (entry?.base_url) return `the base_url of the provider ${provider}`;
  const variable = knownProvider(provider)?.addressVariable;
  return variable ? `${variable} or model.base_url` : 'model.base_url';
}
