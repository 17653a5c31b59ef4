// Takes the chat to a session on another machine.
import { waitAtMost } from '../../base/waiting.js';
import { type EngineSource, type Left, type LinkEvent, SessionLink } from '../../client/session-link.js';

const LEAVE_PATIENCE_MS = 1500;

export interface Crossing {
  from: SessionLink;
  /** The link that the screen began with. Its models and folders mean nothing on another machine. */
  home: SessionLink;
  engines: EngineSource;
  sessionId: string;
  /** Comes just before the new link's first event. */
  onArrival(link: SessionLink): void;
  onEvent(link: SessionLink, event: LinkEvent): void;
}

/** If the session cannot be opened, the chat stays where it is. */
export async function cross({ from, home, engines, sessionId, ...told }: Crossing): Promise<Left | undefined> {
  const { overrides: given, mcp_servers: servers } = home.target.params;
  const mcp_servers = engines === home.engines ? servers : undefined;
  const overrides = engines === home.engines ? given : given && { ...given, settings: undefined };
  const first = {
    method: 'session.resume',
    params: { ...from.resumeOptions(), overrides, mcp_servers, session_id: sessionId },
  } as const;
  await new Promise<void>((resolve, reject) => {
    let hasArrived = false;
    const hear = (event: LinkEvent) => {
      if (!hasArrived && event.type !== 'snapshot') {
        void link.close();
        return reject(new Error(event.type === 'failed' ? event.message : 'The connection to its engine was lost.'));
      }
      if (!hasArrived) told.onArrival(link);
      hasArrived = true;
      told.onEvent(link, event);
      resolve();
    };
    const link = new SessionLink(engines, engines === home.engines ? home.target : first, hear, { first });
  });
  let left: Left | undefined;
  if (!from.isClosed)
    await waitAtMost(
      LEAVE_PATIENCE_MS,
      from.leave('all').then((work) => (left = work)),
    );
  void from.close();
  return left;
}
