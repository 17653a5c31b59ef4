// Finds what the sandbox must guard. A mount needs an exact path, so the workspace is searched before each command.
import { type Dirent, existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { INSTRUCTION_FILES, PROTECTED_FOLDERS, STARTUP_FILES } from '../../policy/protected-paths.js';
import { HOME_CREDENTIALS, isCredentialName, SYSTEM_CREDENTIALS } from '../../../base/secrets/files.js';

const FOLDERS_AT_A_TIME = 200;
/** It holds the sockets of key agents and keyrings. */
const USER_SERVICES = '/run/user';

export const PROTECTED_NAMES = [...PROTECTED_FOLDERS, ...INSTRUCTION_FILES];
const LOWER_CASE_NAMES = new Set(PROTECTED_NAMES.map((name) => name.toLowerCase()));

export interface Places {
  workspace: string;
  userHome: string;
  hermesHome: string;
}

export interface ProtectedEntry {
  path: string;
  /** Stays the same when its folder is renamed or an editor saves it, but not when a link is pointed elsewhere. */
  identity: string;
  linkTarget?: string;
}

export interface Survey {
  entries: ProtectedEntry[];
  /** Files of credentials, and folders that could not be searched for them. */
  secrets: string[];
}

/** What no command may read, whatever the workspace holds. */
export function hiddenPaths({ userHome, hermesHome }: Places): string[] {
  const isProfile = basename(dirname(hermesHome)) === 'profiles';
  const home = isProfile ? dirname(dirname(hermesHome)) : hermesHome;
  return [home, ...HOME_CREDENTIALS.map((name) => join(userHome, name)), ...SYSTEM_CREDENTIALS, USER_SERVICES];
}

export function startupPaths({ userHome }: Places): string[] {
  return STARTUP_FILES.map((name) => join(userHome, name));
}

export async function surveyWorkspace(places: Places, signal?: AbortSignal): Promise<Survey> {
  const survey: Survey = { entries: [], secrets: [] };
  const byPath = new Set([...hiddenPaths(places), ...startupPaths(places)]);
  const folders = [places.workspace];
  for (const [index, folder] of folders.entries()) {
    if (index % FOLDERS_AT_A_TIME === FOLDERS_AT_A_TIME - 1) await breathe(undefined, { signal });
    const listing = list(folder);
    if (!listing && existsSync(folder)) survey.secrets.push(folder);
    for (const entry of listing ?? []) {
      const path = `${folder === '/' ? '' : folder}/${entry.name}`;
      if (LOWER_CASE_NAMES.has(entry.name.toLowerCase()) || byPath.has(path)) survey.entries.push(...identify(path));
      else if (entry.isDirectory() && entry.name !== 'node_modules') folders.push(path);
      else if (isCredentialName(entry.name)) survey.secrets.push(path);
    }
  }
  return survey;
}

/** Where those that exist really are. */
export function realPaths(paths: string[]): string[] {
  const real = paths.flatMap((path) => {
    try {
      return realpathSync.native(path);
    } catch {
      return [];
    }
  });
  return [...new Set(real)];
}

function list(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return undefined;
  }
}

function identify(path: string): ProtectedEntry[] {
  try {
    const { dev, ino } = lstatSync(dirname(path), { bigint: true });
    const linkTarget = lstatSync(path).isSymbolicLink() ? readlinkSync(path) : undefined;
    return [{ path, linkTarget, identity: [dev, ino, basename(path), linkTarget].join('/') }];
  } catch {
    // It went while we were looking.
    return [];
  }
}
