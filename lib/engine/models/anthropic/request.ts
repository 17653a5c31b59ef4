import type {
  Base64ImageSource,
  ContentBlockParam,
  ImageBlockParam,
  MessageCreateParamsStreaming,
  MessageParam,
  TextBlockParam,
  Tool,
  ToolResultBlockParam,
} from '@anthropic-ai/sdk/resources/messages';
import type { ModelFacts } from '../catalog.js';
import { type Entry, wellFormed } from '../history.js';
import type { Image, ModelRequest, ReplyBlock, ToolDefinition } from '../model.js';

const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const;
const THINKING_BUDGETS = { low: 2048, medium: 10_000, high: 16_000, xhigh: 24_000, max: 28_000 };
const SMALLEST_THINKING_BUDGET = 1024;

export interface Target extends ModelFacts {
  /** Anthropic's own endpoint. Gateways refuse some of the newer fields. */
  isFirstParty: boolean;
}

export function requestBody(request: ModelRequest, history: Entry[], target: Target): MessageCreateParamsStreaming {
  const { system, tools } = wellFormed({ system: request.system, tools: request.tools });
  const maxTokens = Math.min(target.maxOutput, Math.ceil(target.contextWindow / 4));
  // The last breakpoint writes the cache. The one before finds the previous write, however many blocks came since.
  const isBreakpoint = (index: number) => index >= history.length - 3;
  return {
    model: target.apiId,
    max_tokens: maxTokens,
    stream: true,
    ...reasoningFields(request, target, maxTokens),
    speed: request.isFast ? 'fast' : undefined,
    tools: tools.length > 0 ? tools.map((tool) => toolParam(tool, target)) : undefined,
    system: system.trim() ? [{ type: 'text', text: system, ...BREAKPOINT }] : undefined,
    messages: history.map((entry, index) => messageParam(entry, isBreakpoint(index))),
  };
}

function reasoningFields(
  { reasoning }: ModelRequest,
  { thinking }: Target,
  maxTokens: number,
): Pick<MessageCreateParamsStreaming, 'thinking' | 'output_config'> {
  if (thinking === 'none') return {};
  if (reasoning === 'none') return { thinking: { type: 'disabled' } };
  const effort = reasoning === 'minimal' ? 'low' : reasoning === 'ultra' ? 'max' : reasoning;
  if (thinking === 'adaptive')
    return { thinking: { type: 'adaptive', display: 'summarized' }, output_config: effort && { effort } };
  const budget = Math.min(THINKING_BUDGETS[effort ?? 'medium'], Math.floor(maxTokens * (effort ? 7 / 8 : 1 / 2)));
  if (budget < SMALLEST_THINKING_BUDGET) return {};
  return { thinking: { type: 'enabled', budget_tokens: budget, display: 'summarized' } };
}

function toolParam({ name, description, inputSchema }: ToolDefinition, { isFirstParty }: Target): Tool {
  const tool: Tool = { name, description, input_schema: { ...inputSchema, type: 'object' } };
  // Otherwise a long argument is held back until it is whole, and that silence looks like a stall.
  return isFirstParty ? { ...tool, eager_input_streaming: true } : tool;
}

function messageParam(entry: Entry, isBreakpoint: boolean): MessageParam {
  if (entry.role === 'assistant') return { role: 'assistant', content: entry.content.map(blockParam) };
  const content = [
    ...entry.results.map(({ callId, text, images, isError }): ToolResultBlockParam => ({
      type: 'tool_result',
      tool_use_id: callId,
      // The result of a failed call may hold only text.
      content: images && !isError ? [{ type: 'text', text }, ...images.map(imageParam)] : text,
      is_error: isError,
    })),
    ...[...entry.results.flatMap(({ images = [], isError }) => (isError ? images : [])), ...(entry.images ?? [])].map(
      imageParam,
    ),
    ...entry.texts.map((text): TextBlockParam => ({ type: 'text', text })),
  ];
  const last = content.at(-1);
  if (last && isBreakpoint) Object.assign(last, BREAKPOINT);
  return { role: 'user', content };
}

function blockParam(block: ReplyBlock): ContentBlockParam {
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'thinking':
      return { type: 'thinking', thinking: block.text, signature: block.signature };
    case 'redacted_thinking':
      return { type: 'redacted_thinking', data: block.data };
    case 'tool_call':
      return { type: 'tool_use', id: block.id, name: block.name, input: block.input };
  }
}

function imageParam({ mime, data }: Image): ImageBlockParam {
  return { type: 'image', source: { type: 'base64', media_type: mime as Base64ImageSource['media_type'], data } };
}
