import type { Launch } from '../../process/launch.js';
import type { ReadRules } from '../../policy/reading.js';
import type { Arrivals } from '../../store/arrivals.js';
import type { Caches } from './caches.js';
import type { Admission, SandboxNetwork } from './network/network.js';
import type { Caller } from './network/pass.js';
import type { SettingsFile } from './package-settings.js';
import type { Places } from './places.js';

export interface GitAccess {
  /** The repository's own, which it may write. */
  folders: string[];
  /** The work tree, if it may write protected names there. */
  tree: string | undefined;
  /** These two overrule what would be hidden, and what would be read-only. */
  mayRead: (path: string) => boolean;
  mayWrite: (path: string) => boolean;
}

export interface SandboxRequest extends Places {
  /** Holds the scripts of all the session's commands, and is hidden but for the next three. */
  sessionFolder: string;
  tempFolder: string;
  scriptFolder: string;
  /** Long output, which a command may read. */
  outputFolder: string;
  /** What no checkpoint holds. */
  readOnlyPaths?: readonly string[];
  /** What the user's hooks run outside. */
  hookScripts?: readonly string[];
  /** Folders that it may write, besides the workspace. Links are resolved. */
  writablePaths?: readonly string[];
  /** Set where nothing but git runs. */
  git?: GitAccess;
  /** Files to show under other paths, read-only. Linux only. */
  shownAs?: readonly (readonly [file: string, inside: string])[];
  /** The protected paths that git has put in place for this command, as they become known. */
  leftByGit?: ReadonlyMap<string, string>;
  /** Variables that the user passes on although they look secret. */
  passthrough: readonly string[];
  rules: ReadRules;
  arrivals: Arrivals;
  command: string;
  /** Somebody can answer for it. */
  isAttended: boolean;
  network: SandboxNetwork;
  caller: Caller;
}

/** What either kind of sandbox hands to a command. */
export interface Supplies extends Omit<Admission, 'pass'> {
  files: SettingsFile[];
  caches: Caches;
}

export interface Confinement {
  launch: Launch;
  /** What cannot be opened inside. */
  hidden: string[];
  /** What is protected in the workspace, whether or not it exists yet. */
  readOnly: string[];
  /** The entries of the real /tmp that show through the session's. */
  shownInTmp?: string[];
  /** What a path inside is called outside. */
  toHostPath(path: string): string;
  /** Call when `leftByGit` has changed. */
  noteLeftByGit?: () => void;
  /** Call once nothing runs inside. Resolves with what the user and the model should be told. Never rejects. */
  release(): Promise<string[]>;
}
