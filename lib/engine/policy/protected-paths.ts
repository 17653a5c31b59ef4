// What policy and the sandbox both keep from being changed.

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

/** Whether a file that instructions import is instructions too, and not data as `package.json` is. */
export const isProse = (path: string) =>
  /\.(md[cx]?|markdown|rst|txt)$/i.test(path) && !/(requirements|constraints|CMakeLists)[^/]*\.txt$/.test(path);

/** Folders of a project whose contents run as code or instruct an agent. */
export const PROTECTED_FOLDERS = ['.git', '.hermes', '.agents', '.claude', '.cursor'];

/** Files that name programs for agents to start, in any folder. */
export const SERVER_FILES = ['.mcp.json'];

/** The exception to `PROTECTED_FOLDERS`, relative to the workspace. */
export const PLANS_FOLDER = '.hermes/plans';

/** What runs whenever the user opens a shell, relative to their home. Keys are often exported there. */
export const SHELL_STARTUP_FILES = [
  '.profile',
  '.bashrc',
  '.bashrc.d',
  '.bashrc.local',
  '.bash_aliases',
  '.bash_profile',
  '.bash_login',
  '.bash_logout',
  '.zshrc',
  '.zshrc.local',
  '.zshenv',
  '.zprofile',
  '.zlogin',
  '.zlogout',
  '.kshrc',
  '.cshrc',
  '.tcshrc',
  '.xprofile',
  '.pam_environment',
  '.config/environment.d',
  '.config/fish',
  '.config/nushell',
  '.config/zsh',
];

/** With what runs whenever they use git. */
export const STARTUP_FILES = [...SHELL_STARTUP_FILES, '.gitconfig', '.config/git'];

/** In the sandbox, a command's own shell takes these for `git`. */
export const SYSTEM_GITS = ['/usr/bin/git', '/bin/git', '/usr/local/bin/git', '/opt/homebrew/bin/git'];
