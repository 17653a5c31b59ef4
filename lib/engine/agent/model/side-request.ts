import { type Message, type Model, ModelError } from '../../models/model.js';
import type { LoadFilter } from '../../secrets/notes.js';
import type { Notify } from '../feed.js';
import type { ModelAccess } from './access.js';
import type { Meter } from './meter.js';

export interface SideRequest {
  /** Picks the model, as `auxiliary.<task>`, and names the row in /usage. */
  task: string;
  /** In place of the task's. */
  model?: Model;
  system: string;
  messages: Message[];
  signal: AbortSignal;
}

export type AskAside = (request: SideRequest) => Promise<string>;

/** Asks a model outside the conversation; counted, and under the cap. Rejects unless the answer is whole and not empty. */
export async function askAside(
  { models, meter, notify, secrets }: { models: ModelAccess; meter: Meter; notify: Notify; secrets: LoadFilter },
  { task, model = models.forTask(task), system, messages, signal }: SideRequest,
): Promise<string> {
  await meter.admit(model, signal);
  // They quote what the user sees, such as a diff or a command's output, and may go to another provider.
  const filter = await (await secrets()).open({ signal });
  const filtered = messages.map((message) =>
    'text' in message ? { ...message, text: filter(message.text).text } : message,
  );
  const reply = await model.stream(
    { system, tools: [], messages: filtered },
    { signal, onEvent: (event) => event.type === 'retry' && notify('warning', event.reason) },
  );
  meter.count(task, reply.model ?? model.id, reply.usage);
  if (reply.stopReason === 'context_full')
    throw new ModelError('too_long', "The answer did not fit the model's window.");
  if (reply.stopReason !== 'end')
    throw new ModelError('rejected', `The answer was cut short (${reply.providerReason}).`);
  const text = reply.content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  if (!text.trim()) throw new ModelError('rejected', 'The answer was empty.');
  return text.trim();
}
