// A session in the Agent Trajectory Interchange Format, which the Harbor benchmark harness reads.
import { UsageError } from '../../base/errors.js';
import type { Settings } from '../../config/settings.js';
import { callsOf, messagesOf } from '../../engine/agent/conversation.js';
import { totalOf } from '../../engine/agent/model/meter.js';
import type { Image } from '../../engine/store/sessions/blocks.js';
import { type Entry, type EntryOf, isRepeat } from '../../engine/store/sessions/records.js';
import type { ToolItem } from '../../protocol/shapes.js';

const VERSION = 'ATIF-v1.7';
const NOTES =
  'The system prompt and the tool definitions are left out. The final metrics count every request of the session, ' +
  'also those that are no step here: of subagents, of summaries, and of turns that were taken back.';
const SUBAGENT_NOTES =
  "A subagent's conversation is not stored. This has the start of its task, a summary and the end of the output of " +
  "each call, and the end of its report. Its usage is in the session's final metrics.";

interface Stored {
  id: string;
  entries: Entry[];
  branch: Entry[];
}

/** `keepImage` gives the path of a file that holds it. Without that, an image is only named. */
export function toTrajectory(
  { id, entries, branch }: Stored,
  settings: Settings,
  keepImage?: (image: Image) => string,
) {
  const results = new Map(branch.flatMap((entry) => (entry.type === 'tool_result' ? [[entry.item.id, entry]] : [])));
  const children = new Map<string | undefined, EntryOf<'tool_result'>[]>();
  for (const result of results.values()) {
    const siblings = children.get(result.item.parent_id) ?? [];
    children.set(result.item.parent_id, siblings);
    siblings.push(result);
  }
  const below = (item: ToolItem) => children.get(item.id) ?? [];
  const agent = { name: 'hermes-tui', version: PACKAGE_VERSION };

  function contentOf(text: string, images: Image[] = []) {
    if (images.length === 0) return text;
    if (!keepImage) return [text, ...images.map(({ mime }) => `[${mime} left out]`)].join('\n');
    const parts = images.map((image) => ({
      type: 'image',
      source: { media_type: image.mime, path: keepImage(image) },
    }));
    return [{ type: 'text', text }, ...parts];
  }

  function resultOf({ item, text, images }: EntryOf<'tool_result'>) {
    return {
      source_call_id: item.id,
      content: contentOf(text || (item.output ?? ''), images),
      subagent_trajectory_ref: unlessEmpty(below(item).map((child) => ({ trajectory_id: child.item.id }))),
      extra: { state: item.state, exit_code: item.exit_code },
    };
  }

  function replyStep(reply: EntryOf<'assistant'>) {
    const joined = (type: 'text' | 'thinking') =>
      reply.content.flatMap((block) => (block.type === type ? block.text : [])).join('\n\n');
    const calls = callsOf(reply);
    const answered = calls.flatMap(({ itemId }) => results.get(itemId) ?? []);
    const { requests, usage, usd } = totalOf([reply], settings);
    const metrics = {
      prompt_tokens: usage.input + usage.cache_read + usage.cache_write,
      completion_tokens: usage.output,
      cached_tokens: usage.cache_read,
      cost_usd: usd,
      extra: { cache_creation_input_tokens: usage.cache_write },
    };
    return {
      source: 'agent',
      model_name: reply.model,
      message: joined('text'),
      reasoning_content: joined('thinking') || undefined,
      tool_calls: unlessEmpty(
        calls.map(({ call, itemId }) => ({ tool_call_id: itemId, function_name: call.name, arguments: call.input })),
      ),
      observation: answered.length > 0 ? { results: answered.map(resultOf) } : undefined,
      metrics: requests > 0 ? metrics : undefined,
      llm_call_count: 1,
    };
  }

  function stepOf(entry: Entry): object | undefined {
    if (entry.type === 'assistant') return replyStep(entry);
    if (entry.type === 'tool_result') {
      if (!isTask(entry.item)) return undefined;
      const observation = { results: [{ subagent_trajectory_ref: [{ trajectory_id: entry.item.id }] }] };
      return { source: 'system', message: `A task beside the conversation: ${entry.item.summary}`, observation };
    }
    const [message] = messagesOf(entry);
    if (message?.role !== 'user') return undefined;
    if (entry.type !== 'compaction')
      return { source: entry.type === 'note' ? 'system' : 'user', message: contentOf(message.text, message.images) };
    return {
      source: 'system',
      message: 'The conversation was compacted.',
      observation: { results: [{ content: entry.text }] },
      extra: { context_management: { type: 'compaction', boundary: 'replace' } },
    };
  }

  function subagentOf({ item, at }: EntryOf<'tool_result'>): object {
    const calls = below(item);
    const callSteps = calls.map((call) => ({
      ...timed(call.at),
      source: 'agent',
      message: '',
      tool_calls: [
        {
          tool_call_id: call.item.id,
          function_name: call.item.name,
          arguments: {},
          extra: { summary: call.item.summary },
        },
      ],
      observation: { results: [resultOf(call)] },
    }));
    return {
      schema_version: VERSION,
      trajectory_id: item.id,
      agent,
      steps: numbered([
        { ...timed(item.started_at ?? at), source: 'user', message: item.summary },
        ...callSteps,
        { ...timed(at), source: 'agent', message: item.output ?? '' },
      ]),
      notes: SUBAGENT_NOTES,
      extra: { state: item.state },
      subagent_trajectories: unlessEmpty(calls.flatMap((call) => below(call.item)).map(subagentOf)),
    };
  }

  const steps = branch.flatMap((entry) => {
    if (isRepeat(entry)) return [];
    const step = stepOf(entry);
    return step ? { ...timed(entry.at), ...step } : [];
  });
  if (steps.length === 0) throw new UsageError(`Session ${id} has no message yet, and a trajectory needs one.`);
  const subagents = (children.get(undefined) ?? []).flatMap((result) =>
    isTask(result.item) ? result : below(result.item),
  );
  const { usage, usd } = totalOf(entries, settings);
  return {
    schema_version: VERSION,
    session_id: id,
    agent: { ...agent, model_name: branch.find((entry) => entry.type === 'assistant')?.model },
    steps: numbered(steps),
    notes: NOTES,
    final_metrics: {
      total_prompt_tokens: usage.input + usage.cache_read + usage.cache_write,
      total_completion_tokens: usage.output,
      total_cached_tokens: usage.cache_read,
      total_cost_usd: usd,
      total_steps: steps.length,
    },
    subagent_trajectories: unlessEmpty(subagents.map(subagentOf)),
  };
}

/** A subagent that no call started, as with /bg. */
const isTask = ({ name, parent_id }: ToolItem) => name === 'subagent' && !parent_id;
const timed = (at: number) => ({ timestamp: new Date(at).toISOString() });
const numbered = (steps: object[]) => steps.map((step, index) => ({ step_id: index + 1, ...step }));
const unlessEmpty = <Member>(list: Member[]) => (list.length > 0 ? list : undefined);
