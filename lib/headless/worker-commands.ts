// The screen's own commands that need no screen, as the slash worker answers them.
import { columns } from '../base/columns.js';
import { localTime } from '../base/time.js';
import { saveTranscript } from '../client/save-transcript.js';
import type { SessionLink } from '../client/session-link.js';
import { parseArgs, parseInvocation } from '../protocol/commands.js';
import { RequestError } from '../protocol/errors.js';
import type { Directive } from '../protocol/shapes.js';
import { storedSessions } from './stored-sessions.js';

const MOST_SESSIONS = 50;

/** The engine is asked first, since it alone knows what an alias stands for. */
export async function runInWorker(link: SessionLink, command: string): Promise<Directive> {
  try {
    return await link.request('slash.exec', { command });
  } catch (error) {
    const { name, arg, command: own } = parseInvocation((error instanceof RequestError && error.leads.command) || '');
    const run = answerTo(link, own?.name, arg);
    if (!run) throw error;
    await link.request('command.observe', { name, arg });
    return { type: 'exec', output: await run() };
  }
}

function answerTo(link: SessionLink, name: string | undefined, arg: string): (() => Promise<string>) | undefined {
  if (name === 'save') return () => saveTranscript(parseArgs(name, arg), link);
  if (arg) return undefined;
  if (name === 'history') return async () => (await link.request('session.export', { format: 'md' })).text.trimEnd();
  return name === 'sessions' || name === 'resume' ? () => sessions(link) : undefined;
}

async function sessions(link: SessionLink): Promise<string> {
  const { sessions: stored, problem } = await storedSessions(link, { limit: MOST_SESSIONS + 1 });
  const rows = stored.map(({ session_id, active_at, title }) => [session_id, localTime(active_at), title]);
  const more = rows.length > MOST_SESSIONS ? '\nThere are more; "hermes-tui sessions list" has them all.' : '';
  const list = columns(rows.slice(0, MOST_SESSIONS)) + more || 'No session is stored yet.';
  return problem ? `${list}\n${problem}` : list;
}
