// Anthropic's Messages API.
import { isDeepStrictEqual } from 'node:util';
import { bindsThinking, defersTools } from '../abilities.js';
import type { Adapter } from '../adapter.js';
import { messagesClient } from './client.js';
import { ReplyBuilder } from './reply.js';
import { messagesRequest } from './request.js';
import { factsOf } from '../catalog/catalog.js';
import { CLOSING_GRACE_MS, exchange, readEvents } from '../transport/exchange.js';
import { validHistory } from '../history.js';
import type { Reply } from '../model.js';

const FIRST_PARTY_URL = 'https://api.anthropic.com';
const FAST_BETA = 'fast-mode-2026-02-01';

export function messagesAdapter(): Adapter {
  let paused: Reply | undefined;

  return async (request, connection, options) => {
    const { route } = connection;
    const last = request.messages.at(-1);
    const history = validHistory(request.messages, {
      keepsThought: (thought) => !('origin' in thought),
      isPaused: last?.role === 'assistant' && isDeepStrictEqual(last.content, paused?.content),
    });
    const { body, prefix } = messagesRequest(request, history, {
      ...factsOf(route.model),
      ...(route.dialect === 'openrouter' && { apiId: route.apiModel }),
      contextWindow: request.contextWindow,
      isFirstParty: connection.address === FIRST_PARTY_URL,
      bindsThinking: bindsThinking(route),
      defersTools: defersTools(route) && !request.workarounds.has('no_deferred_tools'),
    });

    const reply = await exchange(connection, options.signal, async (wire) => {
      const builder = new ReplyBuilder((event) => options.onEvent(event));
      const betas = [wire.headers['anthropic-beta'], body.speed && FAST_BETA].filter(Boolean).join(',') || undefined;
      const client = await messagesClient(connection, wire);
      const sending = { signal: wire.signal, headers: { 'anthropic-beta': betas } };
      const events = await client.create({ ...body, ...route.extraBody, stream: true }, sending);
      await readEvents(wire, events, builder, (event) => {
        if (builder.isFinished) return;
        builder.add(event);
        if (builder.isFinished) wire.closeIn(CLOSING_GRACE_MS);
      });
      return builder.build(route.model);
    });
    reply.content = prefix.bind(reply.content);
    if (reply.stopReason === 'pause') paused = reply;
    return reply;
  };
}
