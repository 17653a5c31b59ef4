// What an endpoint says of its models.
import * as z from 'zod';
import type { Route } from '../../config/providers/resolve-route.js';
import { jsonIn } from '../../base/json.js';
import { Connection } from './transport/connection.js';
import { exchange } from './transport/exchange.js';
import { notAnApiError } from './transport/failures.js';

const PATIENCE_MS = 15_000;

const Size = z.number().int().positive().optional().catch(undefined);
// The window goes by another name on each server: vLLM, llama.cpp, OpenRouter, Groq, Mistral and Anthropic.
const Listed = z.object({
  id: z.string(),
  max_model_len: Size,
  meta: z.object({ n_ctx: Size }).optional().catch(undefined),
  context_length: Size,
  context_window: Size,
  max_context_length: Size,
  max_input_tokens: Size,
});
// Together sends the bare list.
const Listing = z.union([
  z.object({ data: z.array(Listed).nullable() }).transform(({ data }) => data ?? []),
  z.array(Listed),
]);
const Properties = z.object({ default_generation_settings: z.object({ n_ctx: Size }) });

/** The names that the endpoint offers. */
export async function listModels(route: Route, apiKey: string | undefined, signal: AbortSignal): Promise<string[]> {
  const listed = await listing(connect(route, apiKey), signal);
  return listed.map(({ id }) => id).filter((id) => /^\w[!-~]{0,199}$/.test(id));
}

/** The window with which the endpoint runs the route's model, if it says. Never rejects. */
export async function askForWindow(route: Route, apiKey: string | undefined, signal: AbortSignal) {
  try {
    const connection = connect(route, apiKey);
    const listed = await listing(connection, signal).catch(() => []);
    // A server with one model answers to any name.
    const model = listed.find(({ id }) => id === route.apiModel) ?? (listed.length === 1 ? listed[0] : undefined);
    const { max_model_len, meta, context_length, context_window, max_context_length, max_input_tokens } = model ?? {};
    const stated = max_model_len ?? meta?.n_ctx ?? context_length ?? context_window ?? max_context_length;
    const mayBeLlamaCpp = route.dialect === undefined || route.dialect === 'llamacpp';
    if ((stated ?? max_input_tokens) || !mayBeLlamaCpp) return stated ?? max_input_tokens;
    const url = new URL(`${connection.address.replace(/\/v1$/, '')}/props`);
    return (await get(connection, url, Properties, signal)).default_generation_settings.n_ctx;
  } catch {
    return undefined;
  }
}

const connect = (route: Route, apiKey: string | undefined) =>
  new Connection({ ...route, stallTimeoutMs: PATIENCE_MS }, apiKey);

/** All three APIs list their models in the same shape. */
async function listing(connection: Connection, signal: AbortSignal) {
  // The clouds keep their lists in other services.
  if (connection.route.cloud) return [];
  const isMessages = connection.route.api === 'anthropic_messages';
  const url = new URL(connection.address + (isMessages ? '/v1/models?limit=1000' : '/models'));
  return get(connection, url, Listing, signal);
}

function get<Shape>(connection: Connection, url: URL, schema: z.ZodType<Shape>, signal: AbortSignal): Promise<Shape> {
  for (const [name, value] of Object.entries(connection.query)) url.searchParams.set(name, value);
  const version = connection.route.api === 'anthropic_messages' && { 'anthropic-version': '2023-06-01' };
  return exchange(connection, signal, async (wire) => {
    const response = await wire.fetch(url, { headers: { ...version, ...wire.headers } });
    const { data } = schema.safeParse(jsonIn(await response.text()));
    if (!response.ok) throw new Error('Refused');
    if (!data) throw notAnApiError(connection, wire.answer ?? { status: response.status, headers: {} });
    return data;
  });
}
