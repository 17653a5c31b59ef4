// Which files hold credentials.

/** Files and folders that hold credentials, relative to the user's home. */
export const HOME_CREDENTIALS = [
  '.ssh',
  '.aws',
  '.azure',
  '.gnupg',
  '.kube',
  '.docker',
  '.password-store',
  '.hermes',
  '.netrc',
  '.npmrc',
  '.pypirc',
  '.pgpass',
  '.my.cnf',
  '.git-credentials',
  '.vault-token',
  '.bash_history',
  '.zsh_history',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.gem/credentials',
  '.terraform.d/credentials.tfrc.json',
  '.claude/.credentials.json',
  '.codex/auth.json',
  '.config/gcloud',
  '.config/gh',
  '.config/git/credentials',
  '.local/share/keyrings',
  'Library/Keychains',
];

export const SYSTEM_CREDENTIALS = [
  '/etc/shadow',
  '/etc/gshadow',
  '/etc/master.passwd',
  '/etc/ssl/private',
  '/run/secrets',
  '/run/credentials',
];

const CREDENTIAL_NAME =
  /^(\.env(\..*)?|\.envrc|\.netrc|\.pgpass|\.git-credentials|auth\.json|mcp-tokens\.json.*|id_(rsa|dsa|ecdsa|ed25519)(_sk)?)$/i;
const TEMPLATE_NAME = /\.(example|sample|template|dist|defaults)$/i;

/** Whether a file of this name holds credentials, wherever it is. `.env.example` and its like do not. */
export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && !TEMPLATE_NAME.test(name);
}

const ASSIGNS_VARIABLES = /^(\.env([.-].*)?|.*\.env|\.envrc|\.dev\.vars|\.flaskenv)$/i;
const HOLDS_SOME =
  /^(\.npmrc|\.yarnrc\.yml|\.pypirc|\.(bash|zsh)rc|\.(bash_|z)?profile|\.zshenv|\.?(secrets?|credentials)(\.[\w-]+)?\.(json|ya?ml|toml|ini|properties)|\.?(credentials|secrets)|service[_-]?account.*\.json|.*\.(key|pem|p8|tfvars))$/i;

/** Whether a file of this name is `NAME=value` lines, of which any may be a secret. */
export function isVariablesName(name: string): boolean {
  return ASSIGNS_VARIABLES.test(name) && !TEMPLATE_NAME.test(name);
}

/** Also the files that are read unasked, since work needs them, but that often have a secret among their settings. */
export function mayHoldSecrets(name: string): boolean {
  return isCredentialName(name) || isVariablesName(name) || (HOLDS_SOME.test(name) && !/example|sample/i.test(name));
}
