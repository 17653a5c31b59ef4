// Which names stand for a secret. There is one vocabulary; how much of it counts depends on what a mistake would cost.

/** These mean a secret wherever they stand in a name, even run together as in PGPASSWORD. */
export const SECRET_WORD = 'key|token|secret|pass_?w(?:or)?d|passw|pass_?phrase|credential';
/** These have other meanings too, as in AUTH_DOMAIN or PASS_THROUGH. */
const DOUBTFUL_WORD = '[a-z]*pass|pat|pw|(?<=_)pwd|creds|[a-z]*auth|authori[sz]ation|bearer|cookie|dsn|jwt|webhook';

const HARMLESS_WORDS = [
  'key(?:board|map|word|binding|timeout|cloak)s?|(?:mon|tur|don|val)key|record_key|git_config_key',
  'tokeni[sz](?:ers?|e|ation)|tokens?_(?:limit|budget|count)',
  '(?:max|min|num|threshold|budget|input|output|prompt|completion|total)(?:_[a-z]+)?_tokens',
  'secretary|(?:by|com|sur|ask)pass|authors?|x?authority|unauthorized',
];
const HARMLESS = new RegExp(`(?<![a-z])(?:${HARMLESS_WORDS.join('|')})(?![a-z])`, 'g');

const ANYWHERE = new RegExp(SECRET_WORD);
const AT_END = new RegExp(`(?:(?:${SECRET_WORD})s?|(?<![a-z])(?:${DOUBTFUL_WORD})s?|webhook_url)_?\\d*$`);
const AS_A_WORD = new RegExp(`(?<![a-z])(?:${DOUBTFUL_WORD})s?(?![a-z])|auth|^pwd_`);
/** It says where a secret is. */
const POINTER = /_(?:file|path|dir|env|cmd|command)$|token_(?:url|uri|endpoint)$/;

/** In lower case and joined by underscores, less the words that only look like ours. */
function wordsOf(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(HARMLESS, 'x');
}

const isInCapitals = (name: string) => !/[a-z]/.test(name);

/** It may hold a secret or lead to one, as SSH_AUTH_SOCK does. For withholding a variable, or asking first. */
export function mayGiveSecret(name: string): boolean {
  const words = wordsOf(name);
  return ANYWHERE.test(words) || AS_A_WORD.test(words);
}

/** The value of a variable or header of this name is a secret. */
export function isSecretVariable(name: string): boolean {
  const words = wordsOf(name);
  return (ANYWHERE.test(words) || AT_END.test(words)) && !POINTER.test(words);
}

/** Likewise for a setting. Users name some themselves, such as the personality `secret_agent`, so the end decides. */
export function isSecretField(name: string): boolean {
  if (isInCapitals(name)) return isSecretVariable(name);
  // `auth: oauth` chooses a way to log in.
  return name !== 'auth' && AT_END.test(wordsOf(name));
}

const ABOUT_A_SETTING = new RegExp(
  `(?:^|_)(?:${[
    'name|user|username|email|address|from|host|hostname|domain|origins?|port|region|zone|tz|bucket|database|db|schema',
    'env|environment|mode|level|driver|provider|model|module|image|tag|branch|version|locale|lang|format|type|scopes?',
    'prefix|header|algorithm|ttl|timeout|expiry|expires_in|length|size|sha|sha\\d+|hash|checksum|digest|commit|rev',
    'file|path|dir|root|cmd|command|options|opts|flags',
  ].join('|')})$`,
);

/** Its value is an ordinary setting, even in a file of credentials: AWS_REGION, TOKEN_HEADER. */
export function namesASetting(name: string): boolean {
  return ABOUT_A_SETTING.test(wordsOf(name));
}

/** For code and prose, where a bare "key" is mostly that of a map, and a page's token opens nothing. */
export function namesACredential(name: string): boolean {
  const words = wordsOf(name);
  if (/(?:^|_)(?:public|publishable|page|next|cancel\w*|continuation|sync)_/.test(words)) return false;
  if (/keys?_?\d*$/.test(words))
    return /(?:api|secret|private|access|account|auth|signing|encryption|master|license)_?key/.test(words);
  return AT_END.test(words);
}

/** For a search pattern or a typed line, where a bare "auth" or "pass" is an ordinary word. */
export function speaksOfSecret(text: string): boolean {
  return (text.match(/[\w-]+/g) ?? []).some(
    (word) => ANYWHERE.test(wordsOf(word)) || ((isInCapitals(word) || word.startsWith('--')) && isSecretVariable(word)),
  );
}
