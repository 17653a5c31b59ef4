import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { launchFolder } from '../options.js';
import { print } from '../output.js';
import { findHome } from '../../config/home.js';
import { deleteSession, explainOpenSession, listSessions, readSession } from '../../engine/store/sessions/archive.js';
import type { Image } from '../../engine/store/sessions/blocks.js';
import { findSession } from '../../engine/store/sessions/find.js';
import { formatTranscript, type TranscriptFormat } from '../../protocol/transcript.js';
import { codeOf, UsageError } from '../../base/errors.js';
import { columns } from '../../base/columns.js';
import { toInertJson, withoutControls } from '../../base/json.js';
import { localTime } from '../../base/time.js';

const idOf = (folder: string, session: string) =>
  findSession(folder, session === 'latest' ? { latestIn: undefined } : { idOrTitle: session });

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
  const id = idOf(folder, session);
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

export function remove(session: string): void {
  const folder = findHome().sessions;
  const id = idOf(folder, session);
  deleteSession(folder, id);
  print(`Deleted session ${id}.`);
}

export async function move(session: string): Promise<void> {
  const { moveSession } = await import('../../engine/store/sessions/move.js');
  const folder = findHome().sessions;
  const id = idOf(folder, session);
  const cwd = realpathSync(launchFolder());
  await moveSession(folder, id, cwd).catch((error: unknown) => {
    throw explainOpenSession(error, id);
  });
  print(`Session ${id} now works in ${cwd}; "hermes-tui -r ${id}" resumes it.`);
}

export function list({ limit, json }: { limit?: number; json?: boolean }): void {
  const sessions = listSessions(findHome().sessions, { limit });
  const rows = sessions.map(({ session_id, active_at, cwd, title }) => [session_id, localTime(active_at), cwd, title]);
  print(json ? toInertJson(sessions) : columns(rows) || 'No session is stored yet.');
}
