// Which text is a secret by its form alone.

// A name in code may begin as a token does: hf_model_name_or_path, sk_buff_head_init.
const NOT_SNAKE_CASE = String.raw`(?!(?:_[a-z]{1,14}\d{0,2}){2,}(?![\w-]))`;
const PREFIXES = 'sk|rk|xai|gsk|hf|gh[oprsu]|github_pat|glpat|xox[abprs]';

export const TOKENS = [
  new RegExp(String.raw`\b(?:${PREFIXES})${NOT_SNAKE_CASE}[-_][\w-]{16,}`, 'g'),
  /\b(?:npm|whsec|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|ntn|sbp|glsa|rubygems)_[A-Za-z\d]{32,}/g,
  /\b(?:vc[aikpr]_|dapi(?=[a-f\d]{32})|(?:glc|ops)_ey)[A-Za-z\d]{20,}/g,
  /\b(?:pypi-AgE|xapp-\d-|nvapi-|pplx-|tvly-|ya29\.|hv[bsr]\.|dckr_pat_|figd_|sntry[su]_|GOCSPX-|AGE-SECRET-KEY-)[\w-]{24,}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /\bAIza[\w-]{35}/g,
  /\bSG\.[\w-]{22}\.[\w-]{43}/g,
  // A JSON Web Token.
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/g,
  /(?<=hooks\.slack\.com\/services\/)[\w/]{24,}/g,
  /(?<=discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\/)[\w-]{24,}/g,
  // A Telegram bot's.
  /(?<=\d{8}:)AA[\w-]{33}\b/g,
];

/** Also as JSON escapes it, and where its end was cut off. */
export const PRIVATE_KEY =
  /-----BEGIN [A-Z\d ]*PRIVATE KEY(?: BLOCK)?-----(?:[\w+/=\s:,]|\\[rn]|-(?!-))*(?:-----END [A-Z\d ]*PRIVATE KEY(?: BLOCK)?-----)?/g;

/** Its group is what comes before the password. Redis takes no user name, and a password may hold an @. */
export const PASSWORD_IN_ADDRESS = /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}(?:@[^\s/@"',]{0,200}){0,3}(?=@)/g;

export function isAddressWithPassword(text: string): boolean {
  return /^[\w+.-]+:\/\/\S/.test(text) && text.search(PASSWORD_IN_ADDRESS) >= 0;
}
