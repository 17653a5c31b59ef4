import { basename, dirname, join } from 'node:path';
import { isWithin, shortPath, withTilde } from '../../base/paths.js';
import { namesOf } from './glob.js';
import {
  INSTRUCTION_FILES,
  PLANS_FOLDER,
  PROTECTED_FOLDERS,
  SERVER_FILES,
  SHELL_STARTUP_FILES,
  STARTUP_FILES,
} from './protected-paths.js';
import { HOME_CREDENTIALS, SYSTEM_CREDENTIALS, isCredentialName } from '../../base/secrets/files.js';
import type { FileKind, Situation } from './situation.js';

const MAX_LINKS = 40;
const MAX_ENTRIES = 20_000;

// Names are compared without case, as macOS does.
const lower = (names: string[]) => names.map((name) => name.toLowerCase());
const isWithinAny = (folders: string[], path: string) => folders.some((folder) => isWithin(folder, path.toLowerCase()));
const INSTRUCTION_NAMES = lower(INSTRUCTION_FILES);

/** Where paths lead and what lies there. It lives for one decision, so it may remember what it saw. */
export class Places {
  readonly workspace: string;
  readonly userHome: string;
  private readonly kinds = new Map<string, FileKind | undefined>();
  private entriesLeft = MAX_ENTRIES;
  private stores: string[] | undefined;

  constructor(private readonly situation: Situation) {
    this.workspace = this.resolve(situation.workspace);
    this.userHome = this.resolve(situation.userHome);
  }

  kind(path: string): FileKind | undefined {
    if (!this.kinds.has(path)) this.kinds.set(path, this.situation.files.kind(path));
    return this.kinds.get(path);
  }

  /** Undefined once this decision has listed too much. */
  list(folder: string) {
    const entries = this.situation.files.list(folder, this.entriesLeft);
    this.entriesLeft -= entries?.length ?? this.entriesLeft;
    return entries;
  }

  /** Follows links as the kernel does: before `..`, and also when they lead to nothing yet. */
  resolve(path: string): string {
    const pending = namesOf(path).reverse();
    let reached = '/';
    let links = 0;
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (name === '.') continue;
      const next = name === '..' ? dirname(reached) : `${reached === '/' ? '' : reached}/${name}`;
      // These links lead somewhere else for each process that follows them.
      if (/^\/(proc\/[^/]+|dev\/(fd|std(in|out|err)))$/.test(next)) return [next, ...pending.reverse()].join('/');
      const target = this.kind(next) === 'link' && links++ < MAX_LINKS && this.situation.files.readLink(next);
      if (target) pending.push(...namesOf(target).reverse());
      if (!target) reached = next;
      else if (target.startsWith('/')) reached = '/';
    }
    return reached;
  }

  inWorkspace(path: string): boolean {
    return isWithin(this.workspace, path);
  }

  /** In the workspace, or in a folder that the user has added to it. */
  inReach(path: string): boolean {
    return this.inWorkspace(path) || (this.situation.addedFolders ?? []).some((folder) => isWithin(folder, path));
  }

  inTempFolder(path: string): boolean {
    const { tempFolder } = this.situation;
    return tempFolder !== undefined && isWithin(tempFolder, path);
  }

  isPlan(path: string): boolean {
    return isWithin(join(this.workspace, PLANS_FOLDER), dirname(path)) && /\.md$/i.test(path) && !isInstruction(path);
  }

  isCredential(path: string): boolean {
    if (isCredentialName(basename(path)) || /^\/proc\/.*\/(environ|mem)$/.test(path)) return true;
    const stores = this.credentialStores();
    // A project that the user keeps inside such a folder is still theirs to read.
    const above = (store: string) => this.inWorkspace(path) && isWithin(store, dirname(this.workspace).toLowerCase());
    return stores.some((store) => isWithin(store, path.toLowerCase()) && !above(store)) && !this.isPlan(path);
  }

  isShellStartup(path: string): boolean {
    return SHELL_STARTUP_FILES.some((name) => isWithin(this.resolve(`${this.userHome}/${name}`), path));
  }

  /** Whether one of the user's stores of credentials lies below this folder. */
  holdsCredentials(folder: string): boolean {
    return this.credentialStores().some((store) => isWithin(folder.toLowerCase(), store));
  }

  /** What makes a write to this path special, as a noun phrase. */
  protection(path: string): string | undefined {
    if (this.isPlan(path)) return undefined;
    if (isWithinAny(lower([this.resolve(this.situation.hermesHome)]), path))
      return "this agent's own settings and data";
    if (this.isCredential(path)) return 'a place for credentials';
    if (isInstruction(path)) return 'a file that instructs agents';
    if (isWithinAny(lower(this.inHomes(STARTUP_FILES)), path)) return 'a start-up file';
    const names = lower(namesOf(this.inWorkspace(path) ? path.slice(this.workspace.length) : path));
    const folder = names.find((name) => PROTECTED_FOLDERS.includes(name));
    if (folder) return folder === '.git' ? "git's own data, whose hooks run as code" : 'settings that steer agents';
    if (SERVER_FILES.includes(basename(path).toLowerCase())) return 'a file that names programs for agents to start';
    if (this.situation.hookScripts?.some((script) => this.resolve(script) === path)) return 'a script that a hook runs';
    if (this.isGitCode(path)) return 'a hook or settings file that your own git uses';
    const instructions = lower([...this.linkedInstructions(), ...(this.situation.imported ?? [])]);
    return instructions.includes(path.toLowerCase()) ? 'a file that instructs agents' : undefined;
  }

  /** A path as people write it. */
  show(path: string): string {
    return this.inWorkspace(path) ? shortPath(path, this.workspace) : withTilde(path, this.userHome);
  }

  private isGitCode(path: string): boolean {
    const code = (this.situation.gitCode ?? []).filter((each) => !isWithin(each, this.workspace));
    return isWithinAny(lower(code), path);
  }

  private linkedInstructions(): string[] {
    return INSTRUCTION_FILES.map((name) => this.resolve(`${this.workspace}/${name}`));
  }

  private inHomes(names: string[]): string[] {
    const homes = [this.userHome, ...(this.situation.otherHomes ?? [])];
    return homes.flatMap((home) => names.map((name) => `${home === '/' ? '' : home}/${name}`));
  }

  private credentialStores(): string[] {
    return (this.stores ??= lower([
      ...this.inHomes(HOME_CREDENTIALS).flatMap((path) =>
        this.kind(path) === 'link' ? [path, this.resolve(path)] : path,
      ),
      ...SYSTEM_CREDENTIALS.flatMap((path) => [path, `/private${path}`]),
      this.resolve(this.situation.hermesHome),
    ]));
  }
}

function isInstruction(path: string): boolean {
  return INSTRUCTION_NAMES.includes(basename(path).toLowerCase());
}
