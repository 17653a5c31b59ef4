import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { launchFolder } from '../options.js';
import { print, warn } from '../output.js';
import { findHome, type Home } from '../../config/home.js';
import { deleteSession, explainOpenSession, listSessions, readSession } from '../../engine/store/sessions/archive.js';
import type { Image } from '../../engine/store/sessions/blocks.js';
import { findSession, type SessionQuery } from '../../engine/store/sessions/find.js';
import type { HermesSessions } from '../../engine/store/hermes/sessions.js';
import type { StoredSession } from '../../engine/store/sessions/scan.js';
import type { SessionSummary } from '../../protocol/shapes.js';
import { formatTranscript, type TranscriptFormat } from '../../protocol/transcript.js';
import { codeOf, messageOf, UsageError } from '../../base/errors.js';
import { columns } from '../../base/columns.js';
import { toInertJson, withoutControls } from '../../base/json.js';
import { localTime } from '../../base/time.js';

const queryOf = (session: string): SessionQuery =>
  session === 'latest' ? { latestIn: undefined } : { idOrTitle: session };
const fromHermes = () => import('../../engine/gateway/hermes-sessions.js');

/** One of Hermes Agent's is copied first. */
async function idOf(folder: string, session: string): Promise<string> {
  try {
    return findSession(folder, queryOf(session));
  } catch (missing) {
    const config = await (await import('./config.js')).loadConfig();
    return (await fromHermes()).copyFromHermes(config, queryOf(session), realpathSync(launchFolder()), missing);
  }
}

/** Where Hermes Agent's store cannot be read, it says so, and ours are shown alone. */
async function withHermes<Shown>(home: Home, both: (hermes: HermesSessions) => Promise<Shown>): Promise<Shown | void> {
  if (!existsSync(home.hermesSessions)) return;
  const { withHermesSessions } = await import('../../engine/store/hermes/sessions.js');
  return withHermesSessions(home, both).catch((error: unknown) => warn(messageOf(error)));
}

export async function exportSession(
  session: string,
  { format, output, redact }: { format: TranscriptFormat | 'atif'; output?: string; redact: boolean },
) {
  // Listing, which must be quick, needs none of these.
  const [{ toItems }, { loadConfig }, { OutgoingText }] = await Promise.all([
    import('../../engine/agent/conversation.js'),
    import('./config.js'),
    import('../../engine/secrets/outgoing.js'),
  ]);
  const config = await loadConfig();
  const folder = config.home.sessions;
  const id = await idOf(folder, session);
  const { title, entries, branch } = readSession(folder, id);
  const outgoing = redact ? new OutgoingText(config) : undefined;
  const hide = (text: string) => outgoing?.recorded(text) ?? text;
  /** By their paths from the folder of the output. */
  const images = new Map<string, Image>();
  const keepImage = (image: Image) => {
    const path = `${basename(output ?? '')}.images/${images.size + 1}.${basename(image.mime)}`;
    images.set(path, image);
    return path;
  };
  let text: string;
  if (format === 'atif') {
    const { toTrajectory } = await import('../copies/trajectory.js');
    const trajectory = toTrajectory({ id, entries, branch }, config.settings, output ? keepImage : undefined);
    const hidden = (_: string, value: unknown) =>
      typeof value === 'string' && !images.has(value) ? hide(value) : value;
    text = `${withoutControls(JSON.stringify(trajectory, hidden, 2))}\n`;
  } else text = formatTranscript({ session_id: id, title, messages: toItems(branch) }, format, hide);
  if (!output) return print(text.trimEnd());
  writeNew(output, text);
  if (images.size > 0) mkdirSync(`${output}.images`, { recursive: true, mode: 0o700 });
  for (const [path, { data }] of images) writeNew(join(dirname(output), path), Buffer.from(data, 'base64'));
}

function writeNew(path: string, content: string | Buffer): void {
  try {
    writeFileSync(path, content, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    throw new UsageError(
      `Cannot write ${path} (${codeOf(error) === 'EEXIST' ? 'it exists' : codeOf(error)}); choose another file.`,
    );
  }
}

export async function remove(session: string): Promise<void> {
  const home = findHome();
  const id = await (await fromHermes()).findDeletable(home, queryOf(session));
  deleteSession(home.sessions, id);
  print(`Deleted session ${id}.`);
}

export async function move(session: string): Promise<void> {
  const { moveSession } = await import('../../engine/store/sessions/move.js');
  const folder = findHome().sessions;
  const id = await idOf(folder, session);
  const cwd = realpathSync(launchFolder());
  await moveSession(folder, id, cwd).catch((error: unknown) => {
    throw explainOpenSession(error, id);
  });
  print(`Session ${id} now works in ${cwd}; "hermes-tui -r ${id}" resumes it.`);
}

export async function search(query: string, { json }: { json?: boolean }): Promise<void> {
  if (!query.trim()) throw new UsageError('Give a word to look for.');
  const { searchSessions } = await import('../../engine/store/sessions/search.js');
  const home = findHome();
  const among = (others?: StoredSession[]) =>
    searchSessions(home.sessions, query, new AbortController().signal, others);
  const { matches, truncated } =
    (await withHermes(home, async (hermes) => among(await hermes.searchable()))) ?? (await among());
  const rows = matches.map(({ session_id, excerpt }) => [session_id, excerpt]);
  print(json ? toInertJson(matches) : columns(rows) || 'Nothing matches.');
  if (truncated) warn('Not every session was searched; add a word to narrow it down.');
}

/** Ours come first, and so need not wait for Hermes Agent's store. */
export async function list({ limit = Infinity, json }: { limit?: number; json?: boolean }): Promise<void> {
  const home = findHome();
  const own = listSessions(home.sessions, { limit });
  if (!json && own.length > 0) print(tableOf(own));
  const room = limit - own.length;
  const theirs = (room > 0 && (await withHermes(home, (hermes) => hermes.summaries({ limit: room })))) || [];
  if (json) print(toInertJson([...own, ...theirs]));
  else if (theirs.length > 0) print(tableOf(theirs, ' (Hermes Agent)'));
  else if (own.length === 0) print('No session is stored yet.');
}

function tableOf(sessions: SessionSummary[], mark = ''): string {
  return columns(
    sessions.map(({ session_id, active_at, cwd, title }) => [session_id, localTime(active_at), cwd, title + mark]),
  );
}
