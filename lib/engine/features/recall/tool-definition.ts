import * as z from 'zod';
import { lenientObject } from '../../tools/input.js';

export const RecallRequest = lenientObject({
  query: z.string().max(500).optional().describe('Words that one message must all hold; also "a phrase", OR and NOT'),
  limit: z.number().min(1).optional().describe('Sessions; default 3, at most 10'),
  sort: z.enum(['relevance', 'newest', 'oldest']).optional(),
  role_filter: z.string().optional().describe('Any of user,assistant,tool; default user,assistant'),
  session_id: z.string().optional(),
  around_message_id: z.string().optional(),
  window: z.number().min(0).optional().describe('Messages on each side; default 5'),
});
export type RecallRequest = z.output<typeof RecallRequest>;

export const DESCRIPTION =
  'Recall past conversations with the user. query searches them; session_id with around_message_id reads there; ' +
  'no arguments lists recent sessions.';
