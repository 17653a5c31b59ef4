import { writeFileSync } from 'node:fs';
import { findHome } from '../../config/home.js';
import { toItems } from '../../engine/agent/conversation.js';
import { deleteSession, readSession } from '../../engine/store/sessions/archive.js';
import { findSession } from '../../engine/store/sessions/find.js';
import { formatTranscript, type TranscriptFormat } from '../../protocol/transcript.js';
import { codeOf, UsageError } from '../../base/errors.js';
import { loadConfig, print } from './subcommand.js';

const idOf = (folder: string, session: string) =>
  findSession(folder, session === 'latest' ? { latestIn: undefined } : { idOrTitle: session });

export async function exportSession(
  session: string,
  { format, output, redact }: { format: TranscriptFormat; output?: string; redact: boolean },
) {
  // Loading the settings teaches redaction the user's own secrets.
  const folder = (await loadConfig()).home.sessions;
  const id = idOf(folder, session);
  const { title, branch } = readSession(folder, id);
  const text = formatTranscript({ session_id: id, title, messages: toItems(branch) }, format, {
    redacts: redact,
    keepsKeys: !redact,
  });
  if (!output) return print(text.trimEnd());
  try {
    writeFileSync(output, text, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    throw new UsageError(
      `Cannot write ${output} (${codeOf(error) === 'EEXIST' ? 'it exists' : codeOf(error)}); choose another file.`,
    );
  }
}

export function remove(session: string): void {
  const folder = findHome().sessions;
  const id = idOf(folder, session);
  deleteSession(folder, id);
  print(`Deleted session ${id}.`);
}
