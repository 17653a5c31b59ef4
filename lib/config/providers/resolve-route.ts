// Works out which provider serves a model.
import { Config } from '../config.js';
import { findApiKey } from './credentials.js';
import { CLOSED_MODEL, KNOWN_PROVIDERS, type KnownProvider, providerAt } from './known-providers.js';
import type { ModelSpec } from '../settings/model-kinds.js';
import { CUSTOM, firstCustomProvider, knownAs, modelsOf, providerEntries, providerName } from './provider-names.js';
import { buildRoute, type Route } from './route.js';

export { type Route, routeForKey } from './route.js';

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
  return resolveRoute(Object.assign(new Config(config.home, config.shellEnv), { fileEnv: config.fileEnv, settings }), {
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

function routeTo(config: Config, provider: string, spec: ModelSpec & { model: string }): Route {
  const ownsSection = provider === ownerOfModelSection(config);
  return buildRoute(config, provider, spec, { ownsSection, isDefault: spec.model === defaultModel(config) });
}
