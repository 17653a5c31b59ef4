import { prefixOf } from './model-rules.js';

const tokensIn = (characters) => Math.ceil(characters / 4);

/** Writes one reply of the loopback model as server-sent events. The headers go out with the first event. */
export class ReplyWriter {
  /** The thinking and tool_use blocks sent, which the client must replay faithfully. */
  sent = [];
  stopReason;
  refusal;
  #request;
  #response;
  #index = -1;
  #characters = 0;

  constructor(request, response) {
    this.#request = request;
    this.#response = response;
    this.ended = new Promise((resolve) => response.once('close', resolve));
  }

  get prefix() {
    return prefixOf(this.#request);
  }

  get isOver() {
    return this.#response.writableEnded || this.#response.destroyed;
  }

  async play(steps) {
    for (const step of steps) if (!this.isOver) await step.play(this);
    if (!this.isOver) this.finish(this.sent.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn');
  }

  send(event) {
    this.#start();
    if (!this.isOver) this.#response.write(this.frame(event));
  }

  frame(event) {
    return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
  }

  open(block) {
    this.send({ type: 'content_block_start', index: ++this.#index, content_block: block });
  }

  delta(delta) {
    this.send({ type: 'content_block_delta', index: this.#index, delta });
  }

  /** Sends the strings among `parts`, plays the steps, and resolves with the whole text. */
  async deltas(parts, toDelta) {
    let whole = '';
    for (const part of [parts].flat()) {
      if (typeof part === 'string') {
        whole += part;
        this.delta(toDelta(part));
      } else await part.play(this);
    }
    this.#characters += whole.length;
    return whole;
  }

  close() {
    this.send({ type: 'content_block_stop', index: this.#index });
  }

  finish(reason) {
    this.stopReason = reason;
    const usage = { output_tokens: tokensIn(this.#characters) + 1 };
    this.send({ type: 'message_delta', delta: { stop_reason: reason, stop_sequence: null }, usage });
    this.send({ type: 'message_stop' });
    this.end();
  }

  end() {
    this.#start();
    this.#response.end();
  }

  async cut() {
    // What was written must leave first.
    if (this.#response.headersSent) await new Promise((resolve) => this.#response.write(':\n', resolve));
    this.#response.destroy();
  }

  refuse(status, headers, body) {
    this.refusal = body;
    this.#response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body);
  }

  #start() {
    if (this.#response.headersSent || this.isOver) return;
    this.#response.writeHead(200, { 'content-type': 'text/event-stream' });
    const { model } = this.#request;
    const message = { id: 'msg_mock', type: 'message', role: 'assistant', model, content: [], stop_reason: null };
    this.send({ type: 'message_start', message: { ...message, usage: this.#inputUsage() } });
  }

  /** With a cache breakpoint, the last message counts as written to the cache and all before it as read. */
  #inputUsage() {
    const { messages = [], tools } = this.#request;
    const json = JSON.stringify({ ...this.#request, tools: tools?.filter((tool) => !tool.defer_loading) });
    const total = tokensIn(json.length);
    const cached = json.includes('"cache_control":') ? total - 3 : 0;
    const read = cached && messages.length > 1 ? cached - tokensIn(JSON.stringify(messages.at(-1)).length) : 0;
    return {
      input_tokens: total - cached,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: cached - read,
      output_tokens: 1,
    };
  }
}
