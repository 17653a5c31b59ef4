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
import type { AdapterRequest } from '../adapter.js';
import type { ModelFacts } from '../catalog/catalog.js';
import { type Entry, type ToolResult, wellFormed } from '../history.js';
import type { ModelRequest, ToolDefinition } from '../model.js';
import type { Image, ReplyBlock } from '../../store/sessions/blocks.js';
import { Prefix } from './prefix.js';

const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const;
const THINKING_BUDGETS = { low: 2048, medium: 10_000, high: 16_000, xhigh: 24_000, max: 28_000 };
const SMALLEST_THINKING_BUDGET = 1024;
// The model does not read deferred tools, but every request carries them.
const MOST_DEFERRED_BYTES = 22_000;

export interface Target extends ModelFacts {
  /** Anthropic's own endpoint. Gateways refuse some of the newer fields. */
  isFirstParty: boolean;
  defersTools: boolean;
  bindsThinking: boolean;
}

export interface MessagesRequest {
  body: MessageCreateParamsStreaming;
  /** What the reply's thoughts will be bound to. */
  prefix: Prefix;
}

export function messagesRequest(request: AdapterRequest, history: Entry[], target: Target): MessagesRequest {
  const late = target.defersTools ? (request.lateTools ?? []) : [];
  const lateNames = new Set(late.map(({ name }) => name));
  const shown = request.tools.filter(({ name }) => !lateNames.has(name)).map((tool) => toolParam(tool, target));
  const deferred = declared(late, history).map((tool): Tool => ({ ...toolParam(tool, target), defer_loading: true }));
  const { system, tools } = wellFormed({ system: request.system, tools: [...shown, ...deferred] });

  // Another maker's thoughts are bound to their model alone.
  const prefix = new Prefix(target.bindsThinking ? [system, shown] : target.apiId);
  const messages = history.map((entry, index): MessageParam => {
    if (entry.role === 'assistant') {
      const content = entry.content.filter((block) => prefix.admits(block)).map(blockParam);
      // A paused reply goes on in the same message, and so after the same prefix.
      if (target.bindsThinking && index < history.length - 1) prefix.add(content);
      return { role: 'assistant', content };
    }
    const content = userContent(entry, lateNames);
    if (target.bindsThinking) prefix.add(content);
    // The last breakpoint writes the cache. The one before finds the previous write, however many blocks came since.
    const last = index >= history.length - 3 ? content.at(-1) : undefined;
    return { role: 'user', content: last ? content.with(-1, { ...last, ...BREAKPOINT }) : content };
  });

  const maxTokens = Math.min(target.maxOutput, Math.ceil(target.contextWindow / 4));
  const body: MessageCreateParamsStreaming = {
    model: target.apiId,
    max_tokens: maxTokens,
    stream: true,
    ...reasoningFields(request, target, maxTokens),
    speed: request.isFast ? 'fast' : undefined,
    tools: tools.length > 0 ? tools : undefined,
    system: system.trim() ? [{ type: 'text', text: system, ...BREAKPOINT }] : undefined,
    messages,
  };
  return { body, prefix };
}

/** All from the start, as far as they fit. The rest join when a search finds them. */
function declared(late: ToolDefinition[], history: Entry[]): ToolDefinition[] {
  const results = history.flatMap((entry) => (entry.role === 'user' ? entry.results : []));
  const found = new Set(results.flatMap(({ loadedTools = [] }) => loadedTools));
  let bytes = 0;
  const fits = (tool: ToolDefinition) => bytes < MOST_DEFERRED_BYTES && (bytes += JSON.stringify(tool).length) > 0;
  return late.filter((tool) => fits(tool) || found.has(tool.name));
}

function reasoningFields(
  { reasoning }: ModelRequest,
  { thinking }: Target,
  maxTokens: number,
): Pick<MessageCreateParamsStreaming, 'thinking' | 'output_config'> {
  if (thinking === 'none') return {};
  if (reasoning === 'none') return { thinking: { type: 'disabled' } };
  if (reasoning === 'minimal' && thinking === 'adaptive') return { thinking: { type: 'between_tools' } };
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

function userContent({ results, texts, images = [] }: Extract<Entry, { role: 'user' }>, late: Set<string>) {
  // The result of a failed call may hold only text.
  const ofFailures = results.flatMap((result) => (result.isError && result.images) || []);
  return [
    ...results.map((result) => resultParam(result, late)),
    ...[...ofFailures, ...images].map(imageParam),
    ...texts.map((text): TextBlockParam => ({ type: 'text', text })),
  ];
}

function resultParam({ callId, text, images, isError, loadedTools = [] }: ToolResult, late: Set<string>) {
  const param: ToolResultBlockParam = { type: 'tool_result', tool_use_id: callId, content: text, is_error: isError };
  const loaded = loadedTools.filter((name) => late.has(name));
  // The API takes references only without other content.
  if (loaded.length > 0) param.content = loaded.map((tool_name) => ({ type: 'tool_reference', tool_name }));
  else if (images && !isError) param.content = [{ type: 'text', text }, ...images.map(imageParam)];
  return param;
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
