const MARK = '[redacted]';
// Anything shorter would match ordinary words.
const SHORTEST_SECRET = 8;

const TOKEN_SHAPES = [
  /\b(?:sk|rk|xai|gsk|hf|ghp|gho|ghs|ghu|github_pat|glpat|xox[abprs])[-_][\w-]{16,}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /\bAIza[\w-]{35}/g,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\w+/=\s:,]|\\[rn]|-(?!-))*(?:-----END [A-Z ]*PRIVATE KEY-----)?/g,
];
const AFTER_LABEL = [
  /(\bBearer\s+)[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]{1,200}:)[^\s/@]{1,500}(?=@)/g,
  /((?:api[_-]?key|token|secret|password)["']?\s{0,3}[=:]\s{0,3}["']?)[^\s"'&,]{8,}/gi,
];

const knownSecrets = new Set<string>();

/** Makes `redact` hide this exact value too, whatever its shape. */
export function rememberSecret(secret: string): void {
  if (secret.length >= SHORTEST_SECRET) knownSecrets.add(secret);
}

/** Only what is certainly a secret, so that code and JSON around it stay as they are. */
export function redactTokens(text: string): string {
  let result = text;
  for (const secret of knownSecrets) result = result.replaceAll(secret, MARK);
  for (const shape of TOKEN_SHAPES) result = result.replace(shape, MARK);
  return result;
}

export function redact(text: string): string {
  let result = redactTokens(text);
  for (const labelled of AFTER_LABEL) result = result.replace(labelled, `$1${MARK}`);
  return result;
}
