// For copies of a home that leave the machine.
import { isScalar, parseDocument, visit } from 'yaml';
import { decodeText, encodeText } from '../text/decode.js';
import { redactTokens, rememberSecret } from '../text/redact.js';
import { parseEnvFile } from './env-file.js';
import type { Home } from './home.js';
import { readConfigText, withoutLoneReturns } from './read-text.js';

const SECRET_NAME = /(key|token|secret|password|authorization|cookie)s?$/i;
const NOT_SECRET = /^(max|threshold)_tokens$|^keys$/;
const SECRET_VARIABLE = /KEY|TOKEN|SECRET|PASSW/;

export function learnSecrets(home: Home): void {
  const variables = { ...process.env, ...parseEnvFile(readConfigText(home.env).text) };
  for (const [name, value] of Object.entries(variables)) if (value && SECRET_VARIABLE.test(name)) rememberSecret(value);
  for (const { value } of secretsIn(readConfigText(home.config).text)) rememberSecret(value);
}

/** A file with no secret in it comes back byte for byte. */
export function withoutSecrets(bytes: Buffer, isConfig: boolean): Buffer {
  const file = decodeText(bytes);
  let { text } = file;
  for (const { start, end } of isConfig ? secretsIn(text).reverse() : [])
    text = `${text.slice(0, start)}""${text.slice(end)}`;
  text = redactTokens(text);
  return text === file.text ? bytes : encodeText({ ...file, text });
}

/** Values written out under a name such as api_key. A ${NAME} only points at a secret. */
function secretsIn(yamlText: string) {
  const found: { value: string; start: number; end: number }[] = [];
  visit(parseDocument(withoutLoneReturns(yamlText), { version: '1.1', logLevel: 'silent' }), {
    Pair(_, { key, value }) {
      const name = isScalar(key) ? String(key.value) : '';
      if (!SECRET_NAME.test(name) || NOT_SECRET.test(name) || !isScalar(value) || !value.range) return;
      const [start, end] = value.range;
      const written = yamlText.slice(start, end).trimEnd();
      if (typeof value.value === 'string' && value.value && !value.value.includes('${'))
        found.push({ value: value.value, start, end: start + written.length });
    },
  });
  return found;
}
