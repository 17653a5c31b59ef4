import { anthropicModel } from '#lib/engine/models/anthropic.js';
import { startModel } from './model-server.js';

export const KEY = 'dummy-key-for-tests';
const TOOLS = [{ name: 'a', description: 'A tool.', inputSchema: { type: 'object' } }];

export const user = (text) => ({ role: 'user', text });

/** `ask(messages?, signal?)` streams one reply from the model, and `events` gathers what it emits. */
export function clientOf(model) {
  const events = [];
  const ask = (messages = [user('hi')], signal = new AbortController().signal) =>
    model.stream({ system: 'Be brief.', tools: TOOLS, messages }, { signal, onEvent: (event) => events.push(event) });
  return { model, events, ask };
}

/** The real adapter, pointed at a scripted server unless `options` say otherwise. */
export async function connect(t, replies, options) {
  const server = await startModel(t, replies, { key: KEY });
  const defaults = { id: 'claude-sonnet-5-6', apiKey: KEY, baseUrl: server.url, stallTimeoutMs: 30_000 };
  return { server, ...clientOf(anthropicModel({ ...defaults, ...options })) };
}
