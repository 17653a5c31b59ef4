import { existsSync, statfsSync } from 'node:fs';
import { lazyHandlers } from '../../commands/command.js';
import type { Session } from '../../agent/session/session.js';
import type { Feature } from '../feature.js';

const GIB = 1024 ** 3;

const handlers = lazyHandlers(() => import('./commands.js'), ['insights', 'autoprune', 'debug', 'voice']);

/** Reports on use, and the pruning of old sessions. */
export function housekeeping({ id, services: { config, debugLog }, feed, notify }: Session): Feature {
  return {
    handlers,
    wake() {
      const { sessions } = config.home;
      const isWanted =
        config.settings['sessions.auto_prune'] ?? (feed.hasAttendant && existsSync(sessions) && isDiskLow(sessions));
      if (!isWanted) return;
      import('./prune.js')
        .then(({ pruneIfDue }) => pruneIfDue({ config, notify, sessionId: id }, Date.now()))
        .catch((error: unknown) => debugLog('Pruning failed', error));
    },
  };
}

function isDiskLow(path: string): boolean {
  const { bavail, blocks, bsize } = statfsSync(path);
  const free = bavail * bsize;
  return free < 2 * GIB || (free < 20 * GIB && bavail < blocks / 10);
}
