// The steps of a scripted reply. Each gets the ReplyWriter of model-writer.js; none is played once the client has left.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const step = (play) => ({ play });
const token = () => randomBytes(12).toString('hex');

/** A text block, from one string or a list of deltas. A step in the list, such as a gate, plays mid-block. */
export const say = (text) =>
  step(async (reply) => {
    reply.open({ type: 'text', text: '' });
    await reply.deltas(text, (part) => ({ type: 'text_delta', text: part }));
    reply.close();
  });

/** A signed thinking block; takes what `say` takes. */
export const think = (text) =>
  step(async (reply) => {
    const signature = token();
    reply.open({ type: 'thinking', thinking: '', signature: '' });
    const thinking = await reply.deltas(text, (part) => ({ type: 'thinking_delta', thinking: part }));
    reply.delta({ type: 'signature_delta', signature });
    reply.close();
    reply.sent.push({ type: 'thinking', thinking, signature });
  });

export const redacted = () =>
  step((reply) => {
    const block = { type: 'redacted_thinking', data: token() };
    reply.open(block);
    reply.close();
    reply.sent.push(block);
  });

/** A tool call. Its id is made up when it plays, unless one is given. */
export const call = (name, input = {}, id) => toolUse(name, JSON.stringify(input).replace(/^{}$/, ''), { id });
/** A tool call whose block is left open. Follow it with `hold`, `cut` or `stop('max_tokens')`. */
export const halfCall = (name, partialJson) => toolUse(name, partialJson, { leftOpen: true });
/** A finished tool call with exactly these arguments. */
export const badCall = (name, rawJson) => toolUse(name, rawJson, {});

const toolUse = (name, json, { id, leftOpen }) =>
  step(async (reply) => {
    const block = { type: 'tool_use', id: id ?? `toolu_${token()}`, name, input: {} };
    const middle = json.length >> 1;
    reply.open(block);
    await reply.deltas([json.slice(0, middle), json.slice(middle)], (part) => ({
      type: 'input_json_delta',
      partial_json: part,
    }));
    if (!leftOpen) reply.close();
    reply.sent.push(block);
  });

/** Ends the reply. Without this step it ends with tool_use if there were calls, else with end_turn. */
export const stop = (reason) => step((reply) => reply.finish(reason));

/** Stays silent until the client leaves. As the first step, it sends not even headers. */
export const hold = () => step((reply) => reply.ended);

/** Waits for `.open()`. `.reached` resolves once the steps before it have been sent. */
export function gate() {
  let open, arrive;
  const opened = new Promise((resolve) => (open = resolve));
  const reached = new Promise((resolve) => (arrive = resolve));
  const play = (reply) => {
    arrive();
    return Promise.race([opened, reply.ended]);
  };
  return { play, open, reached };
}

/** Sends only pings for this long. */
export const pings = (ms) =>
  step(async (reply) => {
    for (const end = performance.now() + ms; performance.now() < end && !reply.isOver; await sleep(25)) {
      reply.send({ type: 'ping' });
    }
  });

/** Any event, as it is. */
export const rawEvent = (event) => step((reply) => reply.send(event));

/** Breaks the connection. */
export const cut = () => step((reply) => reply.cut());

/** Closes the stream cleanly, without message_stop. */
export const endEarly = () => step((reply) => reply.end());

/** An error event inside the stream. */
export const streamError = (type = 'overloaded_error', message = type) =>
  step((reply) => {
    reply.send({ type: 'error', error: { type, message } });
    reply.end();
  });

/** An HTTP error in the API's shape. With a `content-type` among the headers, `message` is the whole body. */
export const fail = (status, message, headers = {}) =>
  step((reply) => {
    const type = ERROR_TYPES[status] ?? 'api_error';
    const error = { type, message: message ?? type };
    reply.refuse(status, headers, headers['content-type'] ? message : JSON.stringify({ type: 'error', error }));
  });
