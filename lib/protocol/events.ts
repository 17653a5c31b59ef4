import * as z from 'zod';
import { ApprovalRequest, HeldBack, Input, PromptOutcome, Question, SessionState } from './shapes.js';
import { ApprovalChoice, NoticeItem, ToolItem, TurnOutcome } from './values.js';

const Delta = z.object({ id: z.string(), text: z.string() });
const Settled = z.object({ prompt_id: z.string(), execution_generation: z.number(), outcome: PromptOutcome });

/** Every event, with its payload. */
export const EVENTS = {
  /** An input's turn begins; it joins the transcript as the user item `id`. */
  'message.start': Input.extend({ id: z.string() }),
  /** Appends to the assistant item `id`, which the first delta creates. */
  'message.delta': Delta,
  'reasoning.delta': Delta,
  /** These items leave the transcript: a reply that is being asked for again, or an input that was handed back. */
  'message.discard': z.object({ ids: z.array(z.string()) }),
  /** The turn is over. `text` is its last reply; `error` has also been sent as a notice. */
  'message.complete': z.object({
    admission_id: z.string(),
    text: z.string(),
    outcome: TurnOutcome,
    error: z.string().optional(),
    /** With `auth`, the model's key is missing or was refused. With `cap`, it has spent all that it may. */
    error_kind: z.enum(['auth', 'cap']).optional(),
    held_back: z.array(HeldBack).optional(),
  }),
  /** Each of these three carries the call's whole state. */
  'tool.start': ToolItem,
  'tool.update': ToolItem,
  'tool.complete': ToolItem,
  notice: NoticeItem,
  /** Inputs that the model never got, to be put back in the draft. */
  'prompt.returned': z.object({
    inputs: z.array(Input),
    /** The `input_id`s whose senders are still attached, and take them back themselves. */
    claimed: z.array(z.string()).optional(),
  }),
  'approval.request': ApprovalRequest,
  'approval.settled': Settled.extend({ choice: ApprovalChoice.optional() }),
  'clarify.request': Question,
  'clarify.settled': Settled,
  'session.info': SessionState,
  /** This viewer fell behind, gets no more events, and must resume. */
  'session.replay_gap': z.object({}),
};

export type EventType = keyof typeof EVENTS;
export type Payload<T extends EventType> = z.infer<(typeof EVENTS)[T]>;
export type EventBody = { [T in EventType]: { type: T; payload: Payload<T> } }[EventType];

export type SessionEvent = EventBody & {
  session_id: string;
  seq: number;
  replay_epoch: string;
  execution_generation?: number;
  admission_id?: string;
};
