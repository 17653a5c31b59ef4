import * as z from 'zod';
import type { Tool } from '../../agent/toolbox/tool.js';
import { lenientObject } from '../../tools/input.js';

const input = lenientObject({
  query: z.string().max(500).optional().describe('Words that one message must all hold; also "a phrase", OR and NOT'),
  limit: z.number().min(1).optional().describe('Sessions; default 3, at most 10'),
  sort: z.enum(['relevance', 'newest', 'oldest']).optional(),
  role_filter: z.string().optional().describe('Any of user,assistant,tool; default user,assistant'),
  session_id: z.string().optional(),
  around_message_id: z.string().optional(),
  window: z.number().min(0).optional().describe('Messages on each side; default 5'),
});
export type RecallRequest = z.output<typeof input>;

export const sessionSearch: Tool<RecallRequest> = {
  name: 'session_search',
  description:
    'Recall past conversations with the user. query searches them; session_id with around_message_id reads there; ' +
    'no arguments lists recent sessions.',
  input,
  onDemand: true,
  readOnly: true,
  summarize: ({ query, session_id }) => query || session_id || 'recent sessions',

  prepare: async (request, { session, signal }) => ({
    action: { kind: 'inspect', subject: sessionSearch.summarize(request) },
    async run() {
      const { Recall } = await import('./recall.js');
      return { text: await new Recall(session.services.config.home.sessions, session.log, signal).answer(request) };
    },
  }),
};
