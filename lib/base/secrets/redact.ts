// Takes secrets out of text: the values that this process has met, and whatever has a secret's form.
import { PASSWORD_IN_ADDRESS, PRIVATE_KEY, TOKENS } from './forms.js';
import { isSecretVariable } from './names.js';
import { isStock } from './values.js';

export const REDACTED = '[redacted]';
// Anything shorter would match ordinary words.
const SHORTEST_SECRET = 8;

// In prose and code a bare "key" is too common to count.
const LABEL = 'api[_-]?key|secret_(?:access_)?key|token|secret|passw(?:or)?d';
const AFTER_LABEL = [
  /(\bBearer\s+)[\w.~+/=-]{8,}/gi,
  PASSWORD_IN_ADDRESS,
  new RegExp(String.raw`((?:${LABEL})["']?\s{0,3}[=:]\s{0,3}["']?)[^\s"'&,]{8,}`, 'gi'),
];
const ASSIGNMENT = /\b([A-Z][A-Z\d_]{1,63})(=["']?)(?!\$)[^\s"'&,]{8,}/g;

const knownSecrets = new Set<string>();

/** Makes `redact` hide this exact value too, whatever its shape. */
export function rememberSecret(secret: string): void {
  if (secret.length >= SHORTEST_SECRET && !isStock(secret)) knownSecrets.add(secret);
}

export const rememberedSecrets = (): ReadonlySet<string> => knownSecrets;

/** Remembers the values of the variables, or headers, that have a secret's name. */
export function rememberSecretVariables(variables: Record<string, string | undefined>): void {
  for (const [name, value] of Object.entries(variables)) if (value && isSecretVariable(name)) rememberSecret(value);
}

/** Only what is certainly a secret, so that code and JSON around it stay as they are. */
export function redactTokens(text: string): string {
  let result = text;
  for (const secret of knownSecrets) result = result.replaceAll(secret, REDACTED);
  for (const form of [PRIVATE_KEY, ...TOKENS]) result = result.replace(form, REDACTED);
  return result;
}

/** Also passwords in addresses, and what merely follows a secret's name. */
export function redact(text: string): string {
  let result = redactTokens(text);
  for (const labelled of AFTER_LABEL) result = result.replace(labelled, `$1${REDACTED}`);
  return result.replace(ASSIGNMENT, (whole, name: string, sign: string) =>
    isSecretVariable(name) ? name + sign + REDACTED : whole,
  );
}

export const holdsSecret = (text: string) => redact(text) !== text;
