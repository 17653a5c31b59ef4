import type {
  ResponseCreateParamsStreaming,
  ResponseInputContent,
  ResponseInputItem,
} from 'openai/resources/responses/responses';
import type { ReasoningEffort } from 'openai/resources/shared';
import type { Route } from '../../../../config/providers/resolve-route.js';
import { jsonIn } from '../../../../base/json.js';
import { levelsOf } from '../../abilities.js';
import type { AdapterRequest } from '../../adapter.js';
import { type Entry, wellFormed } from '../../history.js';
import type { Image, ReplyBlock } from '../../../store/sessions/blocks.js';
import { ReasoningItem } from './item.js';

const LONGEST_NAME = 64;

/** It sets no output limit: a local server refuses one that does not fit beside the prompt. */
export function requestBody(request: AdapterRequest, history: Entry[], route: Route): ResponseCreateParamsStreaming {
  const { workarounds } = request;
  const { system, tools } = wellFormed({ system: request.system, tools: request.tools });
  const reasons = levelsOf(route).length > 0;
  const effort = request.reasoning as ReasoningEffort | undefined;
  const summary = workarounds.has('no_summary') ? undefined : ('auto' as const);
  const functions = tools.map(({ name, description, inputSchema }) => ({
    type: 'function' as const,
    name,
    description,
    parameters: { properties: {}, ...inputSchema, type: 'object' },
    strict: false,
  }));
  return {
    model: route.apiModel,
    stream: true,
    store: false,
    include: reasons && !workarounds.has('no_encrypted_reasoning') ? ['reasoning.encrypted_content'] : undefined,
    reasoning: reasons && (effort || summary) ? { effort, summary } : undefined,
    prompt_cache_key: workarounds.has('no_cache_key') ? undefined : request.cacheKey,
    service_tier: request.isFast ? 'priority' : undefined,
    tools: functions.length > 0 ? functions : undefined,
    instructions: system.trim() ? system : undefined,
    input: history.flatMap((entry) => (entry.role === 'user' ? userItems(entry) : replyItems(entry.content))),
  };
}

/** With nothing stored at the service, an item that holds only its id and a summary cannot be found there. */
export function canGoBack(signature: string): boolean {
  const item = ReasoningItem.safeParse(jsonIn(signature)).data;
  return Boolean(item?.encrypted_content || item?.content?.length);
}

function userItems({ results, texts, images = [] }: Extract<Entry, { role: 'user' }>): ResponseInputItem[] {
  const outputs = results.map(({ callId, text }): ResponseInputItem => {
    return { type: 'function_call_output', call_id: callId, output: text };
  });
  // Only OpenAI takes images in a call's output, so they follow as the user's.
  const content = [
    ...results.flatMap(({ callId, images: returned }) =>
      returned ? [textPart(`[Images from the call ${callId}]`), ...returned.map(imagePart)] : [],
    ),
    ...images.map(imagePart),
    ...(texts.length > 0 ? [textPart(texts.join('\n\n'))] : []),
  ];
  return content.length > 0 ? [...outputs, { type: 'message', role: 'user', content }] : outputs;
}

function replyItems(blocks: ReplyBlock[]): ResponseInputItem[] {
  // The API pairs reasoning and what followed it by their ids, and refuses either without the other.
  const hasReasoning = blocks.some(({ type }) => type === 'thinking');
  return blocks.flatMap((block) => {
    if (block.type === 'redacted_thinking') return [];
    if (block.type === 'thinking') return JSON.parse(block.signature) as ResponseInputItem;
    const id = hasReasoning ? block.item_id : undefined;
    if (block.type === 'tool_call') {
      const name = block.name.slice(0, LONGEST_NAME);
      return { type: 'function_call', id, call_id: block.id, name, arguments: JSON.stringify(block.input) };
    }
    const content = [{ type: 'output_text', text: block.text, annotations: [] }];
    return {
      type: 'message',
      role: 'assistant',
      id,
      status: 'completed',
      phase: block.phase,
      content,
    } as ResponseInputItem;
  });
}

function textPart(text: string): ResponseInputContent {
  return { type: 'input_text', text };
}

function imagePart({ mime, data }: Image): ResponseInputContent {
  return { type: 'input_image', image_url: `data:${mime};base64,${data}`, detail: 'auto' };
}
