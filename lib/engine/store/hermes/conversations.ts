// The conversations in `state.db`. One may span several of its sessions, and a subagent's session is none.
import { readFileSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../../base/atomic-write.js';
import { isRecord, jsonIn } from '../../../base/json.js';
import { redact } from '../../../base/secrets/redact.js';
import { tellingTitle, toTitle } from '../sessions/titles.js';
import { contentOf } from './content.js';
import type { Database } from './database.js';

const OPENING_LENGTH = 2000;
const LATEST_SECONDS = 8e12;

const Conversation = z.object({
  /** Hermes's ids, oldest first. It may start a new session when it compacts. */
  links: z.tuple([z.string()], z.string()),
  title: z.string(),
  cwd: z.string().optional(),
  source: z.string(),
  model: z.string(),
  isArchived: z.boolean(),
  activeAt: z.number(),
  /** The number of its newest message, which only rises. */
  lastMessage: z.number(),
});
export type Conversation = z.infer<typeof Conversation>;

const Kept = z.object({ version: z.literal(1), stamp: z.string(), conversations: z.array(Conversation) });

const text = z.string().catch('');
export const Seconds = z.number().min(0).max(LATEST_SECONDS).catch(0);
const Row = z.object({
  id: z.string(),
  source: text,
  title: text,
  // A relative one would pass for whichever folder we are in.
  cwd: text.transform((folder) => (isAbsolute(folder) ? resolve(folder) : '')),
  model: text,
  model_config: text,
  parent_session_id: text,
  end_reason: text,
  started_at: Seconds,
  ended_at: Seconds,
  archived: z.unknown(),
  hidden: z.unknown(),
});
const Session = Row.extend({
  last_message: z.number().catch(0),
  last_at: Seconds,
  opening: z.instanceof(Uint8Array).nullable(),
});
type Session = z.infer<typeof Session>;

/** Newest first. The list is kept in `cache`, so a store that Hermes has left alone is not opened again. */
export async function conversationsIn(database: Database, cache: string, signal: AbortSignal): Promise<Conversation[]> {
  const now = database.stamp;
  const stamp = now && `${PACKAGE_VERSION} ${now}`;
  const kept = readKept(cache);
  if (kept && kept.stamp === stamp) return kept.conversations;
  const conversations = gather(await sessionsIn(database, signal));
  // Without it, the next listing only takes as long as this one.
  if (stamp) await writeAtomically(cache, JSON.stringify({ version: 1, stamp, conversations }), 0o600).catch(() => {});
  return conversations;
}

function readKept(path: string): z.infer<typeof Kept> | undefined {
  try {
    return Kept.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

async function sessionsIn(database: Database, signal: AbortSignal): Promise<Session[]> {
  const column = await database.columnsOf('sessions', signal);
  const own = 'FROM messages WHERE session_id = sessions.id';
  // Text that starts with a NUL has no length, and must be whole to be parsed.
  const start = `iif(length(content) > 0, substr(content, 1, ${OPENING_LENGTH}), content)`;
  const sql = `SELECT ${Object.keys(Row.shape)
    .map((name) => `${column(name)} AS ${name}`)
    .join()},
      (SELECT max(id) ${own}) AS last_message,
      (SELECT max(timestamp) ${own}) AS last_at,
      iif(${column('title')} <> '', NULL,
        (SELECT CAST(${start} AS BLOB) ${own} AND role = 'user' ORDER BY timestamp LIMIT 1)) AS opening
    FROM sessions`;
  return database.all(Session, sql, [], signal);
}

function gather(sessions: Session[]): Conversation[] {
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const starts: Session[] = [];
  const sequels = new Map<string, Session>();
  // Of two that go on from one, Hermes takes one that went on again, else one that is open, else the one used last.
  const rank = ({ end_reason, ended_at }: Session) => (end_reason === 'compression' ? 2 : ended_at ? 0 : 1);
  const lastUse = ({ last_at, started_at }: Session) => last_at || started_at;
  for (const session of sessions.toSorted((a, b) => rank(a) - rank(b) || lastUse(a) - lastUse(b))) {
    const kind = kindOf(session, byId.get(session.parent_session_id));
    if (kind === 'start') starts.push(session);
    if (kind === 'sequel') sequels.set(session.parent_session_id, session);
  }
  const conversations = starts.flatMap((first): Conversation | [] => {
    const chain = [first];
    for (let next = sequels.get(first.id); next; next = sequels.get(next.id)) chain.push(next);
    const latest = (field: 'title' | 'cwd' | 'model') => chain.findLast((link) => link[field])?.[field];
    const last = chain.findLast(({ last_message }) => last_message > 0);
    if (!last) return [];
    // Before it is cut short, which could leave too little of a secret to know it by.
    const opening = redact(contentOf(first.opening).text);
    return {
      links: [first.id, ...chain.slice(1).map(({ id }) => id)],
      title: toTitle(redact(latest('title') ?? '') || tellingTitle(opening) || opening),
      cwd: latest('cwd') ?? inheritedFolder(first, byId),
      source: first.source,
      model: latest('model') ?? 'unknown',
      isArchived: Boolean(last.archived || last.hidden),
      activeAt: Math.round(1000 * last.last_at),
      lastMessage: last.last_message,
    };
  });
  return conversations.sort((a, b) => b.activeAt - a.activeAt);
}

/** Hermes records no folder for a branch. */
function inheritedFolder(session: Session, byId: Map<string, Session>): string | undefined {
  const seen = new Set<Session>();
  let link: Session | undefined = session;
  for (; link && !link.cwd && !seen.has(link); link = byId.get(link.parent_session_id)) seen.add(link);
  return link?.cwd || undefined;
}

function kindOf(session: Session, parent: Session | undefined): 'start' | 'sequel' | 'helper' {
  const config = jsonIn(session.model_config);
  const marks = isRecord(config) ? config : {};
  if (session.source === 'subagent' || session.source === 'tool' || marks._delegate_from) return 'helper';
  // A sequel inherits the marks, so only one that names its own parent counts.
  if (!parent || marks._branched_from === parent.id || marks._reset_from === parent.id) return 'start';
  if (parent.end_reason === 'compression') return 'sequel';
  return parent.end_reason === 'branched' && session.started_at >= parent.ended_at ? 'start' : 'helper';
}
