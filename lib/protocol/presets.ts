/** Kinds of command that no glob can describe. A rule names one as `preset(NAME)`. */
export const PRESETS = {
  'gh-read': 'gh, where it only reads from GitHub',
  'git-fetch': "git fetch and git ls-remote, from the repository's own remotes",
  'project-checks': "the project's test, lint, format, type-check and build commands",
  'workspace-files': 'cp, mkdir, mv, rmdir and sed -i, on ordinary files of the workspace',
  'workspace-cp': 'cp, on ordinary files of the workspace',
  'workspace-mkdir': 'mkdir, in the workspace',
  'workspace-mv': 'mv, on ordinary files of the workspace',
  'workspace-rmdir': 'rmdir, in the workspace',
  'workspace-sed': 'sed -i, on ordinary files of the workspace',
};

export type Preset = keyof typeof PRESETS;

export const isPreset = (name: string): name is Preset => Object.hasOwn(PRESETS, name);
