import { SESSION_ID } from '../../protocol/conventions.js';
import { launchFolder } from '../options.js';
import { digest } from '../../base/digest.js';
import { UsageError } from '../../base/errors.js';
import type { SessionTarget } from '../../client/session-link.js';
import { runSlashWorker } from '../../headless/slash-worker.js';
import type { Watchdog } from '../../headless/watchdog.js';
import { enginesFor } from '../engines/live.js';

export async function slashWorker(
  { sessionKey, model }: { sessionKey: string; model?: string },
  watchdog: Watchdog,
): Promise<number> {
  if (!sessionKey.trim())
    throw new UsageError('--session-key is empty; give a session id, or a name for a new session.');
  // A key that could not be a file's name always stands for the same id.
  const id = SESSION_ID.test(sessionKey) ? sessionKey : `key-${digest(sessionKey, 24)}`;
  const params = {
    session_id: id,
    model: model?.trim() || undefined,
    unattended: true,
    cwd: launchFolder(),
    source: 'slash-worker',
  };
  const target: SessionTarget = { method: 'session.create', params };
  process.stdout.on('error', () => {});
  return runSlashWorker({ engines: (await enginesFor(id, { gatewayWillDo: false })).engines, target, watchdog });
}
