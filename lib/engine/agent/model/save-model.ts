import type { Config } from '../../../config/config.js';
import { providerAt } from '../../../config/providers/known-providers.js';
import { ownerOfModelSection } from '../../../config/providers/resolve-route.js';
import { saveSetting } from '../../../config/settings/save.js';
import { badArguments } from '../../../protocol/errors.js';
import type { NamedModel } from './choices.js';

/** The address and key under `model` go to whichever provider is named there, so it cannot change under them. */
export async function saveModel(config: Config, named: NamedModel, address?: string): Promise<void> {
  const { settings } = config.saved;
  const owner = ownerOfModelSection(config.saved);
  const provider = named.provider ?? ownerOfModelSection(config);
  const moves = provider !== owner || (address !== undefined && address !== settings['model.base_url']);
  const bound = Object.entries({
    'model.base_url': !address && settings['model.base_url'] && !providerAt(settings['model.base_url'])?.serves,
    'model.api_key': settings['model.api_key'],
    'model.key_env': settings['model.key_env'],
    'model.api_mode': settings['model.api_mode'],
    'model.default_headers': Object.keys(settings['model.default_headers']).length,
  }).flatMap(([key, isSet]) => (isSet ? key : []));
  if (moves && bound.length > 0) {
    throw badArguments(
      `In ${config.home.config}, ${bound.join(' and ')} would pass from ${owner} to ${address ?? provider}. ` +
        'To save this choice, move that under providers first.',
    );
  }
  const isStale = provider !== owner && settings['model.base_url'];
  if (isStale) await saveSetting(config, 'model.base_url', undefined);
  await saveSetting(config, 'model.provider', provider);
  await saveSetting(config, 'model.default', named.model);
  if (address) await saveSetting(config, 'model.base_url', address);
}
