import { messageOf } from '../../../base/errors.js';
import type { Home } from '../../../config/home.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';
import type { Permissions } from '../../agent/approvals/permissions.js';
import type { Session } from '../../agent/session/session.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Feature } from '../feature.js';
import { DESCRIPTION, RecallRequest } from './tool-definition.js';

/** Finds and reads earlier conversations. */
export function recall({ services, log, permissions }: Session): Feature {
  const tools = [sessionSearch(services.config.home, log, permissions)];
  return { tools: () => tools };
}

const summarize = ({ query, session_id }: RecallRequest) => query || session_id || 'recent sessions';

const sessionSearch = (home: Home, log: SessionLog, permissions: Permissions): OfferedTool<RecallRequest> => ({
  name: 'session_search',
  toolset: 'session_search',
  description: DESCRIPTION,
  input: RecallRequest,
  onDemand: true,
  readOnly: true,
  summarize,

  prepare: async (request, context) => ({
    action: { kind: 'inspect', subject: summarize(request) },
    async run(controls) {
      const [{ Recall }, { accessFor }, { withHermesSessions }] = await Promise.all([
        import('./recall.js'),
        import('./access.js'),
        import('../../store/hermes/sessions.js'),
      ]);
      const access = await accessFor(context, controls, permissions);
      return withHermesSessions(
        home,
        async (hermes) => {
          let problem = '';
          const others = await hermes.searchable().catch((error: unknown) => {
            problem = `\n\n[${messageOf(error)}]`;
            return [];
          });
          return {
            text: (await new Recall(home.sessions, log, access, context.signal).answer(request, others)) + problem,
          };
        },
        context.signal,
      );
    },
  }),
});
