import type { EngineHandle, EngineSource } from '../../client/session-link.js';
import { connectTo, statusAt } from '../../client/sockets.js';
import { findHome } from '../../config/home.js';
import { listEngines } from '../../config/sockets.js';
import { localEngines } from './private.js';

/** The engines of this profile that answer, or just the one at `socket`. */
export async function liveEngines(socket?: string) {
  const sockets = socket ? [socket] : listEngines(findHome()).map((engine) => engine.socket);
  const answers = await Promise.all(sockets.map(async (path) => ({ socket: path, status: await statusAt(path) })));
  return answers.flatMap(({ socket: path, status }) => (status ? [{ ...status, socket: path }] : []));
}

/**
 * Where `attach` should go: the engine that holds the session with this id or title or, with none named, the live
 * session most in need of the user. Failing that, a gateway.
 */
export async function findEngine(
  wanted: string | undefined,
  cwd?: string,
): Promise<{ socket: string; sessionId?: string } | undefined> {
  const engines = (await liveEngines()).filter(({ draining }) => !draining);
  const [best] = engines
    .flatMap(({ socket, sessions }) => sessions.map((session) => ({ socket, ...session })))
    .filter(({ session_id, title }) => !wanted || session_id === wanted || title.toLowerCase() === wanted.toLowerCase())
    .sort(
      (a, b) =>
        Number(b.cwd === cwd) - Number(a.cwd === cwd) ||
        Number(a.viewers > 0) - Number(b.viewers > 0) ||
        Number(b.waiting) - Number(a.waiting) ||
        b.active_at - a.active_at,
    );
  if (best) return { socket: best.socket, sessionId: best.session_id };
  return engines.find(({ kind }) => kind === 'gateway');
}

/** Starts with the engine that `findEngine` names, if any. Should that one die, a private engine takes over. */
export async function enginesFor(
  wanted: string | undefined,
  { cwd, gatewayWillDo }: { cwd?: string; gatewayWillDo: boolean },
) {
  const found = await findEngine(wanted, cwd);
  const engines = localEngines({ demo: false });
  const joins = found && (found.sessionId ?? gatewayWillDo);
  return {
    engines: joins ? startingWith(connectTo(found.socket), engines) : engines,
    sessionId: found?.sessionId ?? wanted,
  };
}

export function startingWith(first: EngineHandle, later: EngineSource): EngineSource {
  const unused = [first];
  // Until the link takes it, nobody else would hear of a failure.
  first.stream.on('error', () => {});
  return { ...later, start: (sessionId) => unused.pop() ?? later.start(sessionId) };
}
