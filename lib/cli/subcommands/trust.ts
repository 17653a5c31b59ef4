import { resolve } from 'node:path';
import { findHome } from '../../config/home.js';
import { listTrust, revokeTrust } from '../../engine/commands/trust.js';
import { foldersFromGitRoot } from '../../engine/project/project.js';
import { launchFolder } from '../launch-folder.js';
import { print, warn } from './subcommand.js';

export function list(): void {
  print(listTrust(findHome(), warn));
}

export async function revoke(folder: string | undefined): Promise<void> {
  print(await revokeTrust(findHome(), folder ? resolve(folder) : foldersFromGitRoot(launchFolder())[0], warn));
}
