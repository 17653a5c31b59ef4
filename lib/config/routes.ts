// Works out where a model is served, and which key may go there. A key never leaves the address it was written for.
import { Config } from './config.js';
import { findApiKey, type KeySource, variableForAddress } from './credentials.js';
import {
  CLOSED_MODEL,
  KNOWN_PROVIDERS,
  type KnownProvider,
  knownProvider,
  nameAt,
  NEEDS_OAUTH,
  originOf,
  providerAt,
  providerOfKey,
} from './known-providers.js';
import type { ModelSpec, ProviderEntry } from './model-settings.js';
import { apiAt, type ApiChoice, apiOfMode } from './provider-api.js';
import { CUSTOM, firstCustomProvider, knownAs, modelsOf, providerEntries, providerName } from './provider-names.js';
import type { Proxies } from './proxies.js';

export interface Route extends ApiChoice {
  provider: string;
  title: string;
  /** As the user knows it. */
  model: string;
  /** As the endpoint knows it. */
  apiModel: string;
  /** The well-known provider whose variety of the API is spoken there. */
  dialect: string | undefined;
  baseUrl: string;
  /** Where the same local server may listen instead. */
  spareUrl: string | undefined;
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
  const aliasOf = (name = '') =>
    Object.hasOwn(settings.model_aliases, name) ? settings.model_aliases[name] : undefined;
  const isAddressed = wanted.base_url ?? aliasOf(wanted.model)?.base_url;
  const named = (isAddressed ? providerName : endpointName)(config, wanted.provider);
  const name = wanted.model ?? (named && providerEntries(config).get(named)?.model) ?? defaultModel(config);
  const alias = aliasOf(name);
  // An alias's address and key belong to its own provider.
  const aliased = (alias?.base_url ? providerName : endpointName)(config, alias?.provider);
  const isOverruled = named && named !== (aliased ?? CUSTOM);
  const spec = { ...(isOverruled ? {} : alias), ...wanted, model: alias?.model ?? name };

  let provider = named ?? aliased;
  if (spec.base_url) provider ??= mainProviderAt(spec.base_url)?.name ?? CUSTOM;
  if (name === defaultModel(config) && !near) provider ??= ownerOfModelSection(config);
  provider ??= providerFor(config, spec.model, near ? providerName(config, near) : pinnedProvider(config));
  const route = routeTo(config, provider, spec);
  const isMisfit =
    named && !wanted.model && named !== ownerOfModelSection(config) && !serves(config, named, spec.model);
  return isMisfit ? { ...route, problem: route.problem ?? `The provider "${named}" needs a model's name` } : route;
}

/** The route as it will be once this provider and address are saved under `model`. */
export function routeAt(config: Config, provider: string, model: string, address: string | undefined): Route {
  const settings = { ...config.settings, 'model.provider': provider, 'model.base_url': address, custom_providers: [] };
  return resolveRoute(Object.assign(new Config(config.home, config.shellEnv), config, { settings }), {
    model,
    provider,
  });
}

/** Whether the settings say anything of the model or its provider. */
export function hasModelSettings(config: Config): boolean {
  const { settings } = config;
  const given = (['default', 'base_url', 'api_key', 'key_env', 'api_mode'] as const).map(
    (key) => settings[`model.${key}`],
  );
  const fallbacks = [...settings.fallback_providers, ...settings.fallback_model].filter(
    ({ model, provider }) => model ?? provider,
  );
  return [
    ...given,
    ...fallbacks,
    providerName(config, settings['model.provider']),
    ...Object.keys(settings['model.default_headers']),
  ].some(Boolean);
}

/** The route that this key opens: a subscription's key is good only at the subscription's address. */
export function routeForKey(route: Route, key: string | undefined): Route {
  const { plan, address } = knownProvider(route.dialect) ?? {};
  if (!plan || route.baseUrl !== address || !key?.startsWith(plan.keyPrefix)) return route;
  return { ...route, baseUrl: plan.address, api: plan.api };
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
  const entry = providerEntries(config).get(endpointName(config, settings['model.provider']) ?? '');
  return settings['model.default'] ?? entry?.model ?? 'claude-sonnet-5-6';
}

/** As `providerName`, but a `custom` that has no address stands for the first of `custom_providers`. */
function endpointName(config: Config, written: string | undefined): string | undefined {
  const { 'model.provider': configured, 'model.base_url': address } = config.settings;
  const name = providerName(config, written);
  if (name !== CUSTOM || providerEntries(config).has(CUSTOM)) return name;
  const owner = providerName(config, configured) ?? (mainProviderAt(address) ? undefined : CUSTOM);
  return (address && owner === CUSTOM ? undefined : firstCustomProvider(config)) ?? CUSTOM;
}

/** One of those that `auto` goes by. Any other's address, written under `model`, counts as the user's own. */
function mainProviderAt(address: string | undefined): KnownProvider | undefined {
  const host = providerAt(address);
  return host?.serves && host;
}

/** The provider that the settings leave no doubt about. */
function pinnedProvider(config: Config): string | undefined {
  const { 'model.provider': written, 'model.base_url': address } = config.settings;
  const provider = endpointName(config, written);
  if (provider || !address || mainProviderAt(address)) return provider;
  return /^claude-/i.test(defaultModel(config)) ? 'anthropic' : CUSTOM;
}

function providerFor(config: Config, model: string, near: string | undefined): string {
  const entries = providerEntries(config);
  const listing = [...entries]
    .filter(([, entry]) => entry.enabled !== false && modelsOf(entry).includes(model))
    .map(([name]) => name);
  if (listing[0]) return near && listing.includes(near) ? near : listing[0];
  const hasGateway = Boolean(config.env.ANTHROPIC_BASE_URL);
  const fitting = KNOWN_PROVIDERS.filter(
    ({ name, serves: all, makes }) =>
      all?.test(model) ?? (!hasGateway && makes?.test(model) && knownAs(name, entries.get(name))),
  );
  const keyed = fitting.find((known) => hasKey(config, known))?.name;
  if (!near) return keyed ?? (hasGateway ? undefined : fitting[0]?.name) ?? 'anthropic';
  return serves(config, near, model) ? near : (keyed ?? near);
}

/** An address of the user's own may serve anything. */
function serves(config: Config, provider: string, model: string): boolean {
  const host = providerAt(routeTo(config, provider, { model }).baseUrl);
  return host?.serves?.test(model) ?? (host?.name !== provider || host.resells === true || !CLOSED_MODEL.test(model));
}

function hasKey(config: Config, { keyVariables: variables }: KnownProvider): boolean {
  return findApiKey(config, { variables }) !== undefined;
}

/** Hermes leaves `model.base_url` as it was when the provider changes, and its starter config has OpenRouter's. */
function isLeftover({ settings }: Config, provider: string, known: KnownProvider | undefined): boolean {
  const host = providerAt(settings['model.base_url']);
  if (!host || host === known || provider === CUSTOM) return false;
  if (host.serves) return true;
  const bringsKey = settings['model.api_key'] ?? settings['model.key_env'];
  return known !== undefined && !known.namesApi && !known.isLocal && !bringsKey;
}

/** Where the key for this address may be. `owner` is the well-known provider whose usual address it is. */
function keyVariablesAt(config: Config, address: string, owner: KnownProvider | undefined): string[] {
  const host = providerAt(address);
  const known = host ?? owner;
  const byAddress = variableForAddress(address);
  if (known?.serves) return known.keyVariables;
  const variables = [
    ...(config.env[byAddress] || !known?.keyVariables[0] ? [byAddress] : []),
    ...(known?.keyVariables ?? []),
  ];
  if (!host || !owner?.namesApi || findApiKey(config, { variables })) return variables;
  // As with OPENAI_BASE_URL set to Groq's address, and OPENAI_API_KEY to Groq's key.
  const lent = owner.keyVariables.filter((name) => providerOfKey(config.env[name] ?? '') !== owner);
  return [...variables, ...lent];
}

function routeTo(config: Config, provider: string, spec: ModelSpec & { model: string }): Route {
  const { settings, env, home } = config;
  const entry = providerEntries(config).get(provider);
  const known = knownAs(provider, entry);
  const section = provider === ownerOfModelSection(config) ? settings : undefined;
  const usualUrl =
    entry?.base_url ??
    (section && !isLeftover(config, provider, known) ? section['model.base_url'] : undefined) ??
    known?.addressVariables.map((name) => env[name]?.trim()).find(Boolean) ??
    known?.address;
  const baseUrl = spec.base_url ?? usualUrl ?? '';

  // What was written for the provider does not follow a model to another address.
  const isUsual = originOf(baseUrl) === originOf(usualUrl);
  const own = isUsual ? entry : undefined;
  const ownSection = isUsual ? section : undefined;
  const owner = isUsual ? known : undefined;
  const host = providerAt(baseUrl) ?? owner;
  const mode = spec.api_mode ?? own?.api_mode ?? ownSection?.['model.api_mode'];
  const speaker = known?.name === 'anthropic' && !host?.serves ? known : (host ?? known);
  const headers = { ...ownSection?.['model.default_headers'], ...own?.extra_headers };

  const keyEnv = spec.key_env ?? own?.key_env ?? ownSection?.['model.key_env'];
  const hasOwnKey = Boolean(spec.api_key ?? spec.key_env);
  const written = [
    { key: spec.api_key, source: `api_key beside ${spec.model} in ${home.config}` },
    { key: own?.api_key, source: `api_key of the provider ${provider} in ${home.config}` },
    { key: ownSection?.['model.api_key'], source: `model.api_key in ${home.config}` },
  ];
  const isKeyInHeader = Object.keys(headers).some((name) => /^(authorization|(x-)?api-key)$/i.test(name));
  const isDefault = spec.model === defaultModel(config);

  function findProblem(): string | undefined {
    const it = `The provider "${provider}"`;
    if (entry?.enabled === false) return `${it} is switched off in ${home.config}`;
    if (NEEDS_OAUTH.test(provider) && !entry?.base_url && !spec.base_url)
      return `${it} needs an OAuth login, which hermes-tui cannot use`;
    if (mode && !apiOfMode(mode)) return `${it} uses api_mode ${mode}, which hermes-tui does not speak`;
    if (baseUrl) return undefined;
    if (known) return `${it} needs your resource's address in ${addressSettingOf(known, provider, spec, entry)}`;
    return entry || provider === CUSTOM ? `${it} has no base_url in ${home.config}` : `${it} is not known`;
  }

  const route: Route = {
    provider,
    title: host?.title ?? provider,
    model: spec.model,
    apiModel: nameAt(host, spec.model),
    ...apiAt(baseUrl, spec.model, mode, speaker),
    dialect: host?.name,
    // Hermes speaks Google's own API, beside which the compatible one lies.
    baseUrl: host?.name === 'gemini' ? baseUrl.replace(/\/v1beta\/?$/, '/v1beta/openai') : baseUrl,
    spareUrl: baseUrl === known?.address ? known.spareAddress : undefined,
    addressSetting: addressSettingOf(known, provider, spec, entry),
    key: {
      command: hasOwnKey ? undefined : own?.key_cmd,
      written: hasOwnKey ? written.slice(0, 1) : written,
      variables: keyEnv ? [keyEnv] : keyVariablesAt(config, baseUrl, owner),
      isOptional: !keyEnv && (!host || host.isLocal === true || isKeyInHeader),
    },
    headers,
    extraBody: own?.extra_body ?? {},
    contextWindow:
      (isDefault || !entry ? ownSection?.['model.context_length'] : undefined) ??
      own?.models?.[spec.model]?.context_length ??
      own?.context_length,
    stallTimeoutMs: (own?.request_timeout_seconds ?? settings['agent.stall_timeout']) * 1000,
    proxies: config.proxies,
    problem: findProblem(),
  };
  return host?.plan ? routeForKey(route, findApiKey(config, route.key)?.key) : route;
}

function addressSettingOf(
  known: KnownProvider | undefined,
  provider: string,
  spec: ModelSpec,
  entry: ProviderEntry | undefined,
): string {
  if (spec.base_url) return `the base_url beside ${spec.model} in config.yaml`;
  if (entry?.base_url) return `the base_url of the provider ${provider}`;
  const variable = known?.addressVariables[0];
  return variable ? `${variable} or model.base_url` : 'model.base_url';
}
