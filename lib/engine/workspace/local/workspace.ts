import { homedir } from 'node:os';
import type { Config } from '../../../config/config.js';
import { environmentForCommands } from '../../../config/providers/credentials.js';
import { gitAt } from '../../process/git.js';
import { runRipgrep } from '../ripgrep.js';
import type { Workspace } from '../workspace.js';
import { openLocalCommand } from './command.js';
import { localFiles } from './files.js';
import { realFiles } from './real-files.js';

/** A folder of this machine, with the sandbox for the commands that policy puts there. */
export function localWorkspace(folder: string, config: Config, warn: (text: string) => void): Workspace {
  const usersEnvironment = async () => (await import('../start-up.js')).usersEnvironment(config, warn);
  return {
    folder,
    home: config.shellEnv.HOME || homedir(),
    platform: process.platform,
    files: localFiles,
    open: async () => {},
    look: async (think) => think(realFiles),
    usersEnvironment,
    environment: async (wanted) => environmentForCommands(config, wanted, await usersEnvironment()),
    openCommand: (spec, signal) => openLocalCommand(spec, folder, signal),
    search: runRipgrep,
    git: gitAt,
    close: async () => {},
  };
}
