// Where one provider serves one model, and which key may go there. A key never leaves the address it was written for.
import { addressOn, type Cloud, cloudOf, REGION_SHAPE, regionalAddress } from './clouds.js';
import type { Config } from '../config.js';
import { findApiKey, type KeySource, variableForAddress } from './credentials.js';
import { joinBodies, routingBody } from './extra-body.js';
import {
  type KnownProvider,
  knownProvider,
  nameAt,
  NEEDS_OAUTH,
  originOf,
  providerAt,
  providerOfKey,
} from './known-providers.js';
import type { ModelSpec, ProviderEntry } from '../settings/model-kinds.js';
import { apiAt, type ApiChoice, apiOfMode } from './provider-api.js';
import { CUSTOM, knownAs, providerEntries } from './provider-names.js';
import type { Proxies } from '../proxies.js';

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
  cloud: Cloud | undefined;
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

interface Standing {
  /** What is written under `model` is meant for this provider. */
  ownsSection: boolean;
  /** It is the configured model. */
  isDefault: boolean;
}

export function buildRoute(
  config: Config,
  provider: string,
  spec: ModelSpec & { model: string },
  { ownsSection, isDefault }: Standing,
): Route {
  const { settings, env, home } = config;
  const entry = providerEntries(config).get(provider);
  const known = knownAs(provider, entry);
  const section = ownsSection ? settings : undefined;
  const givenUrl =
    entry?.base_url ??
    (section && !isLeftover(config, provider, known) ? section['model.base_url'] : undefined) ??
    known?.addressVariables.map((name) => env[name]?.trim()).find(Boolean);
  const usualCloud = cloudOf(config, known, givenUrl);
  const usualUrl = givenUrl ?? (usualCloud ? regionalAddress(usualCloud) : known?.address);
  const baseUrl = spec.base_url ?? usualUrl ?? '';

  // What was written for the provider does not follow a model to another address.
  const isUsual = originOf(baseUrl) === originOf(usualUrl);
  const own = isUsual ? entry : undefined;
  const ownSection = isUsual ? section : undefined;
  const owner = isUsual ? known : undefined;
  const host = providerAt(baseUrl) ?? owner;
  const cloud = isUsual && host === known ? usualCloud : undefined;
  const writtenMode = spec.api_mode ?? own?.api_mode ?? ownSection?.['model.api_mode'];
  // Hermes writes it for Bedrock whatever the model, and then reaches Claude as we do.
  const mode = cloud && writtenMode === 'bedrock_converse' && /claude/i.test(spec.model) ? undefined : writtenMode;
  const speaker = known?.name === 'anthropic' && !host?.serves ? known : (host ?? known);
  const choice = apiAt(baseUrl, spec.model, mode, speaker);
  const isMessages = choice.api === 'anthropic_messages';
  const headers = { ...ownSection?.['model.default_headers'], ...own?.extra_headers };

  const keyEnv = spec.key_env ?? own?.key_env ?? ownSection?.['model.key_env'];
  const hasOwnKey = Boolean(spec.api_key ?? spec.key_env);
  const written = [
    { key: spec.api_key, source: `api_key beside ${spec.model} in ${home.config}` },
    { key: own?.api_key, source: `api_key of the provider ${provider} in ${home.config}` },
    { key: ownSection?.['model.api_key'], source: `model.api_key in ${home.config}` },
  ];
  const isKeyInHeader = Object.keys(headers).some((name) => /^(authorization|(x-)?api-key)$/i.test(name));
  // Only Claude's client signs with AWS's credentials.
  const hasOwnLogin = cloud !== undefined && (cloud.kind === 'vertex' || isMessages);

  function findProblem(): string | undefined {
    const it = `The provider "${provider}"`;
    if (entry?.enabled === false) return `${it} is switched off in ${home.config}`;
    if (NEEDS_OAUTH.test(provider) && !entry?.base_url && !spec.base_url)
      return `${it} needs an OAuth login, which hermes-tui cannot use`;
    if (mode && !apiOfMode(mode)) return `${it} uses api_mode ${mode}, which hermes-tui does not speak`;
    if (cloud && !REGION_SHAPE.test(cloud.region)) return `${it} has "${cloud.region}" for its region, which is none`;
    const bringsToken = own?.key_cmd ?? keyEnv ?? written.find(({ key }) => key);
    if (cloud?.kind === 'vertex' && !cloud.project && bringsToken)
      return `${it} needs vertex.project_id beside a token of your own`;
    if (baseUrl) return undefined;
    if (known) return `${it} needs your resource's address in ${addressSettingOf(known, provider, spec, entry)}`;
    return entry || provider === CUSTOM ? `${it} has no base_url in ${home.config}` : `${it} is not known`;
  }

  const route: Route = {
    provider,
    title: host?.title ?? provider,
    model: spec.model,
    apiModel: nameAt(host, spec.model),
    ...choice,
    dialect: host?.name,
    baseUrl: cloud ? addressOn(cloud, baseUrl, isMessages) : compatibleAddress(host, baseUrl),
    cloud,
    spareUrl: baseUrl === known?.address ? known.spareAddress : undefined,
    addressSetting: addressSettingOf(known, provider, spec, entry),
    key: {
      command: hasOwnKey ? undefined : own?.key_cmd,
      written: hasOwnKey ? written.slice(0, 1) : written,
      variables: keyEnv ? [keyEnv] : keyVariablesAt(config, baseUrl, owner),
      isOptional: !keyEnv && (!host || host.isLocal === true || isKeyInHeader || hasOwnLogin),
    },
    headers,
    extraBody: joinBodies(
      host?.name === 'openrouter' || known?.name === 'openrouter' ? routingBody(settings) : {},
      own?.extra_body,
    ),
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

/** Hermes speaks Google's own API, beside which the compatible one lies. */
function compatibleAddress(host: KnownProvider | undefined, address: string): string {
  return host?.name === 'gemini' ? address.replace(/\/v1beta\/?$/, '/v1beta/openai') : address;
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

/** The route that this key opens: a subscription's key is good only at the subscription's address. */
export function routeForKey(route: Route, key: string | undefined): Route {
  const { plan, address } = knownProvider(route.dialect) ?? {};
  if (!plan || route.baseUrl !== address || !key?.startsWith(plan.keyPrefix)) return route;
  return { ...route, baseUrl: plan.address, api: plan.api };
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
