// Requests about stored sessions, which need no attachment.
import type { Params } from '../../protocol/methods.js';
import { clipEnd } from '../../base/clip.js';
import { toItems } from '../agent/conversation.js';
import { checkTitle, deleteSession, listSessions, readSession } from '../store/sessions/archive.js';
import { findSession } from '../store/sessions/find.js';
import { searchSessions } from '../store/sessions/search.js';
import { writeTitle } from '../store/sessions/titles.js';
import type { Host } from './host.js';

const PREVIEW_MESSAGES = 8;
const PREVIEW_LENGTH = 600;

const folderOf = (host: Host) => host.services.config.home.sessions;
// Looking it up, rather than joining it to a path, keeps an id such as "../x" inside the folder.
const storedId = (host: Host, idOrTitle: string) => findSession(folderOf(host), { idOrTitle });

export function list(host: Host, { limit, runs }: Params<'session.list'>) {
  return { sessions: listSessions(folderOf(host), { limit, runs }) };
}

export function search(host: Host, { query }: Params<'session.search'>, signal: AbortSignal) {
  return searchSessions(folderOf(host), query, signal);
}

export function preview(host: Host, { session_id }: Params<'session.preview'>) {
  const { branch } = readSession(folderOf(host), storedId(host, session_id));
  const said = toItems(branch).flatMap((item) => (item.role === 'user' || item.role === 'assistant' ? [item] : []));
  return {
    messages: said.slice(-PREVIEW_MESSAGES).map((item) => ({ ...item, text: clipEnd(item.text, PREVIEW_LENGTH) })),
  };
}

export async function rename(host: Host, { session_id, title: wanted }: Params<'session.rename'>) {
  const live = host.sessions.find(({ id }) => id === session_id);
  const id = live?.id ?? storedId(host, session_id);
  const title = checkTitle(folderOf(host), id, wanted);
  await (live ? live.log.rename(title) : writeTitle(folderOf(host), id, title));
  live?.publishState();
  host.rowList?.reload();
  return { title };
}

export async function remove(host: Host, { session_id }: Params<'session.delete'>) {
  const id = storedId(host, session_id);
  const live = host.sessions.find((session) => session.id === id);
  if (live) await host.closeIfUnwatched(live);
  deleteSession(folderOf(host), id);
  host.rowList?.reload();
  return {};
}
