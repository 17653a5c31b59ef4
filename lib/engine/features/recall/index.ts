import type { OfferedTool } from '../../agent/toolbox/tool.js';
import type { Session } from '../../agent/session/session.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Feature } from '../feature.js';
import { DESCRIPTION, RecallRequest } from './tool-definition.js';

/** Finds and reads earlier conversations. */
export function recall({ services, log }: Session): Feature {
  const tools = [sessionSearch(services.config.home.sessions, log)];
  return { tools: () => tools };
}

const summarize = ({ query, session_id }: RecallRequest) => query || session_id || 'recent sessions';

const sessionSearch = (folder: string, log: SessionLog): OfferedTool<RecallRequest> => ({
  name: 'session_search',
  toolset: 'session_search',
  description: DESCRIPTION,
  input: RecallRequest,
  onDemand: true,
  readOnly: true,
  summarize,

  prepare: async (request, { signal }) => ({
    action: { kind: 'inspect', subject: summarize(request) },
    async run() {
      const { Recall } = await import('./recall.js');
      return { text: await new Recall(folder, log, signal).answer(request) };
    },
  }),
});
