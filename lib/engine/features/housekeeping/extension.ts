import { existsSync, statfsSync } from 'node:fs';
import type { Extension } from '../../agent/session/extension.js';
import type { SessionScope } from '../../agent/session/scope.js';

const GIB = 1024 ** 3;

export function housekeepingFor(session: SessionScope): Extension {
  return {
    wake() {
      const { config, debugLog } = session.services;
      const { sessions } = config.home;
      const isWanted =
        config.settings['sessions.auto_prune'] ??
        (session.feed.hasAttendant && existsSync(sessions) && isDiskLow(sessions));
      if (!isWanted) return;
      import('./prune.js')
        .then(({ pruneIfDue }) => pruneIfDue(session, Date.now()))
        .catch((error: unknown) => debugLog('Pruning failed', error));
    },
  };
}

function isDiskLow(path: string): boolean {
  const { bavail, blocks, bsize } = statfsSync(path);
  const free = bavail * bsize;
  return free < 2 * GIB || (free < 20 * GIB && bavail < blocks / 10);
}
