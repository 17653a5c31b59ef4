// A title given after the first message lies beside the session, so that a listing need not read whole files.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../../base/atomic-write.js';
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';

export const TITLE_SUFFIX = '.title.json';
export const MAX_TITLE_LENGTH = 100;

const Stored = z.object({ version: z.literal(1), title: z.string() });

export function toTitle(text: string): string {
  const [firstLine = ''] = text.trim().split('\n', 1);
  // The joiner and the variation selectors stay, for emoji.
  return clipEnd(oneLine(firstLine.replace(/(?!\u200d)\p{Cf}/gu, '')), MAX_TITLE_LENGTH);
}

export function readTitle(folder: string, id: string): string | undefined {
  try {
    return Stored.parse(JSON.parse(readFileSync(join(folder, id + TITLE_SUFFIX), 'utf8'))).title;
  } catch {
    return undefined;
  }
}

export function writeTitle(folder: string, id: string, title: string): Promise<void> {
  return writeAtomically(join(folder, id + TITLE_SUFFIX), `${JSON.stringify({ version: 1, title })}\n`, 0o600);
}

const GREETING = /^(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there| hermes)?(?:[,.!]+\s*|$)/i;
const COURTESY = /^(?:(?:please|(?:can|could|would) you|i(?: would|['’]d) like you to|i (?:need|want) you to),?\s+)+/i;
const FENCED = /^ *```[^]*?(?:^ *```.*|(?![^]))/gm;
const MAX_READ = 20_000;

/** The first line that says something, without its greeting or its "please". Empty if there is none. */
export function tellingTitle(message: string): string {
  for (const line of message.slice(0, MAX_READ).replace(FENCED, '').split('\n')) {
    const title = toTitle(line.trim().replace(/^#+ +/, '').replace(GREETING, '').replace(COURTESY, ''));
    if (/[\p{L}\p{N}]/u.test(title)) return title;
  }
  return '';
}
