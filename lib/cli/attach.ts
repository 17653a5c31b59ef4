import type { EngineHandle, EngineSource, SessionTarget } from '../client/session-link.js';
import { connectTo } from '../client/sockets.js';
import { runScreen } from '../tui/run.js';
import { openKeyboard } from './chat.js';
import { localEngines } from './engine-process.js';
import { launchFolder } from './launch-folder.js';
import { findEngine } from './live-engines.js';
import { logError } from './log-error.js';
import { UsageError } from './usage-error.js';

export interface AttachOptions {
  readOnly?: boolean;
  ssh?: string;
  remoteCommand: string;
  profile?: string;
}

/** Joins a live session. One that has ended meanwhile is resumed, so that coming back always works. */
export async function attach(session: string | undefined, options: AttachOptions): Promise<number> {
  const input = openKeyboard();
  if (!input) throw new UsageError('attach needs a terminal; programs can use "hermes-tui gateway connect".');
  const { engines, sessionId } = await (options.ssh ? remote(options.ssh, session, options) : local(session));
  const target: SessionTarget = {
    method: 'session.resume',
    params: sessionId ? { session_id: sessionId } : { latest: true, live: true },
  };
  const { readOnly, ssh } = options;
  return runScreen({
    engines: () => ({ ...engines, readOnly, remoteHost: ssh }),
    target,
    demo: false,
    input,
    logError,
  });
}

async function local(session: string | undefined) {
  const found = await findEngine(session, launchFolder());
  const engines = localEngines({ demo: false });
  return {
    engines: found ? startingWith(connectTo(found.socket), engines) : engines,
    sessionId: found?.sessionId ?? session,
  };
}

async function remote(host: string, session: string | undefined, { remoteCommand, readOnly, profile }: AttachOptions) {
  const { openRemote, reopenRemote } = await import('./ssh.js');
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

function startingWith(first: EngineHandle, later: EngineSource): EngineSource {
  const unused = [first];
  // Until the link takes it, nobody else would hear of a failure.
  first.stream.on('error', () => {});
  return { ...later, start: (sessionId) => unused.pop() ?? later.start(sessionId) };
}
