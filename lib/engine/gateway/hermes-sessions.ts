// Where a session that is asked for turns out to be Hermes Agent's.
import { existsSync } from 'node:fs';
import { messageOf } from '../../base/errors.js';
import type { Config } from '../../config/config.js';
import type { Home } from '../../config/home.js';
import { RequestError } from '../../protocol/errors.js';
import { SecretsFilter } from '../secrets/filter.js';
import { type HermesSession, type HermesSessions, withHermesSessions } from '../store/hermes/sessions.js';
import { findSession, type SessionQuery } from '../store/sessions/find.js';

/** Takes over where looking among our own sessions has thrown `missing`. */
export async function withHermesSession<Outcome>(
  home: Home,
  query: SessionQuery,
  missing: unknown,
  use: (session: HermesSession, sessions: HermesSessions) => Promise<Outcome>,
): Promise<Outcome> {
  if (!(missing instanceof RequestError && missing.reason === 'not_found' && existsSync(home.hermesSessions)))
    throw missing;
  return withHermesSessions(home, async (sessions) => {
    const session = await sessions.find(query).catch((error: unknown) => {
      const isAmbiguous = error instanceof RequestError && error.reason === 'not_found';
      throw isAmbiguous ? error : new RequestError('not_found', `${missing.message} ${messageOf(error)}`);
    });
    if (!session) throw missing;
    return use(session, sessions);
  });
}

/** Resolves with the id of its copy. Where Hermes recorded no folder, the secrets of `here` are looked for. */
export function copyFromHermes(config: Config, query: SessionQuery, here: string, missing: unknown): Promise<string> {
  return withHermesSession(config.home, query, missing, async (session, sessions) => {
    if (session.isCopied) return session.id;
    const workspace = session.cwd ?? here;
    const filter = await new SecretsFilter({ workspace, config }).open({ signal: new AbortController().signal });
    await sessions.copy(session, (text) => filter(text).text);
    return session.id;
  });
}

/** As `findSession`, but one of Hermes's is refused as that, and not as missing. */
export async function findDeletable(home: Home, query: SessionQuery): Promise<string> {
  try {
    return findSession(home.sessions, query);
  } catch (missing) {
    return withHermesSession(home, query, missing, ({ id, links, isCopied }) => {
      const fix = isCopied ? `Its copy is ${id}.` : `Delete it there, with "hermes sessions delete ${links[0]}".`;
      throw new RequestError('invalid_params', `That session is Hermes Agent's, whose store is only read. ${fix}`);
    });
  }
}
