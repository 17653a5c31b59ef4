// The Responses side of the loopback model: what it refuses, and the same steps written as its events.
import { randomBytes } from 'node:crypto';
import { ReplyWriter } from './model-writer.js';

const FIELDS = /^(model|instructions|input|tools|stream|store|include|reasoning|prompt_cache_key|service_tier)$/;
const CUT_REASONS = { max_tokens: 'max_output_tokens', refusal: 'content_filter' };

const newId = (kind) => `${kind}_${randomBytes(8).toString('hex')}`;

export function findResponsesFault(request, past) {
  const unknown = Object.keys(request).find((name) => !FIELDS.test(name));
  if (unknown) return `Unknown parameter: '${unknown}'`;
  if (request.store !== false) return 'store: this server keeps nothing';
  if (request.model.startsWith('gpt-4') && (request.reasoning || request.include)) return 'This model does not reason';
  if (request.tools?.some(({ type, name, parameters }) => type !== 'function' || !name || !parameters))
    return 'tools: must be flat';
  if (/\\ud[89a-f]/i.test(JSON.stringify(request))) return 'half a surrogate pair';

  const awaited = new Set();
  for (const [index, item] of request.input.entries()) {
    const fault = findItemFault(item, awaited) ?? findPairingFault(request, index, past);
    if (fault) return `input[${index}]: ${fault}`;
  }
  return awaited.size > 0 ? `No tool output found for function call ${[...awaited][0]}` : undefined;
}

function findItemFault({ type, role, content, call_id, name, arguments: json, summary }, awaited) {
  if (type === 'function_call') {
    if (!/^[\w-]{1,64}$/.test(call_id) || awaited.has(call_id)) return 'bad or repeated call_id';
    awaited.add(call_id);
    return /^[\w-]{1,64}$/.test(name) && json.startsWith('{') ? undefined : 'bad function';
  }
  if (type === 'function_call_output')
    return awaited.delete(call_id) ? undefined : 'No tool call found for this output';
  if (type === 'reasoning') return Array.isArray(summary) ? undefined : 'summary is required';
  const fits = (part) => part.type.startsWith(role === 'user' ? 'input_' : 'output_');
  return type === 'message' && content.length > 0 && content.every(fits) ? undefined : 'bad message';
}

function findPairingFault({ input, model }, index, past) {
  const item = input[index];
  const maker = past.find(({ items }) => items.some(({ id }) => id === item.id));
  if (!maker) return item.id || item.type === 'reasoning' ? 'Item not found' : undefined;
  const position = maker.items.findIndex(({ id }) => id === item.id);
  const { encrypted_content, phase } = maker.items[position];
  if (item.type !== 'reasoning') {
    const before = maker.items[position - 1];
    if (before?.type === 'reasoning' && input[index - 1]?.id !== before.id)
      return "lacks its required 'reasoning' item";
    return phase === item.phase ? undefined : 'the phase was lost';
  }
  if (maker.model !== model || item.encrypted_content !== encrypted_content)
    return 'The encrypted content could not be verified';
  return input[index + 1]?.id === maker.items[position + 1]?.id ? undefined : 'lacks its required following item';
}

/** A raw event whose type starts with `response.` goes out as it is. */
export class ResponsesWriter extends ReplyWriter {
  items = [];
  #text = '';

  constructor(request, response) {
    super(request, response);
    this.model = request.model;
    this.isEncrypted = request.include?.includes('reasoning.encrypted_content');
  }

  frame(event) {
    const events = event.type.startsWith('response.') ? [event] : this.#eventsFor(event);
    return events.map((one) => super.frame(one)).join('') || ': keep-alive\n\n';
  }

  #eventsFor({ type, content_block: block, delta, error }) {
    const about = (name, fields) => [{ type: `response.${name}`, output_index: this.items.length - 1, ...fields }];
    if (type === 'error') return [{ type, code: error.type, message: error.message }];
    if (type === 'message_start') return [{ type: 'response.created', response: { status: 'in_progress' } }];
    if (type === 'content_block_start')
      return this.#open(block) && about('output_item.added', { item: this.items.at(-1) });
    if (type === 'content_block_stop') return about('output_item.done', { item: this.#close() });
    if (type === 'message_delta') return [this.#ending(CUT_REASONS[delta.stop_reason])];
    const name = {
      text_delta: 'output_text',
      thinking_delta: 'reasoning_summary_text',
      input_json_delta: 'function_call_arguments',
    }[delta?.type];
    if (!name) return [];
    const piece = delta.text ?? delta.thinking ?? delta.partial_json;
    this.#text += piece;
    return about(`${name}.delta`, { delta: piece });
  }

  #open({ type, id, name }) {
    this.#text = '';
    if (type === 'text')
      return this.items.push({ type: 'message', id: newId('msg'), role: 'assistant', phase: 'commentary' });
    if (type === 'tool_use')
      return this.items.push({ type: 'function_call', id: newId('fc'), call_id: id, name, arguments: '' });
    return this.items.push({ type: 'reasoning', id: newId('rs'), summary: [] });
  }

  #close() {
    const item = this.items.at(-1);
    const text = this.#text;
    if (item.type === 'message') return Object.assign(item, { content: [{ type: 'output_text', text }] });
    if (item.type === 'function_call') return Object.assign(item, { arguments: text });
    return Object.assign(item, {
      summary: [{ type: 'summary_text', text }],
      encrypted_content: this.isEncrypted ? newId('sealed') : null,
    });
  }

  #ending(reason) {
    const usage = { input_tokens: 100, output_tokens: 7, input_tokens_details: { cached_tokens: 60 } };
    const status = reason ? 'incomplete' : 'completed';
    return { type: `response.${status}`, response: { status, incomplete_details: reason && { reason }, usage } };
  }
}
