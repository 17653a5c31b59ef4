import type { Route } from '../../config/routes.js';
import type { AdapterOptions } from './connection.js';
import type { Model } from './model.js';

export function adapterOptions(route: Route, apiKey: string | undefined): AdapterOptions {
  const { model: id, apiModel, baseUrl, addressSetting, dialect, headers, extraBody } = route;
  const { contextWindow, stallTimeoutMs } = route;
  return { id, apiModel, apiKey, baseUrl, addressSetting, dialect, headers, extraBody, contextWindow, stallTimeoutMs };
}

/** Loads the one SDK that the route needs. */
export async function connect(route: Route, apiKey: string | undefined): Promise<Model> {
  const { withConcessions } = await import('./concessions.js');
  const adapter =
    route.api === 'anthropic_messages'
      ? (await import('./anthropic.js')).anthropicModel
      : (await import('./chat.js')).chatModel;
  return withConcessions(adapter(adapterOptions(route, apiKey)));
}
