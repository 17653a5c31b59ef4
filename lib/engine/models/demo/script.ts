// What the demo's scripts are made of.
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import type { ToolCall } from '../../store/sessions/blocks.js';
import type { Message } from '../model.js';

export const AGAIN = 'Send any message and I will pick up from here.';

export interface Step {
  thought?: string;
  text: string;
  calls?: Pick<ToolCall, 'name' | 'input'>[];
}

export type Result = Extract<Message, { role: 'tool' }>;

export function stopped(summary: string, { text }: Result): Step {
  return { text: `${summary}\n\n> ${clipEnd(oneLine(text), 160)}\n\n${AGAIN}` };
}

export function latestTurn(messages: Message[]): Message[] {
  return messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
}

export function lastResult(messages: Message[], tool: string): Result | undefined {
  const call = messages
    .flatMap((message) => (message.role === 'assistant' ? message.content : []))
    .findLast((block): block is ToolCall => block.type === 'tool_call' && block.name === tool);
  return messages.findLast((message): message is Result => message.role === 'tool' && message.callId === call?.id);
}
