// For copies of a home that leave the machine.
import { isScalar, visit } from 'yaml';
import { editableText, encodeEdited } from '../base/editable-text.js';
import { isAddressWithPassword } from '../base/secrets/forms.js';
import { decodeText } from '../base/decode.js';
import { redactTokens, rememberSecret, rememberSecretVariables } from '../base/secrets/redact.js';
import { parseEnvFile } from './env-file.js';
import type { Home } from './home.js';
import { readConfigText, withoutLoneReturns } from './config-file.js';
import { isSecretField } from '../base/secrets/names.js';
import { readYaml } from './yaml.js';

export function learnSecrets(home: Home): void {
  rememberSecretVariables({ ...process.env, ...parseEnvFile(readConfigText(home.env).text) });
  for (const { value } of secretsIn(readConfigText(home.config).text)) rememberSecret(value);
}

/** A file with no secret in it comes back byte for byte. */
export function withoutSecrets(bytes: Buffer, isConfig: boolean): Buffer {
  const { text } = decodeText(bytes);
  if (stripped(text, isConfig) === text) return bytes;
  const file = editableText(bytes);
  return encodeEdited(file, stripped(file.text, isConfig));
}

function stripped(original: string, isConfig: boolean): string {
  let text = original;
  for (const { start, end } of isConfig ? secretsIn(text).reverse() : [])
    text = `${text.slice(0, start)}""${text.slice(end)}`;
  return redactTokens(text);
}

/** Values written out under a name such as api_key, and addresses with a password. A ${NAME} only points at a secret. */
function secretsIn(yamlText: string) {
  const found: { value: string; start: number; end: number }[] = [];
  visit(readYaml(withoutLoneReturns(yamlText)), {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isScalar(value) || !value.range || !value.source || value.source.includes('${')) return;
      const name = String(key.value);
      // A password may be all digits, but a count of tokens is none.
      const isText = typeof value.value === 'string' || (typeof value.value === 'number' && !name.endsWith('tokens'));
      if (!(isText && isSecretField(name)) && !isAddressWithPassword(value.source)) return;
      const [start, end] = value.range;
      found.push({ value: value.source, start, end: start + yamlText.slice(start, end).trimEnd().length });
    },
  });
  return found;
}
