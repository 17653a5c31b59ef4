import { StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import * as z from 'zod';
import type { Wire } from './client.js';
import { HttpError } from '../failures.js';

const STREAM_ENDED = { code: -32_000, message: 'Its reply broke off; the request may have had an effect.' };

const ErrorAnswer = z.object({ id: z.union([z.string(), z.number()]), error: z.object({ code: z.number() }) });

/** Sees that every request ends in an answer that the SDK can read. */
export function statelessTransport(wire: Wire): Transport {
  const inner: Transport =
    'url' in wire
      ? new StreamableHTTPClientTransport(wire.url, { fetch: withErrorsAsAnswers(wire.fetch) })
      : (wire.transport() as Transport);
  const unanswered = new Set<unknown>();
  const outer: Transport = {
    hasPerRequestStream: inner.hasPerRequestStream,
    start: () => inner.start(),
    close: () => inner.close(),
    setProtocolVersion: (version) => inner.setProtocolVersion?.(version),
    async send(message, options) {
      if (!inner.hasPerRequestStream || !('id' in message) || options?.onRequestStreamEnd) {
        return inner.send(message, options);
      }
      const { id } = message;
      const forget = () => unanswered.delete(id);
      unanswered.add(id);
      options?.requestSignal?.addEventListener('abort', forget);
      // This revision resumes no stream, and the SDK would wait for the time-out.
      const onRequestStreamEnd = () => forget() && outer.onmessage?.({ jsonrpc: '2.0', id, error: STREAM_ENDED });
      await inner.send(message, { ...options, onRequestStreamEnd }).catch((error: unknown) => {
        forget();
        throw error;
      });
    },
  };
  inner.onclose = () => outer.onclose?.();
  inner.onerror = (error) => outer.onerror?.(error);
  inner.onmessage = (message) => {
    if (!('method' in message)) unanswered.delete(message.id);
    // The SDK would discard the result of a call that has run.
    if ('result' in message) message.result.resultType ??= 'complete';
    outer.onmessage?.(message);
  };
  return outer;
}

/** In this revision, the protocol's errors come with an HTTP error status. */
function withErrorsAsAnswers(fetch: FetchLike): FetchLike {
  return (...request) =>
    fetch(...request).catch((error: unknown) => {
      if (error instanceof HttpError && ErrorAnswer.safeParse(error.body).success) return Response.json(error.body);
      throw error;
    });
}
