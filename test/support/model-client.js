import { Endpoint } from '#lib/engine/models/endpoint.js';
import { startModel } from './model-server.js';

export const KEY = 'dummy-key-for-tests';
const TOOLS = [{ name: 'a', description: 'A tool.', inputSchema: { type: 'object' } }];

export const user = (text) => ({ role: 'user', text });

export const routeOf = ({ id = 'claude-sonnet-5-6', ...given }) => ({
  provider: 'lab',
  model: id,
  apiModel: id,
  api: 'anthropic_messages',
  addressSetting: 'ANTHROPIC_BASE_URL',
  headers: {},
  extraBody: {},
  proxies: {},
  stallTimeoutMs: 30_000,
  ...given,
});

/** `ask(messages?, signal?)` streams one reply from `model` or along the route, and `events` gathers what it emits. */
export function clientOf({ contextWindow = 1_000_000, request, model, ...given }) {
  const source = model ?? new Endpoint(routeOf(given), 'apiKey' in given ? given.apiKey : KEY);
  const stream = (fields, options) =>
    source.stream({ system: 'Be brief.', tools: TOOLS, contextWindow, ...request, ...fields }, options);
  const events = [];
  const ask = (messages = [user('hi')], signal = new AbortController().signal) =>
    stream({ messages }, { signal, onEvent: (event) => events.push(event) });
  return { stream, events, ask };
}

/** A real adapter, pointed at a scripted server unless `options` say otherwise. */
export async function connect(t, replies, options = {}) {
  const server = await startModel(
    t,
    replies,
    'apiKey' in options && !options.apiKey ? { keyless: true } : { key: KEY },
  );
  return { server, ...clientOf({ baseUrl: server.url, ...options }) };
}

export const callsOf = ({ content }) => content.filter(({ type }) => type === 'tool_call');

/** The reply as history, with a result for each call. */
export const answered = (reply) => [
  { role: 'assistant', content: reply.content, voidsThoughts: reply.voidsThoughts },
  ...callsOf(reply).map(({ id }) => ({ role: 'tool', callId: id, text: 'ok', isError: false })),
];
