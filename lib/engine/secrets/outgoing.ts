// Takes a profile's secrets out of text that leaves the machine: an archive, a transcript, a report.
import { join } from 'node:path';
import { sanitize } from '../../base/sanitize.js';
import { findUnmistakable } from '../../base/secrets/by-form.js';
import { findSecrets } from '../../base/secrets/find.js';
import { replaced } from '../../base/secrets/found.js';
import { withoutScheme } from '../../base/secrets/in-settings.js';
import { redact, REDACTED } from '../../base/secrets/redact.js';
import { looksRandom } from '../../base/secrets/values.js';
import type { Config } from '../../config/config.js';
import { parseEnvFile } from '../../config/env-file.js';
import { readValues } from '../../config/strip-secrets.js';
import { Credentials, textOf } from './credentials.js';

const HOLDS_A_NAME = /^(name|provider|model|default)$/;

export class OutgoingText {
  private readonly credentials = new Credentials();
  /** What things are called in the profile. A password that is one of these cannot be hidden without breaking it. */
  private readonly names: string;

  constructor({ home, shellEnv, fileEnv }: Pick<Config, 'home' | 'shellEnv' | 'fileEnv'>, fileNames: string[] = []) {
    const { credentials } = this;
    for (const variables of [shellEnv, fileEnv, parseEnvFile(textOf(home.env))]) credentials.learnVariables(variables);
    for (const path of [join(home.root, 'auth.json'), join(home.own, 'mcp-tokens.json'), home.maskKey])
      credentials.learnFile(path);
    const names = new Set(fileNames);
    for (const { names: keys, text, secrets } of readValues(textOf(home.config)).values.values()) {
      for (const { start, end } of secrets) credentials.learnValue(withoutScheme(text.slice(start, end)));
      for (const key of keys) names.add(key);
      const key = keys.at(-1) ?? '';
      if (HOLDS_A_NAME.test(key) || (key === 'command' && !/\s/.test(text))) names.add(text);
    }
    this.names = [...names].join('\n');
  }

  /** For what the user wrote. Only the profile's own secrets go, and what nothing but a key looks like. */
  written(text: string): string {
    const known = this.credentials.known.find(text).filter(({ start, end }) => {
      const value = text.slice(start, end);
      return looksRandom(value) || !this.names.includes(value);
    });
    return replaced(text, [...known, ...findUnmistakable(text)], REDACTED);
  }

  /** For conversations and logs, where whatever may be a secret goes. */
  recorded(text: string): string {
    // A colour's code may stand in the middle of one.
    const plain = sanitize(text);
    const hidden = redact(replaced(plain, findSecrets(plain, this.credentials.known), REDACTED));
    return hidden === plain ? this.written(text) : hidden;
  }
}
