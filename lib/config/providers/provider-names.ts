// What the name of a provider stands for: an endpoint of the user's own, or a well-known one.
import type { Config } from '../config.js';
import { type KnownProvider, knownProvider } from './known-providers.js';
import type { ProviderEntry } from '../settings/model-kinds.js';

export const CUSTOM = 'custom';

/** `providers` and `custom_providers`, by name. One without an address only tunes the well-known one of its name. */
export function providerEntries({ settings }: Config): Map<string, ProviderEntry> {
  const listed = settings.custom_providers.map((entry) => [entry.name, entry] as const);
  return new Map(
    [...listed, ...Object.entries(settings.providers)].map(([written, entry]) => {
      const name = plainName(written) ?? CUSTOM;
      return [entry.base_url ? name : (knownProvider(name)?.name ?? name), entry];
    }),
  );
}

/** With an alias resolved, unless an endpoint of the user's has that name. Undefined leaves the choice to us. */
export function providerName(config: Config, written: string | undefined): string | undefined {
  const name = plainName(written);
  return name && providerEntries(config).has(name) ? name : (knownProvider(name)?.name ?? name);
}

/**
 * An entry with an address is the user's own endpoint whatever it is called, and gets no well-known provider's key.
 * Only for those that `auto` goes by, and for a local server, does it move that provider.
 */
export function knownAs(name: string, entry: ProviderEntry | undefined): KnownProvider | undefined {
  const known = knownProvider(name);
  return !entry?.base_url || (known?.name === name && (known.serves ?? known.isLocal)) ? known : undefined;
}

/** What a bare `custom` stands for when nothing gives it an address. */
export function firstCustomProvider({ settings }: Config): string | undefined {
  return plainName(settings.custom_providers.find(({ base_url, enabled }) => base_url && enabled !== false)?.name);
}

export function modelsOf({ model, models = {} }: ProviderEntry): string[] {
  return [...new Set([...(model ? [model] : []), ...Object.keys(models)])];
}

function plainName(written: string | undefined): string | undefined {
  const name = written
    ?.trim()
    .toLowerCase()
    .replace(/^custom:/, '')
    .replace(/\s+/g, '-');
  if (!name || name === 'auto' || name === 'main') return undefined;
  return /^llama[.-]cpp$/.test(name) ? 'llamacpp' : name;
}
