// Reads and rewrites the files that the user writes by hand: config.yaml and .env.
import { lstatSync, readFileSync } from 'node:fs';
import { changeBetween } from '../base/splice.js';
import { rewriteFile } from '../base/locked-file.js';
import { decodeFile } from '../base/decode.js';
import { editableText, encodeEdited } from '../base/editable-text.js';
import { codeOf, messageOf } from '../base/errors.js';
import { ConfigError } from './config-error.js';

/** YAML takes a lone carriage return for a line break, but its parser does not. The length stays the same. */
export const withoutLoneReturns = (text: string) => text.replace(/\r(?!\n)/g, '\n');

export function readConfigText(path: string): { text: string; warning?: string } {
  const file = decodeFile(readBytes(path), path);
  return { ...file, text: withoutLoneReturns(file.text) };
}

/** Only the bytes of what `edit` changes are changed. Without `mode`, an old file keeps its own and a new one is private. */
export async function editConfigFile(path: string, edit: (text: string) => string, mode?: number): Promise<void> {
  // For its clear error.
  readBytes(path);
  await rewriteFile(path, (bytes = Buffer.alloc(0)) => {
    const file = editableText(bytes);
    const before = withoutLoneReturns(file.text);
    const { start, end, text } = changeBetween(before, edit(before));
    const inserted = file.text.includes('\r') && !file.text.includes('\n') ? text.replaceAll('\n', '\r') : text;
    const edited = file.text.slice(0, start) + inserted + file.text.slice(end);
    return { bytes: encodeEdited(file, edited), mode: before ? mode : 0o600 };
  });
}

/** A missing file reads as empty. An unreadable one is an error: its rules must not be skipped in silence. */
function readBytes(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const isMissing = codeOf(error) === 'ENOENT';
    // Another process may have made the file since.
    if (isMissing && !lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return Buffer.alloc(0);
    const cause = isMissing ? 'it is a link that leads nowhere' : (codeOf(error) ?? messageOf(error));
    throw new ConfigError(path, undefined, `cannot be read (${cause}); check the path and its permissions.`);
  }
}
