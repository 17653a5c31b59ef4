/** An environment variable whose value is taken for a secret. */
export const SECRET_VARIABLE = /KEY|TOKEN|SECRET|PASSW|(^|_)(PAT|PASS)$/;

const SECRET_FIELD = /(key|token|secret|passw(or)?d|authorization|cookie|(^|[_-])(pat|pass)|[_-]auth)s?$/i;
const NOT_SECRET = /^(max|threshold)_tokens$|^keys$/;

/** A setting, a header, or a variable in the settings. */
export function isSecretField(name: string): boolean {
  return SECRET_FIELD.test(name) && !NOT_SECRET.test(name);
}
