import { writeFile } from 'node:fs/promises';
import { extname, resolve } from 'node:path';
import type { SessionLink } from './session-link.js';
import { expandTilde } from '../base/paths.js';
import { TRANSCRIPT_FORMATS } from '../protocol/transcript.js';
import { type Args, helpFor } from '../protocol/commands.js';
import { codeOf } from '../base/errors.js';

/** `/save`. It is the client's, so that over SSH the file lands on the user's own machine. Never overwrites. */
export async function saveTranscript(
  { format: named, file, redact }: Args<'save'>,
  link: SessionLink,
): Promise<string> {
  const format = named ?? TRANSCRIPT_FORMATS.find((known) => extname(file ?? '') === `.${known}`);
  if (!format) return helpFor('save');

  const { text, session_id } = await link.request('session.export', { format, redact: Boolean(redact) });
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
