// What the Messages API refuses with a 400.
import { isDeepStrictEqual } from 'node:util';

const FIELDS = new Set(
  `model max_tokens messages stream system tools tool_choice thinking output_config cache_control metadata
  stop_sequences service_tier speed`.split(/\s+/),
);
const BLOCK_FIELDS = {
  user: {
    text: ['text'],
    tool_result: ['tool_use_id', 'content', 'is_error'],
    image: ['source'],
    tool_reference: ['tool_name'],
  },
  assistant: {
    text: ['text'],
    tool_use: ['id', 'name', 'input'],
    thinking: ['thinking', 'signature'],
    redacted_thinking: ['data'],
  },
};

class Refusal extends Error {}

function demand(condition, message) {
  if (!condition) throw new Refusal(message);
}

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const isFilled = (text) => typeof text === 'string' && text.trim() !== '';
const matches = (pattern, text) => typeof text === 'string' && pattern.test(text);
const isThinking = ({ type }) => type === 'thinking' || type === 'redacted_thinking';
export const blocksOf = (content = []) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

/**
 * Why the API would refuse this request, or undefined. `past` lists the server's earlier replies as
 * `{ sent, stopReason, refusal }`; without it, any signature passes.
 */
export function findFault(request, past) {
  try {
    checkFields(request);
    checkTools(request.tools ?? []);
    checkMessages(request.messages, past);
    checkPairing(request.messages);
    checkReferences(request);
    checkImages(request.messages);
    if (past) checkThinking(request, past);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

function checkFields(request) {
  const { model, max_tokens: limit, messages, system, thinking, tools = [] } = request;
  for (const field of Object.keys(request)) demand(FIELDS.has(field), `${field}: Extra inputs are not permitted`);
  demand(isFilled(model), 'model: Field required');
  demand(Number.isInteger(limit) && limit > 0, 'max_tokens: Field required');
  demand(Array.isArray(messages) && messages.length > 0, 'messages: at least one message is required');
  if (thinking?.type === 'enabled') {
    const budget = thinking.budget_tokens;
    demand(budget >= 1024 && budget < limit, 'thinking.budget_tokens: must be at least 1024 and below max_tokens');
  }
  if (system) for (const { text } of blocksOf(system)) demand(isFilled(text), 'system: text must not be blank');
  JSON.stringify(request, (key, value) => {
    const isWhole = key.isWellFormed() && (typeof value !== 'string' || value.isWellFormed());
    demand(isWhole, 'The request body is not valid JSON: lone surrogate in string');
    return value;
  });
  const parts = [request, ...tools, ...blocksOf(system), ...messages.flatMap(({ content }) => blocksOf(content))];
  demand(parts.filter((part) => part.cache_control).length <= 4, 'A maximum of 4 blocks may have cache_control');
}

function checkTools(tools) {
  tools.forEach(({ name, input_schema: schema }, index) => {
    demand(matches(/^[\w-]{1,128}$/, name), `tools.${index}.name: String should match ^[a-zA-Z0-9_-]{1,128}$`);
    demand(schema?.type === 'object', `tools.${index}.input_schema.type: Input should be 'object'`);
    const combines = schema.oneOf ?? schema.anyOf ?? schema.allOf;
    demand(!combines, `tools.${index}.input_schema: oneOf, allOf and anyOf are not supported at the top level`);
  });
  demand(new Set(tools.map(({ name }) => name)).size === tools.length, 'tools: Tool names must be unique');
}

function checkMessages(messages, past) {
  demand(messages[0].role === 'user', 'messages: the first message must use the "user" role');
  const paused = past?.findLast(({ stopReason }) => stopReason)?.stopReason === 'pause_turn';
  demand(messages.at(-1).role === 'user' || paused, 'messages: the conversation must end with a user message');
  messages.forEach(({ role, content }, index) => {
    demand(BLOCK_FIELDS[role], `messages.${index}.role: Input should be 'user' or 'assistant'`);
    demand(content?.length > 0, `messages.${index}: all messages must have non-empty content`);
    const blocks = blocksOf(content);
    blocks.forEach((block, position) => checkBlock(block, role, `messages.${index}.content.${position}`));
    demand(!isThinking(blocks.at(-1)), `messages.${index}: the final block of a message cannot be thinking`);
  });
  const last = messages.at(-1);
  const trails = last.role === 'assistant' && matches(/\s$/, blocksOf(last.content).at(-1).text);
  demand(!trails, 'messages: final assistant content cannot end with trailing whitespace');
}

function checkBlock({ type, cache_control: cache, ...block }, role, path) {
  const fields = BLOCK_FIELDS[role][type];
  demand(fields, `${path}: a ${role} message cannot hold a ${type} block`);
  for (const key of Object.keys(block)) demand(fields.includes(key), `${path}.${key}: Extra inputs are not permitted`);
  if (type === 'text') demand(isFilled(block.text), `${path}: text content blocks must contain non-whitespace text`);
  if (isThinking({ type })) {
    demand(isFilled(block.signature ?? block.data), `${path}: Invalid \`signature\` in \`thinking\` block`);
    demand(!cache, `${path}.cache_control: Extra inputs are not permitted`);
  }
  if (type === 'tool_use') {
    demand(matches(/^[\w-]+$/, block.id), `${path}.id: String should match ^[a-zA-Z0-9_-]+$`);
    demand(matches(/^[^]{1,200}$/, block.name), `${path}.name: String should have 1 to 200 characters`);
    demand(isObject(block.input), `${path}.input: Input should be a valid dictionary`);
  }
  if (type === 'tool_result') {
    demand(!block.is_error || block.content?.length > 0, `${path}: content cannot be empty if is_error is true`);
    if (Array.isArray(block.content)) for (const inner of block.content) checkBlock(inner, role, `${path}.content`);
  }
}

function checkPairing(messages) {
  const seen = new Set();
  let awaited = new Set();
  messages.forEach(({ content }, index) => {
    const blocks = blocksOf(content);
    blocks.forEach(({ type, tool_use_id: id }, position) => {
      if (type !== 'tool_result') return;
      demand(awaited.delete(id), `messages.${index}: unexpected or repeated tool_use_id in a tool_result: ${id}`);
      demand(position === 0 || blocks[position - 1].type === type, `messages.${index}: tool_result must come first`);
    });
    demand(awaited.size === 0, `messages.${index - 1}: tool_use without a tool_result: ${[...awaited].join(', ')}`);
    awaited = new Set();
    for (const { id } of blocks.filter(({ type }) => type === 'tool_use')) {
      demand(!seen.has(id), `messages.${index}: tool_use ids must be unique: ${id}`);
      seen.add(id);
      awaited.add(id);
    }
  });
  demand(awaited.size === 0, 'messages: the last message has a tool_use without a tool_result');
}

const innerBlocks = (messages) =>
  messages
    .flatMap(({ content }) => blocksOf(content))
    .map((block) => (block.type === 'tool_result' ? blocksOf(block.content) : [block]));

function checkReferences({ tools = [], messages }) {
  demand(tools.length === 0 || tools.some((tool) => !tool.defer_loading), 'tools: not all can have defer_loading');
  for (const blocks of innerBlocks(messages)) {
    const references = blocks.filter(({ type }) => type === 'tool_reference');
    demand([0, blocks.length].includes(references.length), 'Tool definitions cannot be mixed with other content');
    for (const { tool_name } of references)
      demand(
        tools.some(({ name }) => name === tool_name),
        `Tool reference '${tool_name}' not found in available tools`,
      );
  }
}

function checkImages(messages) {
  const images = innerBlocks(messages)
    .flat()
    .filter(({ type }) => type === 'image');
  const widthOf = ({ source }) => Buffer.from(source.data.slice(0, 32), 'base64').readUInt32BE(16);
  demand(images.length <= 100, 'A request may hold 100 images');
  demand(
    images.length <= 20 || images.every((image) => widthOf(image) <= 2000),
    'An image exceeds 2000 pixels in a many-image request',
  );
}

/** What a thought is bound to: all that the model read before the message at `end`. */
export function prefixOf(
  { system, tools = [], messages },
  end = messages.findLastIndex(({ role }) => role === 'user') + 1,
) {
  const read = [system, tools.filter((tool) => !tool.defer_loading), messages.slice(0, end)];
  return JSON.stringify(read, (key, value) => (key === 'cache_control' ? undefined : value));
}

function checkThinking(request, past) {
  const { messages } = request;
  const issued = past.flatMap(({ sent }) => sent.filter(isThinking));
  // Leaving thinking out is the only way to recover from a refused signature.
  const mayOmit = past.some(({ refusal }) => matches(/thinking|signature/, refusal));
  let previous = -1;
  messages.forEach(({ content }, index) => {
    const blocks = blocksOf(content);
    for (const block of blocks.filter(isThinking)) {
      const position = issued.findIndex((original) => isDeepStrictEqual(original, block));
      demand(position >= 0, `messages.${index}: Invalid \`signature\` in \`thinking\` block`);
      demand(position > previous, `messages.${index}: \`thinking\` blocks must keep their original order`);
      previous = position;
      const { prefix } = past.find(({ sent }) => sent.includes(issued[position]));
      demand(
        !prefix || prefix === prefixOf(request, index),
        `messages.${index}: \`thinking\` block is bound to a different conversation`,
      );
    }
    const lastCall = blocks.findLast(({ type }) => type === 'tool_use');
    if (!lastCall) return;
    const origins = past.filter(({ sent }) => sent.some(({ id }) => id === lastCall.id));
    if (origins.length !== 1 || mayOmit) return;
    // A signature holds only for the history that it was made in.
    if (!origins[0].sent.some(isThinking) || (origins[0].prefix && origins[0].prefix !== prefixOf(request, index)))
      return;
    const keysOf = (list) => list.map((block) => block.id ?? block.signature ?? block.data).filter(Boolean);
    const upToCall = (keys) => keys.slice(0, keys.indexOf(lastCall.id));
    const original = upToCall(keysOf(origins[0].sent));
    const replayed = upToCall(keysOf(blocks)).filter((key) => original.includes(key));
    const isFaithful = isDeepStrictEqual(replayed, original);
    demand(isFaithful, `messages.${index}: \`thinking\` blocks must remain as they were in the original response`);
  });
}
