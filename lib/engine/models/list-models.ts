import * as z from 'zod';
import type { Route } from '../../config/routes.js';
import { adapterOptions } from './connect.js';
import { connectionOf, detailOf, watchOver } from './connection.js';
import * as failures from './failures.js';
import { httpFetch } from './http-fetch.js';
import { ModelError } from './model.js';

const PATIENCE_MS = 15_000;
const Listing = z.object({ data: z.array(z.object({ id: z.string() })).nullable() });

/** The names that the endpoint offers. Both APIs list them in the same shape. */
export async function listModels(route: Route, apiKey: string | undefined, signal: AbortSignal): Promise<string[]> {
  const isAnthropic = route.api === 'anthropic_messages';
  const options = { ...adapterOptions(route, apiKey), stallTimeoutMs: PATIENCE_MS };
  const connection = connectionOf(options, isAnthropic ? /\/v1(\/messages)?$/ : /\/chat\/completions$/);
  const { address } = connection;
  const base = isAnthropic || new URL(address).pathname === '/' ? `${address}/v1` : address;
  const headers = {
    ...(isAnthropic && { 'anthropic-version': '2023-06-01' }),
    ...(apiKey && (isAnthropic ? { 'x-api-key': apiKey } : { authorization: `Bearer ${apiKey}` })),
    ...connection.headers,
  };
  const watch = watchOver(connection, signal);
  try {
    const url = `${base}/models${isAnthropic ? '?limit=1000' : ''}`;
    const response = await httpFetch(watch.onData)(url, { headers, signal: watch.signal });
    const body: unknown = await response.json().catch(() => watch.signal.throwIfAborted());
    const { status } = response;
    if (!response.ok) {
      const refusal = { status, detail: detailOf(body, connection), headers: response.headers, cause: undefined };
      throw failures.refusalError(refusal, connection);
    }
    const listing = Listing.safeParse(body).data;
    if (!listing) throw failures.notAnApiError(status, response.headers, connection);
    return (listing.data ?? []).map(({ id }) => id).filter((id) => /^\w[!-~]{0,199}$/.test(id));
  } catch (error) {
    watch.signal.throwIfAborted();
    throw error instanceof ModelError ? error : failures.connectionError(error, connection);
  } finally {
    watch.stop();
  }
}
