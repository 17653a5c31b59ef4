// Hermes Agent's messages as a session of ours. What it left unanswered is mended when a request is made, as ours is.
import { setImmediate as nextTask } from 'node:timers/promises';
import * as z from 'zod';
import { clipEnd, tail } from '../../../base/clip.js';
import { isRecord, jsonIn } from '../../../base/json.js';
import { oneLine, sanitize } from '../../../base/sanitize.js';
import type { ReplyBlock, ToolCall } from '../sessions/blocks.js';
import type { Entry, NewEntry } from '../sessions/records.js';
import { contentOf } from './content.js';
import type { Message } from './messages.js';
import { repeatsIn } from './repeats.js';

const BUSY_MS = 20;
const MAX_SUMMARY = 200;
const SHOWN_OUTPUT = 2000;
const SUMMARISED =
  'Hermes Agent compacted the conversation here. Of what came before, the model has a summary and a few messages.';
/** What Hermes writes to the model in the place of a message. */
const FOR_THE_MODEL =
  /^\[(CONTEXT COMPACTION|CONTEXT SUMMARY\]|PRIOR CONTEXT —|ASYNC DELEGATION|Your active task list)/;
/** Older versions stored their own review of a conversation in it. A model that is sent that carries on reviewing. */
const REVIEW = /^\s*Review the conversation above and (update the skill library|consider saving to memory)/;
const SUBJECTS = ['command', 'pattern', 'path', 'query', 'goal', 'name', 'action'];

const Call = z.object({ id: z.string().catch(''), function: z.object({ name: z.string(), arguments: z.unknown() }) });

/** `clean` takes the secrets out of a tool's result. */
export async function toEntries(messages: Message[], model: string, clean = (text: string) => text): Promise<Entry[]> {
  const entries: Entry[] = [];
  const lastLink = messages.at(-1)?.session_id;
  const liveFrom = messages.findLastIndex(({ active, session_id }) => !active || session_id !== lastLink) + 1;
  const repeats = repeatsIn(messages, liveFrom);
  let awaited: { call: ToolCall; itemId: string }[] = [];
  let turn: string | undefined;
  let at = 0;
  let isReview = false;
  const add = (id: string, fields: NewEntry) => entries.push({ id, parent: entries.at(-1)?.id ?? null, at, ...fields });
  function endTurn(): void {
    if (turn) add(`${turn}-end`, { type: 'turn_end', admission_id: turn, outcome: 'completed' });
    turn = undefined;
  }

  let restedAt = performance.now();
  for (const [position, message] of messages.entries()) {
    if (performance.now() - restedAt > BUSY_MS) restedAt = await nextTask().then(() => performance.now());
    const id = `h${message.id}`;
    const { text, images } = contentOf(message.content);
    const calls = callsIn(message.tool_calls);
    const mark = repeats.has(message) && { is_repeat: true };
    at = Math.round(1000 * message.timestamp);
    if (position === liveFrom && position > 0) {
      endTurn();
      const tokens = messages.slice(position).reduce((sum, { content }) => sum + (content?.length ?? 0) / 4, 0);
      const text = '[The start of this conversation was compacted.]';
      add(`${id}-cut`, { type: 'compaction', text, kept_from: null, tokens: Math.round(tokens) });
      add(`${id}-notice`, { type: 'notice', level: 'info', text: SUMMARISED });
    }
    if (message.role === 'user') isReview = REVIEW.test(text);
    if (isReview) continue;
    if (message.role === 'tool') {
      const asked = awaited.find(({ call }) => call.id === message.tool_call_id);
      awaited = awaited.filter((other) => other !== asked);
      const { output, hasFailed } = resultIn(text);
      const result = clean(output);
      const item = {
        role: 'tool',
        id: asked?.itemId ?? id,
        name: asked?.call.name ?? message.tool_name,
        summary: summaryOf(asked?.call),
        state: hasFailed ? 'failed' : 'succeeded',
        output: sanitize(tail(result, SHOWN_OUTPUT)),
        output_cut: result.length > SHOWN_OUTPUT,
      } as const;
      add(id, {
        type: 'tool_result',
        call_id: message.tool_call_id,
        text: result,
        item,
        ...(images[0] && { images }),
        ...mark,
      });
    } else if (calls.length + images.length === 0 && (message.display_kind === 'hidden' || FOR_THE_MODEL.test(text))) {
      add(id, { type: 'note', text });
    } else if (message.role === 'user') {
      endTurn();
      turn = `${id}-input`;
      const attachments = images.map((image, index) => ({
        ...image,
        kind: 'image' as const,
        name: `image ${index + 1}`,
      }));
      add(id, { type: 'user', admission_id: turn, text, ...(attachments[0] && { attachments }), ...mark });
    } else if (message.role === 'assistant') {
      // Without a signature, a thought is shown and never sent.
      const thought = message.reasoning || message.reasoning_content;
      const content: ReplyBlock[] = [
        ...(thought.trim() ? [{ type: 'thinking' as const, text: thought, signature: '' }] : []),
        ...(text ? [{ type: 'text' as const, text }] : []),
        ...calls,
      ];
      awaited = calls.map((call, index) => ({ call, itemId: `${id}.call${index}` }));
      add(id, { type: 'assistant', model, content, ...mark });
    }
  }
  endTurn();
  return entries;
}

function callsIn(json: string): ToolCall[] {
  return [json && jsonIn(json)].flat().flatMap((one) => {
    const { id = '', function: called } = (one ? Call.safeParse(one).data : undefined) ?? {};
    if (!called) return [];
    const input = typeof called.arguments === 'string' ? jsonIn(called.arguments) : called.arguments;
    return { type: 'tool_call', id, name: called.name, input: isRecord(input) ? input : {} };
  });
}

function summaryOf(call: ToolCall | undefined): string {
  const subject = SUBJECTS.map((name) => call?.input[name]).find((value) => typeof value === 'string') ?? '';
  // A read rule is checked against the whole path.
  return call?.name === 'read_file' ? oneLine(subject) : clipEnd(oneLine(subject), MAX_SUMMARY);
}

/** Hermes wraps output in JSON. Unwrapped, it has lines again, which both a reader and the secrets filter need. */
function resultIn(text: string): { output: string; hasFailed: boolean } {
  const result = jsonIn(text);
  if (!isRecord(result)) return { output: text, hasFailed: false };
  const hasFailed = Boolean(result.error || result.exit_code) || result.success === false;
  const main = ['output', 'content'].find((name) => typeof result[name] === 'string');
  if (!main) return { output: text, hasFailed };
  const rest = Object.entries(result).filter(([name, value]) => name !== main && value);
  const lines = [result[main], rest[0] && JSON.stringify(Object.fromEntries(rest))];
  return { output: lines.filter(Boolean).join('\n'), hasFailed };
}
