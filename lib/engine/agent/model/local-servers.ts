// Finds where a model server on this machine listens. No key is sent: the port may be any program's.
import { withTimeLimit } from '../../../base/waiting.js';
import type { Route } from '../../../config/providers/resolve-route.js';
import { ModelError } from '../../models/model.js';

// A closed port answers at once, and so does a model server, however busy.
const PATIENCE_MS = 1000;

/** By usual address. Asked first from then on, so that another program on the usual port is left in peace. */
const lastSeenAt = new Map<string, string>();

/** The route at the address where its server answers, if only to ask for a key. */
export async function findServer(route: Route, signal: AbortSignal): Promise<Route | undefined> {
  const { listModels } = await import('../../models/list-models.js');
  let guarded: Route | undefined;
  for (const baseUrl of new Set([lastSeenAt.get(route.baseUrl), route.baseUrl, route.spareUrl])) {
    if (!baseUrl) continue;
    const there = { ...route, baseUrl };
    try {
      await withTimeLimit(PATIENCE_MS, signal, (limit) => listModels({ ...there, headers: {} }, undefined, limit));
      lastSeenAt.set(route.baseUrl, baseUrl);
      return there;
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof ModelError && error.kind === 'auth') guarded ??= there;
    }
  }
  return guarded;
}

/** The route at whichever of its two addresses the server answers. */
export async function located(route: Route, signal: AbortSignal): Promise<Route> {
  if (!route.spareUrl) return route;
  return (await findServer(route, signal)) ?? route;
}
