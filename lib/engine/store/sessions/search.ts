import { head, tail } from '../../../base/clip.js';
import { escapeRegExp } from '../../../base/escape.js';
import { oneLine } from '../../../base/sanitize.js';
import { timeLimit } from '../../../base/waiting.js';
import type { Result } from '../../../protocol/methods.js';
import { isRun } from './find.js';
import { listSessions, type PastMessage, scanSession, type StoredSession } from './scan.js';
import { sessionFile } from './session-log.js';

const TIME_LIMIT_MS = 10_000;
const MAX_MATCHES = 100;
const BEFORE_MATCH = 20;
const FROM_MATCH = 160;

/** The conversations in which each word was said, by the user or the model. Newest first, and `others` after ours. */
export async function searchSessions(
  folder: string,
  query: string,
  given: AbortSignal,
  others: StoredSession[] = [],
): Promise<Result<'session.search'>> {
  const words = query
    .trim()
    .split(/\s+/)
    .map((word) => new RegExp(escapeRegExp(word), 'iu'));
  const signal = AbortSignal.any([given, timeLimit(TIME_LIMIT_MS)]);
  const matches: Result<'session.search'>['matches'] = [];
  let truncated = false;
  const pick = ({ role, text }: PastMessage) => {
    const found = role === 'tool' ? [] : words.filter((word) => word.test(text));
    return found[0] && { found, excerpt: excerptOf(text, text.search(found[0])) };
  };
  const interest = { pattern: words.toSorted((a, b) => b.source.length - a.source.length)[0], withResults: false };
  for (const { id, scan } of [...(await listSessions(folder, signal).catch(() => [])), ...others]) {
    if (signal.aborted || matches.length === MAX_MATCHES) return { matches, truncated: true };
    const scanning = scan?.(pick, signal, interest) ?? scanSession(sessionFile(folder, id), pick, signal);
    const { header, picked = [] } =
      (await scanning.catch(() => {
        truncated ||= scan !== undefined;
      })) ?? {};
    if (isRun(header) || new Set(picked.flatMap(({ found }) => found)).size < words.length) continue;
    const { excerpt } = picked.reduce((best, one) => (one.found.length > best.found.length ? one : best));
    matches.push({ session_id: id, excerpt });
  }
  return { matches, truncated: truncated || signal.aborted };
}

function excerptOf(text: string, at: number): string {
  const shown = oneLine(tail(text.slice(0, at), BEFORE_MATCH) + head(text.slice(at), FROM_MATCH));
  return at > BEFORE_MATCH ? `…${shown}` : shown;
}
