// Finds what the sandbox must guard in the workspace. A mount needs an exact path, so this runs before each command.
import { type Dirent, existsSync, lstatSync, readlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { isWithin } from '../../../base/paths.js';
import { isCredentialName } from '../../../base/secrets/files.js';
import { INSTRUCTION_FILES, PROTECTED_FOLDERS, SERVER_FILES } from '../../policy/protected-paths.js';
import type { ReadRules } from '../../policy/reading.js';
import { instructionsOf } from '../instruction-files.js';
import { childOf, Folders } from './folders.js';
import { credentialPaths, parentsOf, type Places, sealedPaths, startupPaths } from './places.js';

const FOLDERS_AT_A_TIME = 500;

export const PROTECTED_NAMES = [...PROTECTED_FOLDERS, ...INSTRUCTION_FILES, ...SERVER_FILES];
const LOWER_CASE_NAMES = new Set(PROTECTED_NAMES.map((name) => name.toLowerCase()));

export const NO_RULES = { guard: () => undefined, keeps: () => false };

export interface ProtectedEntry {
  path: string;
  /** Stays the same when its folder is renamed or an editor saves it, but not when a link is pointed elsewhere. */
  identity: string;
  linkTarget?: string;
}

/** The same object for as long as the folder's entries stay the same. */
export interface Listing {
  folder: string;
}

export interface Survey {
  /** The workspace's own comes first. */
  listings: Listing[];
  entries: ProtectedEntry[];
  /** What instructions import. Those that exist are entries too. */
  imported: string[];
  /** Files of credentials, what a rule guards, and folders that could not be searched. */
  secrets: string[];
  /** And named pipes. */
  /** What a rule keeps from being changed. */
  kept: string[];
  sockets: string[];
  /** Folders that git takes for repositories by what they hold, though they are not named `.git`. */
  bareRepositories: string[];
}

type Summary = Listing &
  Record<'folders' | 'entries' | 'secrets' | 'kept' | 'sockets', string[]> & { isRepository: boolean };

export class Surveyor {
  private readonly folders = new Folders((folder, entries) => this.summarize(folder, entries));
  private readonly byPath: Set<string>;

  constructor(
    private readonly places: Places,
    private readonly rules: Pick<ReadRules, 'guard' | 'keeps'>,
  ) {
    this.byPath = new Set([...sealedPaths(places), ...credentialPaths(places), ...startupPaths(places)]);
  }

  async survey(signal?: AbortSignal): Promise<Survey> {
    const survey: Survey = {
      listings: [],
      entries: [],
      imported: [],
      secrets: [],
      kept: [],
      sockets: [],
      bareRepositories: [],
    };
    const queue = [this.places.workspace];
    for (const [index, folder] of queue.entries()) {
      if (index % FOLDERS_AT_A_TIME === FOLDERS_AT_A_TIME - 1) await breathe(undefined, { signal });
      const summary = this.folders.look(folder);
      const { folders, entries, secrets, kept, sockets, isRepository } = summary;
      survey.listings.push(summary);
      if (isRepository) survey.bareRepositories.push(folder);
      for (const path of folders) queue.push(path);
      for (const path of entries) survey.entries.push(...identify(path));
      for (const path of secrets) survey.secrets.push(path);
      for (const path of kept) survey.kept.push(path);
      for (const path of sockets) survey.sockets.push(path);
    }
    this.folders.keepOnly(queue);
    survey.imported = this.importedBy(survey.entries);
    survey.entries.push(...survey.imported.filter(existsSync).flatMap(identify));
    return survey;
  }

  /** The instructions that no name tells. */
  private importedBy(entries: ProtectedEntry[]): string[] {
    const { workspace, userHome } = this.places;
    const known = new Set(entries.map(({ path }) => path));
    const holders = [...known].flatMap((path) => (/claude[^/]*$/i.test(path) ? dirname(path) : []));
    return instructionsOf([...holders, ...parentsOf(workspace), userHome]).filter(
      (path) => isWithin(workspace, path) && !known.has(path),
    );
  }

  private summarize(folder: string, listing: Dirent[] | undefined): Summary {
    const has = (wanted: string) => listing?.some(({ name }) => name === wanted) === true;
    const isRepository = has('HEAD') && (has('commondir') || (has('objects') && has('refs')));
    const summary: Summary = {
      folder,
      folders: [],
      entries: [],
      sockets: [],
      kept: [],
      secrets: listing ? [] : [folder],
      isRepository,
    };
    const isKept = folder !== this.places.workspace && this.rules.keeps(folder);
    for (const entry of listing ?? []) {
      const path = childOf(folder, entry.name);
      const name = entry.name.toLowerCase();
      if (LOWER_CASE_NAMES.has(name) || this.byPath.has(path)) summary.entries.push(path);
      if (this.rules.guard(path) || (!entry.isDirectory() && isCredentialName(name))) summary.secrets.push(path);
      else if (!isKept && this.rules.keeps(path)) summary.kept.push(path);
      if (entry.isSocket() || entry.isFIFO()) summary.sockets.push(path);
      if (entry.isDirectory() && name !== 'node_modules' && name !== '.git' && !this.byPath.has(path))
        summary.folders.push(path);
    }
    return summary;
  }
}

export function identify(path: string): ProtectedEntry[] {
  try {
    const { dev, ino } = lstatSync(dirname(path), { bigint: true });
    const linkTarget = lstatSync(path).isSymbolicLink() ? readlinkSync(path) : undefined;
    return [{ path, linkTarget, identity: [dev, ino, basename(path), linkTarget].join('/') }];
  } catch {
    // It went while we were looking.
    return [];
  }
}
