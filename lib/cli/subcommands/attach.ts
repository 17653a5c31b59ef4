import { launchFolder } from '../options.js';
import { logError } from '../output.js';
import { UsageError } from '../../base/errors.js';
import type { SessionTarget } from '../../client/session-link.js';
import { runScreen } from '../../tui/run.js';
import { leaveWorktree, openKeyboard } from '../chat/chat.js';
import { enginesFor, startingWith } from '../engines/live.js';

export interface AttachOptions {
  readOnly?: boolean;
  plain?: boolean;
  ssh?: string;
  remoteCommand: string;
  profile?: string;
}

/** Joins a live session. One that has ended meanwhile is resumed, so that coming back always works. */
export async function attach(session: string | undefined, options: AttachOptions): Promise<number> {
  const input = openKeyboard();
  if (!input) throw new UsageError('attach needs a terminal; programs can use "hermes-tui gateway connect".');
  const { engines, sessionId } = await (options.ssh
    ? remote(options.ssh, session, options)
    : enginesFor(session, { cwd: launchFolder(), gatewayWillDo: true }));
  const target: SessionTarget = {
    method: 'session.resume',
    params: sessionId ? { session_id: sessionId } : { latest: true, live: true },
  };
  const { readOnly, ssh } = options;
  return runScreen({
    engines: () => ({ ...engines, readOnly, remoteHost: ssh }),
    target,
    demo: false,
    plain: options.plain,
    input,
    logError,
    onLeave: leaveWorktree,
  });
}

async function remote(host: string, session: string | undefined, { remoteCommand, readOnly, profile }: AttachOptions) {
  const { openRemote, reopenRemote } = await import('../engines/ssh.js');
  const to = (wanted: string | undefined) => ({
    host,
    program: remoteCommand,
    args: [
      ...(profile ? ['--profile', profile] : []),
      'gateway',
      'connect',
      wanted ? `--session=${wanted}` : '--session',
      ...(readOnly ? ['--capabilities', 'read'] : []),
    ],
  });
  const engines = startingWith(await openRemote(to(session)), {
    start: (sessionId) => reopenRemote(to(sessionId ?? session)),
  });
  return { engines, sessionId: session };
}
