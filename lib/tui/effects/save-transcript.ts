import { writeFile } from 'node:fs/promises';
import { extname, resolve } from 'node:path';
import type { SessionLink } from '../../client/session-link.js';
import { expandTilde } from '../../base/paths.js';
import { splitLikeShell } from '../../base/shell-words.js';
import { TRANSCRIPT_FORMATS } from '../../protocol/transcript.js';
import { codeOf } from '../../base/errors.js';

/** `/save`. It is the client's, so that over SSH the file lands on the user's own machine. Never overwrites. */
export async function saveTranscript(arg: string, link: SessionLink): Promise<string> {
  const words = splitLikeShell(arg);
  const named = TRANSCRIPT_FORMATS.find((format) => format === words[0]?.toLowerCase());
  const [file, surplus] = words.slice(named ? 1 : 0).filter((word) => word !== 'redact');
  const format = named ?? TRANSCRIPT_FORMATS.find((known) => extname(file ?? '') === `.${known}`);
  if (!format || surplus) return 'Usage: /save md|json|html [file] [redact], as in /save md "my notes.md"';

  const { text, session_id } = await link.request('session.export', { format, redact: words.includes('redact') });
  const path = resolve(expandTilde(file ?? `hermes-${session_id.replace(/[^\w-]/g, '_')}.${format}`));
  try {
    await writeFile(path, text, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    throw new Error(
      `Cannot write ${path} (${codeOf(error) === 'EEXIST' ? 'it exists' : codeOf(error)}); name another file.`,
    );
  }
  return `Saved to ${path}`;
}
