import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import type { AdapterRequest } from '../../adapter.js';
import { type Entry, wellFormed } from '../../history.js';
import type { ModelRequest } from '../../model.js';
import type { Image, ReplyBlock } from '../../../store/sessions/blocks.js';
import { replayOf } from './thought.js';

const LONGEST_NAME = 64;
// Gemini refuses a call without its signature, and documents this stand-in for calls that it did not make.
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

interface Target {
  model: string;
  dialect: string | undefined;
  /** It refuses a reply of its own that lacks `reasoning_content`. */
  wantsReasoningField: boolean;
}

/** It sets no output limit: a local server refuses one that does not fit beside the prompt. */
export function requestBody(
  request: AdapterRequest,
  history: Entry[],
  target: Target,
): ChatCompletionCreateParamsStreaming {
  const { system, tools } = wellFormed({ system: request.system, tools: request.tools });
  const opening: ChatCompletionMessageParam[] = system.trim() ? [{ role: 'system', content: system }] : [];
  const groups = history.map((entry) =>
    entry.role === 'user' ? userParams(entry) : [replyParam(entry.content, target)],
  );
  if (target.dialect === 'openrouter' && /claude/i.test(target.model)) {
    // The last breakpoint writes the cache. The one before finds the previous write.
    for (const group of [opening, groups.at(-3), groups.at(-1)]) markBreakpoint(group?.at(-1));
  }
  const functions = tools.map(({ name, description, inputSchema }) => ({
    type: 'function' as const,
    function: { name, description, parameters: { properties: {}, ...inputSchema, type: 'object' } },
  }));
  return {
    model: target.model,
    stream: true,
    stream_options: request.workarounds.has('no_usage') ? undefined : { include_usage: true },
    ...reasoningFields(request, target),
    service_tier: request.isFast ? 'priority' : undefined,
    tools: functions.length > 0 ? functions : undefined,
    messages: [...opening, ...groups.flat()],
  };
}

function reasoningFields({ reasoning: effort }: ModelRequest, { dialect }: Target): object {
  if (!effort) return {};
  if (dialect === 'openrouter') return { reasoning: { effort } };
  if (effort === 'none' && (dialect === 'deepseek' || dialect === 'zai')) return { thinking: { type: 'disabled' } };
  return dialect === 'zai' ? { thinking: { type: 'enabled' } } : { reasoning_effort: effort };
}

function userParams({ results, texts, images = [] }: Extract<Entry, { role: 'user' }>): ChatCompletionMessageParam[] {
  const answers = results.map(({ callId, text }): ChatCompletionMessageParam => {
    return { role: 'tool', tool_call_id: callId, content: text };
  });
  // A tool message holds only text, so its images follow as the user's.
  const parts = results.flatMap(({ callId, images: returned = [] }) =>
    returned.length > 0 ? [textPart(`[Images from the call ${callId}]`), ...returned.map(imagePart)] : [],
  );
  const text = texts.join('\n\n');
  parts.push(...images.map(imagePart));
  if (parts.length > 0) return [...answers, { role: 'user', content: text ? [...parts, textPart(text)] : parts }];
  return text ? [...answers, { role: 'user', content: text }] : answers;
}

function replyParam(
  blocks: ReplyBlock[],
  { dialect, wantsReasoningField }: Target,
): ChatCompletionAssistantMessageParam {
  const thought = blocks.findLast((block) => block.type === 'thinking');
  const { field, details, calls: extras = [] } = thought ? replayOf(thought.signature) : {};
  const calls = blocks
    .filter((block) => block.type === 'tool_call')
    .map(({ id, name, input }, index) => ({
      id,
      type: 'function' as const,
      function: { name: name.slice(0, LONGEST_NAME), arguments: JSON.stringify(input) },
      extra_content: extras[index] ?? (dialect === 'gemini' && index === 0 ? UNSIGNED : undefined),
    }));
  return {
    role: 'assistant',
    content: blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n') || null,
    tool_calls: calls.length > 0 ? calls : undefined,
    ...(wantsReasoningField && { reasoning_content: '' }),
    ...(details ? { reasoning_details: details } : field && { [field]: thought?.text }),
  };
}

function markBreakpoint(message: ChatCompletionMessageParam | undefined): void {
  if (!message?.content) return;
  const parts = typeof message.content === 'string' ? [textPart(message.content)] : message.content;
  Object.assign(parts.findLast(({ type }) => type === 'text') ?? {}, { cache_control: { type: 'ephemeral' } });
  Object.assign(message, { content: parts });
}

function textPart(text: string): ChatCompletionContentPart {
  return { type: 'text', text };
}

function imagePart({ mime, data }: Image): ChatCompletionContentPart {
  return { type: 'image_url', image_url: { url: `data:${mime};base64,${data}` } };
}
