import * as z from 'zod';
import { REASONING_LEVELS, SERVICE_TIERS } from '../../../protocol/conventions.js';
import * as models from '../model-kinds.js';
import { SECONDS, COUNT, SIZE, TEXT, ADDRESS, DOLLARS, PRICE, SWITCH, type Setting } from '../kinds.js';
import { NAMES } from '../list-kinds.js';

export const MODEL_SETTINGS = {
  'model.default': {
    ...TEXT,
    fallback: undefined,
    summary: 'The model; else the provider\'s own, else claude-sonnet-5-6. A plain "model: NAME" works too.',
    aliases: ['model.model', 'model.name', 'model'],
  },
  'model.provider': {
    ...TEXT,
    fallback: 'auto',
    summary: 'Who serves the model: a well-known provider, one from providers, custom, or auto.',
    aliases: ['provider'],
  },
  'model.base_url': {
    ...ADDRESS,
    fallback: undefined,
    summary: "That provider's endpoint, in place of its usual one.",
    aliases: ['model.api_base', 'base_url'],
  },
  'model.api_key': { ...TEXT, fallback: undefined, summary: "That provider's key, in place of its usual variable." },
  'model.key_env': { ...TEXT, fallback: undefined, summary: "The variable that holds that provider's key." },
  'model.api_mode': {
    ...TEXT,
    fallback: undefined,
    summary: "That provider's API: chat_completions, codex_responses or anthropic_messages.",
  },
  'model.default_headers': {
    schema: models.HeaderMap,
    expects: 'a section of "name: value" lines',
    fallback: {},
    summary: 'Headers for that provider.',
  },
  'model.context_length': {
    ...SIZE,
    fallback: undefined,
    summary: "The model's context window in tokens, where the built-in figure is wrong.",
    aliases: ['context_length'],
  },
  'bedrock.region': {
    ...TEXT,
    fallback: undefined,
    summary: 'The region for Amazon Bedrock; else AWS_REGION, AWS_DEFAULT_REGION or us-east-1.',
  },
  'vertex.project_id': {
    ...TEXT,
    fallback: undefined,
    summary: 'The project for Google Vertex AI; else that of the credentials. VERTEX_PROJECT_ID overrides it.',
  },
  'vertex.region': {
    ...TEXT,
    fallback: 'global',
    summary: 'The region for Google Vertex AI. VERTEX_REGION overrides it.',
  },
  providers: {
    schema: models.Providers,
    expects: 'a section for each provider, with keys such as base_url and key_env',
    fallback: {},
    summary: 'Endpoints of your own, by name.',
  },
  custom_providers: {
    schema: models.ProviderList,
    expects: 'a list of providers, each with name and base_url',
    fallback: [],
    summary: 'The same as a list, each with a name.',
  },
  model_aliases: {
    schema: models.Aliases,
    expects: 'a section for each alias, with model and provider',
    fallback: {},
    summary: 'Short names for a model with its provider.',
  },
  fallback_providers: {
    schema: models.Fallbacks,
    expects: 'a list, each with provider and model',
    fallback: [],
    summary: 'Models that take over a turn, in order, when the chosen one fails.',
  },
  fallback_model: {
    schema: models.Fallbacks,
    expects: 'a section with provider and model',
    fallback: [],
    summary: 'One such model, used if fallback_providers is empty.',
  },
  'provider_routing.only': {
    ...NAMES,
    fallback: [],
    summary: 'The only providers to which OpenRouter may pass a request.',
  },
  'provider_routing.ignore': { ...NAMES, fallback: [], summary: 'Providers to which it may pass none.' },
  'provider_routing.order': { ...NAMES, fallback: [], summary: 'Providers that it tries first, in order.' },
  'provider_routing.sort': {
    schema: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(['price', 'throughput', 'latency'])),
    expects: 'price, throughput or latency',
    fallback: undefined,
    summary: 'What it ranks the others by: price, throughput or latency.',
  },
  'provider_routing.require_parameters': {
    ...SWITCH,
    fallback: false,
    summary: 'Leave out providers that would ignore part of a request.',
  },
  'provider_routing.data_collection': {
    schema: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(['allow', 'deny'])),
    expects: 'allow or deny',
    fallback: undefined,
    summary: 'With deny, leave out providers that may store what is sent.',
  },
  auxiliary: {
    schema: models.Auxiliary,
    expects: 'a section for each task, with model and provider',
    fallback: {},
    summary: 'The model for a side job, such as auxiliary.compression.model, and an extra_body for its requests.',
  },
  'agent.reasoning_effort': {
    schema: models.Level,
    expects: `one of ${REASONING_LEVELS.join(', ')}`,
    fallback: undefined,
    summary: 'How hard the model thinks; if unset, it decides.',
  },
  'agent.reasoning_overrides': {
    schema: z.record(z.string(), models.Level),
    expects: 'a section of "model: level" lines',
    fallback: {},
    summary: 'The reasoning level for single models.',
  },
  'agent.service_tier': {
    schema: models.Tier,
    expects: `one of ${SERVICE_TIERS.join(', ')}`,
    fallback: 'normal' as const,
    summary: "When to pay for the provider's fast tier.",
  },
  'delegation.provider': {
    ...TEXT,
    fallback: undefined,
    summary: "The provider for subagents, in place of the session's.",
  },
  'delegation.model': { ...TEXT, fallback: undefined, summary: "The model for subagents, in place of the session's." },
  'delegation.base_url': { ...ADDRESS, fallback: undefined, summary: 'An endpoint for subagents.' },
  'delegation.api_key': { ...TEXT, fallback: undefined, summary: "That endpoint's key." },
  'delegation.api_mode': { ...TEXT, fallback: undefined, summary: "That endpoint's API, as for model.api_mode." },
  'agent.api_max_retries': { ...COUNT, fallback: 3, summary: 'Further tries after a passing failure of the model.' },
  'agent.stall_timeout': { ...SECONDS, fallback: 120, summary: 'Seconds of silence after which a request is retried.' },
  'moa.default_preset': { ...TEXT, fallback: 'default', summary: 'The preset that /moa uses.' },
  'moa.presets': {
    schema: models.MoaPresets,
    expects: 'names, each with a list of reference_models and an aggregator',
    fallback: {},
    summary: 'For /moa: by name, the reference_models that advise and the aggregator that acts.',
  },
  'spending.cap_usd': {
    schema: DOLLARS,
    expects: 'a number of dollars, or 0 for no cap',
    fallback: 0,
    summary: 'Dollars that a session may spend before it pauses and asks; 0 is no cap.',
  },
  'spending.unattended_usd': {
    schema: DOLLARS,
    expects: 'a number of dollars, or 0 for no bound',
    fallback: 25,
    summary:
      'Dollars that may be spent between two inputs from you; 0 is no bound. Each dollar also allows 20 requests of unknown price.',
  },
  'spending.prices': {
    schema: z.record(z.string(), PRICE),
    expects: 'model names, each with input and output, and maybe cache_read and cache_write, as numbers',
    fallback: undefined,
    summary: 'Dollars per million tokens, by model: input, output, cache_read, cache_write.',
  },
} satisfies Record<string, Setting>;
