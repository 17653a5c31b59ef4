import { readFileSync } from 'node:fs';
import { decodeText, type DecodedText } from '../base/decode.js';
import { codeOf, messageOf } from '../base/errors.js';

/** YAML takes a lone carriage return for a line break, but its parser does not. The length stays the same. */
export const withoutLoneReturns = (text: string) => text.replace(/\r(?!\n)/g, '\n');

/** A missing file reads as empty. An unreadable one is an error: its rules must not be skipped in silence. */
export function readConfigText(path: string): DecodedText {
  try {
    const file = decodeText(readFileSync(path));
    return { ...file, text: withoutLoneReturns(file.text) };
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { text: '', encoding: 'utf-8', hasBom: false };
    throw new ConfigError(
      path,
      undefined,
      `cannot be read (${codeOf(error) ?? messageOf(error)}); check the path and its permissions.`,
    );
  }
}

/** A file of the user's that cannot be used as it stands. The message names the file, the line and the fix. */
export class ConfigError extends Error {
  constructor(path: string, line: number | undefined, problem: string) {
    super(`${path}${line === undefined ? '' : `, line ${line}`}: ${problem}`);
  }
}
