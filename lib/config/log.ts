import { appendFileSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { inspect } from 'node:util';
import { makePrivateFolder } from '../base/folders.js';
import { clipMiddle } from '../base/clip.js';
import { redact } from '../base/secrets/redact.js';
import { sanitize } from '../base/sanitize.js';

const MAX_FILE_BYTES = 5 * 1024 * 1024;
const MAX_ENTRY_CHARACTERS = 8000;

export type Log = (message: string, detail?: unknown) => void;

export function openLog(path: string): Log {
  return (message, detail) => void writeLog(path, message, detail);
}

/** Redacted. It never throws, since a full disk must not turn one failure into two; false says that it failed. */
export function writeLog(path: string, message: string, detail?: unknown): boolean {
  const text = detail === undefined ? message : `${message}: ${inspect(detail, { depth: 3 })}`;
  const entry = clipMiddle(redact(sanitize(text)), MAX_ENTRY_CHARACTERS).replaceAll('\n', '\n  ');
  try {
    appendRotating(path, `${new Date().toISOString()} [${process.pid}] ${entry}`);
    return true;
  } catch {
    return false;
  }
}

/** A full file becomes `path.1`, in place of the one before. */
export function appendRotating(path: string, line: string): void {
  makePrivateFolder(dirname(path));
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE_BYTES) renameSync(path, `${path}.1`);
  appendFileSync(path, `${line}\n`, { mode: 0o600 });
}
