import { clipMiddle } from '../../../../base/clip.js';
import { type Message, ModelError } from '../../../models/model.js';
import type { Entry } from '../../../store/sessions/records.js';
import { messagesOf } from '../../conversation.js';
import type { AskAside } from '../../model/side-request.js';
import type { ModelAccess } from '../../model/access.js';
import { SUMMARY_SYSTEM, summaryRequest } from './summary-prompt.js';

const TASK = 'compression';
// Dense text has three characters a token, and a third of the window is left for the prompt and the answer.
const CHARACTERS_PER_WINDOW_TOKEN = 2;
const MAX_PARTS = 16;
const MAX_REFUSALS = 6;
const TRIMMED_TOOL_TEXT = 2000;
const BARE_TOOL_TEXT = 200;

/** What does not fit one request is trimmed, and then read in parts, each with the summary of those before it. */
export async function summarize(
  models: ModelAccess,
  sideRequest: AskAside,
  entries: Entry[],
  { topic, signal }: { topic?: string; signal: AbortSignal },
): Promise<string> {
  let limit = models.forTask(TASK).contextWindow * CHARACTERS_PER_WINDOW_TOKEN;
  let rest = entries;
  let summary = '';
  for (let parts = 0, refusals = 0; rest.length > 0;) {
    const blocks = nextPart(rest, limit, MAX_PARTS - parts);
    const transcript = blocks.join('');
    try {
      const text = summaryRequest({ earlier: summary, transcript, topic });
      const messages: Message[] = [{ role: 'user', text }];
      summary = await sideRequest({ task: TASK, system: SUMMARY_SYSTEM, messages, signal });
      rest = rest.slice(blocks.length);
      parts++;
    } catch (error) {
      if (!(error instanceof ModelError) || error.kind !== 'too_long') throw error;
      if (++refusals > MAX_REFUSALS) throw tooLong();
      // The window is smaller than we were told.
      limit = Math.floor(transcript.length / 2);
    }
  }
  return summary;
}

/** One block of text for each entry taken. Tool output gives way first, and no entry is ever skipped. */
function nextPart(entries: Entry[], limit: number, partsLeft: number): string[] {
  for (const [toolLimit, allowed] of [
    [Infinity, 1],
    [TRIMMED_TOOL_TEXT, Math.ceil(partsLeft / 2)],
    [BARE_TOOL_TEXT, partsLeft],
  ] as const) {
    const parts = pack(
      entries.map((entry) => clipMiddle(render(entry, toolLimit), limit)),
      limit,
    );
    if (parts[0] && parts.length <= allowed) return parts[0];
  }
  throw tooLong();
}

function pack(blocks: string[], limit: number): string[][] {
  const parts: string[][] = [];
  let room = -1;
  for (const block of blocks) {
    if (block.length > room) {
      parts.push([]);
      room = limit;
    }
    parts.at(-1)?.push(block);
    room -= block.length;
  }
  return parts;
}

export function render(entry: Entry, toolLimit: number): string {
  if (entry.type === 'compaction') return tagged('summary_so_far', entry.text);
  return messagesOf(entry)
    .flatMap((message) => {
      if (message.role === 'user') return tagged(entry.type === 'user' ? 'user' : 'note', message.text);
      if (message.role === 'tool')
        return tagged('result', (message.isError ? '(failed) ' : '') + clipMiddle(message.text, toolLimit));
      return message.content.map((block) => {
        if (block.type === 'text') return tagged('agent', block.text);
        if (block.type !== 'tool_call') return '';
        return tagged('call', `${block.name} ${clipMiddle(JSON.stringify(block.input), toolLimit)}`);
      });
    })
    .join('');
}

/** Our own tags are defused inside, so that a file cannot pass its text off as the user's. */
function tagged(tag: string, text: string): string {
  const defused = text.replace(/<(?=\/?(?:user|agent|note|call|result|transcript|summary_so_far)>)/gi, '&lt;');
  return `<${tag}>${defused}</${tag}>\n`;
}

function tooLong(): ModelError {
  const fix = 'name a model with a larger window in auxiliary.compression.model';
  return new ModelError('rejected', `The history is too long to summarise even in parts; ${fix}.`);
}
