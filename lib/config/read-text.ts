import { readFileSync } from 'node:fs';
import { decodeText, type DecodedText } from '../base/decode.js';
import { codeOf, messageOf } from '../base/errors.js';
import { ConfigError } from './config-error.js';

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
