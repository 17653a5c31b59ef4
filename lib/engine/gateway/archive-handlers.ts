// Requests about stored sessions, which need no attachment.
import { existsSync } from 'node:fs';
import type { Params } from '../../protocol/methods.js';
import { clipEnd } from '../../base/clip.js';
import { toItems } from '../agent/conversation.js';
import { withHermesSessions } from '../store/hermes/sessions.js';
import { checkTitle, deleteSession, listSessions, readSession } from '../store/sessions/archive.js';
import { findSession } from '../store/sessions/find.js';
import { searchSessions } from '../store/sessions/search.js';
import { writeTitle } from '../store/sessions/titles.js';
import { findDeletable, withHermesSession } from './hermes-sessions.js';
import type { Host } from './host.js';

const PREVIEW_MESSAGES = 8;
const PREVIEW_LENGTH = 600;

const folderOf = (host: Host) => host.services.config.home.sessions;
// Looking it up, rather than joining it to a path, keeps an id such as "../x" inside the folder.
const storedId = (host: Host, idOrTitle: string) => findSession(folderOf(host), { idOrTitle });
const leftOut = (host: Host) => (existsSync(host.services.config.home.hermesSessions) ? { has_hermes: true } : {});

export async function list(host: Host, { limit, runs, with_hermes }: Params<'session.list'>) {
  const { home } = host.services.config;
  const sessions = listSessions(home.sessions, { limit, runs });
  if (!with_hermes) return { sessions, ...leftOut(host) };
  const theirs = await withHermesSessions(home, (hermes) => hermes.summaries({ limit, runs }));
  return { sessions: [...sessions, ...theirs].sort((a, b) => b.active_at - a.active_at).slice(0, limit) };
}

export async function search(host: Host, { query, with_hermes }: Params<'session.search'>, signal: AbortSignal) {
  const { home } = host.services.config;
  if (!with_hermes) return { ...(await searchSessions(home.sessions, query, signal)), ...leftOut(host) };
  return withHermesSessions(home, async (hermes) =>
    searchSessions(home.sessions, query, signal, await hermes.searchable()),
  );
}

async function branchOf(host: Host, idOrTitle: string) {
  try {
    return readSession(folderOf(host), storedId(host, idOrTitle)).branch;
  } catch (missing) {
    return withHermesSession(host.services.config.home, { idOrTitle }, missing, (session, hermes) =>
      hermes.read(session),
    );
  }
}

export async function preview(host: Host, { session_id }: Params<'session.preview'>) {
  const branch = await branchOf(host, session_id);
  const said = toItems(branch).flatMap((item) => (item.role === 'user' || item.role === 'assistant' ? [item] : []));
  return {
    messages: said.slice(-PREVIEW_MESSAGES).map((item) => ({ ...item, text: clipEnd(item.text, PREVIEW_LENGTH) })),
  };
}

export async function rename(host: Host, { session_id, title: wanted }: Params<'session.rename'>) {
  const live = host.sessions.find(({ id }) => id === session_id);
  const id = live?.id ?? (await host.findOrCopy({ idOrTitle: session_id }));
  const title = checkTitle(folderOf(host), id, wanted);
  await (live ? live.log.rename(title) : writeTitle(folderOf(host), id, title));
  live?.publishState();
  host.rowList?.reload();
  return { title };
}

export async function remove(host: Host, { session_id }: Params<'session.delete'>) {
  const id = await findDeletable(host.services.config.home, { idOrTitle: session_id });
  const live = host.sessions.find((session) => session.id === id);
  if (live) await host.keeper.closeIfUnwatched(live);
  deleteSession(folderOf(host), id);
  host.rowList?.reload();
  return {};
}
