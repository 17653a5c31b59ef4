import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateFolder } from '../../../base/folders.js';
import type { SessionEvent } from '../../../protocol/events.js';
import { clipEnd, tail } from '../../../base/clip.js';
import { redact } from '../../../base/secrets/redact.js';
import { oneLine } from '../../../base/sanitize.js';
import { localTime } from '../../../base/time.js';

const MAX_BYTES = 1024 * 1024;
const KEPT_LENGTH = MAX_BYTES / 8;
const MAX_ENTRY = 4000;

export function readLog(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8').trimEnd() : '';
}

/** An outline for people to read; the run's session has everything. */
export function appendLog(path: string, text: string): void {
  makePrivateFolder(dirname(path));
  appendFileSync(path, `${localTime(Date.now())}  ${clipEnd(redact(text), MAX_ENTRY)}\n`, { mode: 0o600 });
  if (statSync(path).size > MAX_BYTES) writeFileSync(path, `…${tail(readLog(path), KEPT_LENGTH)}\n`);
}

export function logEntryFor({ type, payload }: SessionEvent): string | undefined {
  if (type === 'tool.complete') return `${payload.name} ${payload.state}: ${oneLine(payload.summary)}`;
  if (type === 'approval.request') return `waits for approval: ${oneLine(payload.command)}`;
  if (type === 'clarify.request') return `waits for an answer: ${oneLine(payload.title)}`;
  return type === 'notice' ? `${payload.level}: ${payload.text}` : undefined;
}
