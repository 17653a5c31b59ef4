// Hermes Agent's conversations beside ours. One is read where it lies until it is resumed, which copies it.
import { existsSync } from 'node:fs';
import { writeAtomically } from '../../../base/atomic-write.js';
import { digest } from '../../../base/digest.js';
import { makePrivateFolder } from '../../../base/folders.js';
import { withLock } from '../../../base/lock.js';
import { redact } from '../../../base/secrets/redact.js';
import type { Home } from '../../../config/home.js';
import { RequestError } from '../../../protocol/errors.js';
import type { SessionSummary } from '../../../protocol/shapes.js';
import { isRun, readHeader, type SessionQuery } from '../sessions/find.js';
import { type Entry, FORMAT_VERSION, type Header, NO_FOLDER } from '../sessions/records.js';
import { messageIn, type StoredSession } from '../sessions/scan.js';
import { folderIdOf, sessionFile } from '../sessions/session-log.js';
import { type Conversation, conversationsIn } from './conversations.js';
import { Database } from './database.js';
import { toEntries } from './entries.js';
import { mayHaveSaid, messagesOf } from './messages.js';

const MAX_ID = 100;
const MOST_NAMED = 5;

export interface HermesSession extends Conversation {
  /** That of its copy, whether or not that has been made. */
  id: string;
  isCopied: boolean;
}

/** The thread that reads the store lasts as long as `work`. */
export async function withHermesSessions<Outcome>(
  home: Home,
  work: (sessions: HermesSessions) => Promise<Outcome>,
  signal = new AbortController().signal,
): Promise<Outcome> {
  const database = new Database(home.hermesSessions);
  return work(new HermesSessions(home, database, signal)).finally(() => database.close());
}

/** Hermes takes any id from a client. Two that differ must stay apart. */
function asFileName(id: string): string {
  const plain = id.slice(0, MAX_ID).replace(/^\W|[^\w-]/g, '_');
  return id && plain === id ? id : `${plain}_${digest(id, 8)}`;
}

export class HermesSessions {
  constructor(
    private readonly home: Home,
    private readonly database: Database,
    private readonly signal: AbortSignal,
  ) {}

  /** Newest first. */
  async all(): Promise<HermesSession[]> {
    const { database, home, signal } = this;
    if (!existsSync(database.path)) return [];
    const isStored = (id: string) => existsSync(sessionFile(home.sessions, id));
    return (await conversationsIn(database, home.hermesIndex, signal)).map((conversation) => {
      const first = asFileName(conversation.links[0]);
      if (!isStored(first)) return { ...conversation, id: first, isCopied: false };
      // A copy is never changed, so what Hermes has added since makes another session.
      const isSame = readHeader(home.sessions, first)?.hermes?.last_message === conversation.lastMessage;
      const id = isSame ? first : `${first}-${conversation.lastMessage}`;
      return { ...conversation, id, isCopied: isStored(id) };
    });
  }

  /** Those that a list shows. A copy stands for its original. */
  async listed(): Promise<HermesSession[]> {
    return (await this.all()).filter(({ isCopied, isArchived }) => !isCopied && !isArchived);
  }

  async summaries({ limit = Infinity, runs = true }): Promise<SessionSummary[]> {
    return (await this.listed())
      .filter((session) => runs || !isRun(session))
      .slice(0, limit)
      .map(({ id, title, cwd = '', activeAt }) => ({
        session_id: id,
        title,
        cwd,
        source: 'hermes',
        active_at: activeAt,
      }));
  }

  async searchable(): Promise<StoredSession[]> {
    return (await this.listed()).map((session) => ({
      id: session.id,
      writtenAt: session.activeAt,
      scan: async (pick, signal, { pattern, withResults }) => {
        const mayMatch = !pattern || withResults || (await mayHaveSaid(this.database, session, pattern, signal));
        const messages = mayMatch ? await messagesOf(this.database, session, withResults, signal) : [];
        const picked = (await toEntries(messages, session.model)).flatMap((entry) => {
          const message = messageIn(entry);
          return (message && pick(message, session)) ?? [];
        });
        return { header: session, picked };
      },
    }));
  }

  /** By the id of any of its parts, by its title, or by the start of an id that no other has. */
  async find(query: SessionQuery): Promise<HermesSession | undefined> {
    if ('latestIn' in query) {
      const isThere = ({ cwd }: HermesSession) => query.latestIn === undefined || cwd === query.latestIn;
      return (await this.listed()).find((session) => !isRun(session) && isThere(session));
    }
    const all = await this.all();
    const wanted = query.idOrTitle.trim();
    const isWanted = (title: string) => title.toLowerCase() === redact(wanted).toLowerCase();
    const named =
      all.find(({ id, links }) => id === wanted || links.includes(wanted)) ??
      all.find(({ title }) => isWanted(title) || isWanted(title.replace(/ #\d+$/, '')));
    if (named || !wanted) return wanted ? named : undefined;
    const begun = all.filter(({ links }) => links.some((id) => id.startsWith(wanted)));
    if (begun.length <= 1) return begun[0];
    const ids = begun.slice(0, MOST_NAMED).map(({ id }) => id);
    throw new RequestError(
      'not_found',
      `"${wanted}" starts ${begun.length} ids, such as ${ids.join(', ')}; give more.`,
    );
  }

  /** What was said, without the tools' results. */
  async read(session: HermesSession): Promise<Entry[]> {
    return toEntries(await messagesOf(this.database, session, false, this.signal), session.model);
  }

  /** `clean` takes the secrets out of a tool's result. */
  async copy(session: HermesSession, clean: (text: string) => string): Promise<void> {
    const { id, title, cwd = NO_FOLDER, model, links, lastMessage } = session;
    const messages = await messagesOf(this.database, session, true, this.signal);
    if (messages.length === 0) throw new RequestError('not_found', `Hermes Agent's session ${links[0]} is empty now.`);
    const entries = await toEntries(messages, model, clean);
    const header: Header = {
      type: 'session',
      version: FORMAT_VERSION,
      id,
      cwd,
      folder_id: folderIdOf(cwd),
      source: 'cli',
      title,
      created_at: entries[0]?.at ?? Date.now(),
      hermes: { id: links[0], last_message: lastMessage },
    };
    const text = `Copied from Hermes Agent's session ${links[0]}. What is said here stays out of that one.`;
    entries.push({
      id: 'h-copied',
      parent: entries.at(-1)?.id ?? null,
      at: Date.now(),
      type: 'notice',
      level: 'info',
      text,
    });
    const path = sessionFile(this.home.sessions, id);
    makePrivateFolder(this.home.sessions);
    await withLock(`${path}.copy.lock`, async () => {
      if (existsSync(path)) return;
      const lines = [header, ...entries].map((record) => `${JSON.stringify(record)}\n`);
      await writeAtomically(path, lines.join(''), 0o600);
    });
  }
}
