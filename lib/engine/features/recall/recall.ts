import { withTimeLimit } from '../../../base/waiting.js';
import { clipMiddle } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { lastEntry } from '../../agent/conversation.js';
import {
  type About,
  type Interest,
  listSessions,
  type PastMessage,
  ROLES,
  scanSession,
  type StoredSession,
} from '../../store/sessions/scan.js';
import { sessionFile, type SessionLog } from '../../store/sessions/session-log.js';
import type { Access } from './access.js';
import { Query } from './query.js';
import type { RecallRequest } from './tool-definition.js';

const TIME_LIMIT_MS = 10_000;
const MAX_SESSIONS = 10;
const MAX_WINDOW = 20;
const EXCERPTS_PER_SESSION = 3;
const READ_LENGTH = 30_000;

interface Hit {
  session: StoredSession;
  folder: string | undefined;
  count: number;
  ids: string[];
}

/** One call of session_search. Text is filtered before it is matched or cut, so that no part of a secret shows. */
export class Recall {
  private readonly live: Set<string>;

  constructor(
    private readonly folder: string,
    private readonly current: Pick<SessionLog, 'header' | 'branch'>,
    private readonly access: Access,
    private readonly signal: AbortSignal,
    private readonly timeLimitMs = TIME_LIMIT_MS,
  ) {
    const { branch } = current;
    const compaction = lastEntry(branch, 'compaction');
    const start = branch.findIndex(({ id }) => id === (compaction?.kept_from ?? compaction?.id));
    this.live = new Set(branch.slice(Math.max(0, start)).map(({ id }) => id));
  }

  /** `others` are Hermes Agent's. */
  async answer(request: RecallRequest, others: StoredSession[] = []): Promise<string> {
    const { query, session_id, around_message_id } = request;
    const limit = Math.min(Math.floor(request.limit ?? 3), MAX_SESSIONS);
    const all = [...(await listSessions(this.folder, this.signal)), ...others];
    const sessions = session_id ? all.filter(({ id }) => id === session_id) : all;
    const [named] = session_id ? sessions : [];
    if (session_id && !named) throw new Error(`There is no session "${session_id}". Search, or list the recent ones.`);
    if (named && (around_message_id || !query?.trim())) return this.read(named, request);
    if (around_message_id) throw new Error('around_message_id needs the session_id that it came with.');
    return query?.trim()
      ? this.search(sessions, new Query(query), limit, request)
      : this.list(newestFirst(sessions), limit);
  }

  private async list(sessions: StoredSession[], limit: number): Promise<string> {
    const lines: string[] = [];
    for (const session of sessions.filter(({ id }) => id !== this.current.header.id).slice(0, limit)) {
      const scan = await this.scan(session, ({ role }) => role !== 'tool' || undefined, { withResults: false }).catch(
        () => undefined,
      );
      this.signal.throwIfAborted();
      const decision = scan && (await this.access.decide(scan.header?.cwd));
      if (decision === 'deny') continue;
      // A title is the start of the first message.
      const about = decision === 'ask' ? elsewhere(session, scan?.header?.cwd) : this.heading(session, scan?.header);
      lines.push(`${about}, ${scan ? `${scan.picked.length} messages` : 'unreadable'}`);
    }
    return lines.join('\n') || 'There are no other sessions.';
  }

  private async search(
    sessions: StoredSession[],
    query: Query,
    limit: number,
    request: RecallRequest,
  ): Promise<string> {
    const { sort = 'relevance' } = request;
    const { clean, decide, authorize } = this.access;
    const roles = rolesIn(request.role_filter);
    const isHit = ({ role, text }: PastMessage) => roles.has(role) && query.matches(text) && query.matches(clean(text));
    const deadline = performance.now() + this.timeLimitMs;
    const hits: Record<'allow' | 'ask' | 'deny', Hit[]> = { allow: [], ask: [], deny: [] };
    let missed = 0;
    const interest = { pattern: query.pattern, withResults: roles.has('tool') };
    // Where any order will do, ours come first, so that a large store of Hermes's cannot use up their time.
    const ordered = sort === 'relevance' ? sessions : newestFirst(sessions);
    for (const session of sort === 'oldest' ? ordered.toReversed() : ordered) {
      if (sort !== 'relevance' && hits.allow.length === limit) break;
      const left = Math.ceil(deadline - performance.now());
      const pick = (message: PastMessage) => (isHit(message) ? message.id : undefined);
      const scan = left > 0 ? await this.scan(session, pick, interest, left).catch(() => undefined) : undefined;
      this.signal.throwIfAborted();
      if (!scan) missed++;
      if (!scan?.picked.length) continue;
      const { header, picked: ids } = scan;
      const hit = { session, folder: header?.cwd, count: ids.length, ids: ids.slice(0, EXCERPTS_PER_SESSION) };
      hits[await decide(hit.folder)].push(hit);
    }

    const best = (all: Hit[]) =>
      (sort === 'relevance' ? all.toSorted((a, b) => b.count - a.count) : all).slice(0, limit);
    const held = best(hits.ask);
    // The user is asked only if there is nothing else to show, and then about one project.
    const asked = hits.allow.length === 0 ? held.filter(({ folder }) => folder === held[0]?.folder) : [];
    if (asked[0]) {
      await authorize(asked[0].folder).catch((error: unknown) => {
        throw new Error(`Only sessions of other projects match. ${messageOf(error)}`);
      });
    }
    const parts: string[] = [];
    for (const { session, count, ids } of [...best(hits.allow), ...asked]) {
      const { header, picked } = await this.scan(session, ({ id, role, text }) =>
        ids.includes(id) ? `[${id}] ${role}: ${query.excerpt(clean(text))}` : undefined,
      );
      parts.push([`${this.heading(session, header)}, ${count} matching`, ...picked].join('\n'));
    }
    for (const hit of held) if (!asked.includes(hit)) parts.push(`${elsewhere(hit.session, hit.folder)}, matches too`);
    if (parts.length === 0) parts.push('Nothing matches. Try fewer words, or OR between them.');
    if (missed > 0) parts.push(`[${missed} of ${sessions.length} sessions were unreadable, or not reached in time.]`);
    return parts.join('\n\n');
  }

  private async read(
    session: StoredSession,
    { around_message_id: centre, ...request }: RecallRequest,
  ): Promise<string> {
    const roles = rolesIn(request.role_filter);
    const window = Math.min(Math.floor(request.window ?? 5), MAX_WINDOW);
    const { picked: ids, header } = await this.scan(session, ({ id, role }) =>
      roles.has(role) || id === centre ? id : undefined,
    );
    await this.access.authorize(header?.cwd);
    if (centre && !ids.includes(centre)) throw new Error(`That session has no message "${centre}" to show.`);
    const at = centre ? ids.indexOf(centre) : Math.max(0, ids.length - 1 - window);
    const start = Math.max(0, at - window);
    const wanted = ids.slice(start, at + window + 1);
    const { picked } = await this.scan(session, ({ id, role, text }) =>
      wanted.includes(id)
        ? `[${id}] ${role}: ${clipMiddle(this.access.clean(text), Math.floor(READ_LENGTH / wanted.length))}`
        : undefined,
    );
    const range =
      ids.length > 0 ? `messages ${start + 1} to ${start + wanted.length} of ${ids.length}` : 'nothing to show';
    return [`${this.heading(session, header)}, ${range}`, ...picked].join('\n\n');
  }

  private async scan<Picked>(
    { id, scan }: StoredSession,
    pick: (message: PastMessage) => Picked | undefined,
    interest: Interest = { withResults: true },
    timeLimitMs = this.timeLimitMs,
  ) {
    this.signal.throwIfAborted();
    const isCurrent = id === this.current.header.id;
    const pickPast = (message: PastMessage, header?: About) => {
      const isGuarded = message.role === 'tool' && this.access.isGuardedRead(message.text, header?.cwd);
      return isGuarded || (isCurrent && this.live.has(message.id)) ? undefined : pick(message);
    };
    return withTimeLimit(
      timeLimitMs,
      this.signal,
      (limit) => scan?.(pickPast, limit, interest) ?? scanSession(sessionFile(this.folder, id), pickPast, limit),
    );
  }

  private heading({ id, writtenAt }: StoredSession, header: About | undefined): string {
    // A title is cut short, which may leave a secret too short to be recognised.
    const about = header ? ` "${header.title.replace(/\S+…$/, '…')}" in ${header.cwd ?? 'an unknown folder'}` : '';
    return this.access.clean(`Session ${id}${about}, last active ${new Date(writtenAt).toISOString().slice(0, 10)}`);
  }
}

const newestFirst = (sessions: StoredSession[]) => sessions.toSorted((a, b) => b.writtenAt - a.writtenAt);

function elsewhere({ id }: StoredSession, folder = 'an unknown folder'): string {
  return `Session ${id} of another project, in ${folder} (giving its session_id asks the user)`;
}

function rolesIn(filter: string | undefined): Set<string> {
  const roles = filter?.toLowerCase().match(/\w+/g) ?? ['user', 'assistant'];
  const unknown = roles.find((role) => !ROLES.some((known) => known === role));
  if (unknown) throw new Error(`role_filter takes ${ROLES.join(', ')}, not "${unknown}".`);
  return new Set(roles);
}
