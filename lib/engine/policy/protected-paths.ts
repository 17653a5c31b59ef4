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
