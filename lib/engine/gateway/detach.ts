import { RequestError } from '../../protocol/errors.js';
import type { Session } from '../agent/session/session.js';
import type { Host } from './host.js';

/** True if the session will go on without viewers. */
export async function detach(host: Host, session: Session, hangUp: 'ssh' | 'local' | undefined): Promise<boolean> {
  if (host.kind === 'gateway') return true;
  const setting = host.services.config.settings['gateway.on_hangup'];
  const isWanted = !hangUp || setting === 'detach' || (setting === 'auto' && hangUp === 'ssh');
  const isReachable = Boolean(await host.listening?.catch(() => undefined));
  if (!isReachable && !hangUp) {
    throw new RequestError(
      'command_unavailable',
      'This engine has no socket to come back through, so it cannot be detached.',
    );
  }
  session.feed.isKept = isWanted && isReachable;
  session.publishState();
  return session.feed.isKept;
}
