// What a request carries beside the fields of its API.
import { isRecord } from '../../base/json.js';
import type { Settings } from '../settings.js';

type Body = Record<string, unknown>;

/** OpenRouter's `provider` field, which says who may serve a request. */
export function routingBody(settings: Settings): Body {
  const wishes = Object.entries({
    only: settings['provider_routing.only'],
    ignore: settings['provider_routing.ignore'],
    order: settings['provider_routing.order'],
    sort: settings['provider_routing.sort'],
    require_parameters: settings['provider_routing.require_parameters'],
    data_collection: settings['provider_routing.data_collection'],
  }).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return wishes.length > 0 ? { provider: Object.fromEntries(wishes) } : {};
}

/** The later wins. Their `provider` fields are joined, so that neither's limits drop out, and there the earlier wins. */
export function joinBodies(earlier: Body, later: Body = {}): Body {
  const provider = isRecord(earlier.provider) && {
    ...(isRecord(later.provider) && later.provider),
    ...earlier.provider,
  };
  return { ...earlier, ...later, ...(provider && { provider }) };
}
