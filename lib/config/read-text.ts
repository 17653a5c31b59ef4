import { readFileSync } from 'node:fs';
import { decodeText, type DecodedText } from '../text/decode.js';
import { codeOf, messageOf } from '../text/errors.js';
import { ConfigError } from './config-error.js';

/** A missing file reads as empty. An unreadable one is an error: its rules must not be skipped in silence. */
export function readConfigText(path: string): DecodedText {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { text: '', encoding: 'utf-8', hasBom: false };
    throw new ConfigError(
      path,
      undefined,
      `cannot be read (${codeOf(error) ?? messageOf(error)}); check the path and its permissions.`,
    );
  }
}
