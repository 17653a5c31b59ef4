// The shapes of the settings that name models and providers. Hermes leaves unused fields empty, and has several
// names for some.
import * as z from 'zod';
import { isRecord } from '../../base/json.js';
import { REASONING_LEVELS, SERVICE_TIERS } from '../../protocol/conventions.js';

const OTHER_NAMES: Record<string, string> = {
  url: 'base_url',
  api: 'base_url',
  api_key_env: 'key_env',
  transport: 'api_mode',
  default_model: 'model',
};

function withUsualNames(value: unknown): unknown {
  if (!isRecord(value)) return value ?? {};
  const fields = Object.entries(value).filter(([, field]) => field !== null && field !== '');
  const renamed = fields.map(([name, field]) => [OTHER_NAMES[name] ?? name, field]);
  return { ...Object.fromEntries(renamed), ...Object.fromEntries(fields) };
}

const Word = z.union([z.string(), z.number().transform(String)]);
const Size = z.coerce.number().positive();
export const HeaderMap = z.record(z.string(), Word);

const Spec = z
  .object({ model: Word, provider: Word, base_url: Word, api_key: Word, key_env: Word, api_mode: Word })
  .partial();
/** A model and, as far as it is said, where to find it. */
export type ModelSpec = z.infer<typeof Spec>;

const ListedModel = z.object({ context_length: Size.optional() }).catch({});
const NameInList = z.union([Word, z.object({ id: Word }).transform(({ id }) => id)]);
const Models = z.union([
  z.array(NameInList).transform((names): Record<string, z.infer<typeof ListedModel>> => {
    return Object.fromEntries(names.map((name) => [name, {}]));
  }),
  z.record(z.string(), ListedModel),
]);

const Entry = Spec.extend({
  name: Word,
  key_cmd: z.string(),
  models: Models.catch({}),
  context_length: Size.optional().catch(undefined),
  extra_headers: HeaderMap,
  extra_body: z.record(z.string(), z.unknown()),
  request_timeout_seconds: Size.max(2_000_000).optional().catch(undefined),
  enabled: z.union([z.boolean(), z.stringbool()]),
}).partial();
export type ProviderEntry = z.infer<typeof Entry>;

const WrittenSpec = z.preprocess(withUsualNames, Spec);
const WrittenEntry = z.preprocess(withUsualNames, Entry);

export const Providers = z.record(z.string(), WrittenEntry);
export const ProviderList = z.array(WrittenEntry);
export const Fallbacks = z.preprocess((value) => [value].flat(), z.array(WrittenSpec));
export const Aliases = z.record(
  z.string(),
  z.preprocess((value) => (typeof value === 'string' ? { model: value } : value), WrittenSpec),
);
export const MoaPresets = z.record(
  z.string(),
  z.object({ reference_models: z.array(WrittenSpec).default([]), aggregator: WrittenSpec.optional() }),
);
// Hermes keeps plain switches beside the tasks.
export const Auxiliary = z.record(
  z.string(),
  z.preprocess(
    (value) => (isRecord(value) ? withUsualNames(value) : {}),
    Spec.extend({ extra_body: Entry.shape.extra_body }),
  ),
);

// YAML 1.1 reads a bare `off` as false.
export const Level = z.preprocess(
  (value) => (value === false ? 'none' : String(value).toLowerCase()),
  z.enum(REASONING_LEVELS),
);
const TIER_NAMES: Record<string, string> = { priority: 'fast', true: 'fast', default: 'normal', false: 'normal' };
export const Tier = z.preprocess(
  (value) => TIER_NAMES[String(value).toLowerCase()] ?? String(value).toLowerCase(),
  z.enum(SERVICE_TIERS),
);
