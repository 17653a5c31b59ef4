// OpenAI's Responses API. Nothing is stored at the service, so each request holds the whole history.
import type { Adapter } from '../../adapter.js';
import { CLOSING_GRACE_MS, exchange, readEvents } from '../../transport/exchange.js';
import { notAnApiError } from '../../transport/failures.js';
import { validHistory } from '../../history.js';
import { DONE, eventsIn, openAiClient } from '../client.js';
import { ReplyBuilder } from './reply.js';
import { canGoBack, requestBody } from './request.js';

// The API takes 64 characters, and a repeated id gets a suffix.
const LONGEST_ID = 56;

export const responsesAdapter: Adapter = (request, connection, options) => {
  const { route } = connection;
  const origin = `${connection.address}/responses ${route.apiModel}`;
  const history = validHistory(request.messages, {
    keepsThought: (thought) => thought.type === 'thinking' && thought.origin === origin && canGoBack(thought.signature),
    isPaused: false,
    longestId: LONGEST_ID,
  });
  const body = { ...requestBody(request, history, route), ...route.extraBody };

  return exchange(connection, options.signal, async (wire) => {
    const reply = new ReplyBuilder((event) => options.onEvent(event));
    const sent = openAiClient(connection, wire).responses.create({ ...body, stream: true }, { signal: wire.signal });
    await readEvents(wire, eventsIn(await sent.asResponse()), reply, (event) => {
      if (reply.isFinished || event === DONE) return;
      // Some servers answer every path with chat completions.
      if (event instanceof Object && 'choices' in event) throw notAnApiError(connection, { status: 200, headers: {} });
      reply.add(event);
      if (reply.isFinished) wire.closeIn(CLOSING_GRACE_MS);
    });
    return reply.build(route.model, origin);
  });
};
