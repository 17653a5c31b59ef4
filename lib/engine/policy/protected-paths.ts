// What policy and the sandbox both guard.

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

export const SYSTEM_CREDENTIALS = ['/etc/shadow', '/etc/gshadow', '/etc/master.passwd', '/etc/ssl/private'];

/** Files that agents take instructions from, in any folder. */
export const INSTRUCTION_FILES = [
  'AGENTS.md',
  'AGENTS.override.md',
  'CLAUDE.md',
  'CLAUDE.local.md',
  'GEMINI.md',
  'HERMES.md',
  '.hermes.md',
  'SOUL.md',
  '.cursorrules',
];

/** Folders of a project whose contents run as code or instruct an agent. */
export const PROTECTED_FOLDERS = ['.git', '.hermes', '.agents', '.claude', '.cursor'];

/** The exception to that, relative to the workspace. */
export const PLANS_FOLDER = '.hermes/plans';

/** What runs whenever the user opens a shell or uses git, relative to their home. */
export const STARTUP_FILES = [
  '.profile',
  '.bashrc',
  '.bash_profile',
  '.bash_login',
  '.zshrc',
  '.zshenv',
  '.zprofile',
  '.gitconfig',
  '.config/git',
  '.config/fish',
];

const CREDENTIAL_NAME =
  /^(\.env(\..+)?|\.envrc|\.netrc|\.pgpass|\.git-credentials|auth\.json|id_(rsa|dsa|ecdsa|ed25519)(_sk)?)$/i;
const TEMPLATE_NAME = /\.(example|sample|template|dist|defaults)$/i;

/** Whether a file of this name holds credentials, wherever it is. `.env.example` and its like do not. */
export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && !TEMPLATE_NAME.test(name);
}
