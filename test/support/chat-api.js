// The chat-completions side of the loopback model: what it refuses, and the same steps written as chunks.
import { ReplyWriter } from './model-writer.js';

const FIELDS = /^(model|messages|stream|stream_options|tools|reasoning|reasoning_effort|thinking|service_tier|top_k)$/;
const FINISH_REASONS = { end_turn: 'stop', tool_use: 'tool_calls', max_tokens: 'length', refusal: 'content_filter' };

export function findChatFault(request) {
  // OpenRouter, whose models are named VENDOR/MODEL, also takes `provider`.
  const isKnown = (name) => FIELDS.test(name) || (name === 'provider' && request.model.includes('/'));
  const unknown = Object.keys(request).find((name) => !isKnown(name));
  if (unknown) return `unknown field ${unknown}`;
  if (request.tools?.length === 0) return 'tools: must not be empty';
  if (/\\ud[89a-f]/i.test(JSON.stringify(request))) return 'half a surrogate pair';
  const seen = new Set();
  let awaited = [];
  let before;
  for (const [index, { role, content, tool_calls: calls, tool_call_id }] of request.messages.entries()) {
    const at = `messages[${index}]`;
    if (role === 'tool' ? awaited.shift() !== tool_call_id : awaited.length > 0)
      return `${at}: calls and results differ`;
    if (role === 'system' && index > 0) return `${at}: the system message must be first`;
    if (role === before && role !== 'tool') return `${at}: roles must alternate`;
    if (!content?.length && !calls?.length) return `${at}: is empty`;
    if (role !== 'user' && Array.isArray(content) && content.some(({ type }) => type !== 'text'))
      return `${at}: only the user sends images`;
    for (const { id, function: called } of calls ?? []) {
      if (!/^[\w-]+$/.test(id) || seen.has(id)) return `${at}: bad or repeated call id`;
      if (id.length > 40 && request.model.startsWith('gpt-')) return `${at}: the call id is too long`;
      if (!/^[\w-]{1,64}$/.test(called.name) || !called.arguments.startsWith('{')) return `${at}: bad function`;
      seen.add(id);
    }
    if (calls) awaited = calls.map(({ id }) => id);
    before = role;
  }
  if (awaited.length > 0 || before === 'assistant') return 'the last message awaits no reply';
}

/** A raw event that has no `type` goes out as it is. */
export class ChatWriter extends ReplyWriter {
  #calls = -1;

  frame(event) {
    if (event.type === 'message_stop') return 'data: [DONE]\n\n';
    const chunks = event.type ? this.#chunksFor(event) : [event];
    return chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('') || ': keep-alive\n\n';
  }

  #chunksFor({ type, content_block: block, delta, error }) {
    const chunk = (fields, finish_reason = null) => ({ choices: [{ index: 0, delta: fields, finish_reason }] });
    const call = (fields) => chunk({ tool_calls: [{ index: this.#calls, ...fields }] });
    if (type === 'error') return [{ error }];
    if (type === 'message_start') return [chunk({ role: 'assistant', content: '' })];
    if (type === 'message_delta') {
      const usage = { prompt_tokens: 100, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 60 } };
      return [chunk({}, FINISH_REASONS[delta.stop_reason] ?? delta.stop_reason), { choices: [], usage }];
    }
    if (block?.type === 'tool_use') {
      this.#calls++;
      return [call({ id: block.id, type: 'function', function: { name: block.name, arguments: '' } })];
    }
    if (delta?.type === 'input_json_delta') return [call({ function: { arguments: delta.partial_json } })];
    if (delta?.type === 'thinking_delta') return [chunk({ reasoning_content: delta.thinking })];
    return delta?.type === 'text_delta' ? [chunk({ content: delta.text })] : [];
  }
}
