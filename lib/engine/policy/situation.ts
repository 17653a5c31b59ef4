import type { Rule } from './rules.js';

export type FileKind = 'file' | 'folder' | 'link';

/** All that policy may learn from the file system. Paths are absolute. Nothing here follows a final link, or throws. */
export interface Files {
  kind(path: string): FileKind | undefined;
  readLink(path: string): string | undefined;
  /** Empty for what cannot be listed; undefined when the folder holds more than `limit` entries. */
  list(folder: string, limit: number): { name: string; kind: FileKind }[] | undefined;
}

/** Asks a program for the names of the files that a command would print from. */
export interface Listing {
  program: 'ripgrep' | 'git';
  cwd: string;
  args: string[];
  /** Git's objects that the command names by id. There is no answer if one of them is a file's content. */
  objects?: string[];
}

export interface Situation {
  mode: 'manual' | 'smart' | 'plan';
  bypass: boolean;
  workspace: string;
  /** Folders that count as part of it, with links resolved. No checkpoint holds them. */
  addedFolders?: readonly string[];
  /** If there are any, the file tools change nothing outside these. As written, so `~` is still to be expanded. */
  writeRoots?: readonly string[];
  userHome: string;
  /** The user's home on this machine, by the names that it has in a container. */
  otherHomes?: readonly string[];
  hermesHome: string;
  /** As Node names it. By default, this machine's. */
  platform?: string;
  /** The environment that commands get. */
  env: Readonly<Record<string, string | undefined>>;
  /** What commands that nobody vouched for have changed in it; null is unset. */
  confined?: Readonly<Record<string, string | null>>;
  /** Where the session keeps long output, which any call may read. */
  outputFolder?: string;
  /** The sandbox's temporary folder, which the file tools may use like the workspace. */
  tempFolder?: string;
  /** The entries of the real /tmp that show through it. */
  shownInTmp?: ReadonlySet<string>;
  sandboxAvailable: boolean;
  /** Git is set to sign, which takes a key. It matters only for a verdict that `maySign`. */
  signsCommits?: boolean;
  /** Hooks and settings of git's that lie outside `.git`. They matter only for a verdict that is not `readOnly`. */
  gitCode?: readonly string[];
  /** What instruction files import. Like `gitCode`, it matters only for a change. */
  imported?: readonly string[];
  /** What the user's hooks run outside the sandbox. */
  hookScripts?: readonly string[];
  /** What the user has shown to this session's sandbox. */
  unhidden?: ReadonlySet<string>;
  rules: readonly Rule[];
  files: Files;
  /** The answers to a verdict's `unlisted`, as absolute paths. */
  listed?: ReadonlyMap<string, string[]>;
}

/** The credentials that a call reads with the user's leave, which are therefore not masked in its result. */
export interface Disclosure {
  paths: string[];
  variables: string[];
  /** The result comes from these files alone. */
  isWhole: boolean;
}

/** Offsets into the command's text; the end is exclusive. */
export type Span = [start: number, end: number];

export interface Finding {
  reason: string;
  span?: Span;
  /** The file that it is about. */
  path?: string;
  /** What is `grave` must be seen before a yes. What is `obvious` says no more than the call itself. */
  weight?: 'grave' | 'obvious';
}

/** The arguments of a git command that policy has judged. What was not known stands for `one` word, or for `many`. */
export type GitCall = (string | { any: 'one' | 'many' })[];

export interface Verdict {
  decision: 'allow' | 'ask' | 'deny';
  /** What decided, for the log: a fixed name such as `floor`, or a rule's text and source. */
  rule: string;
  /** It is allowed only because asking is switched off. */
  isBypassed?: boolean;
  /** Why it asks or refuses, gravest first. */
  findings: Finding[];
  destructive: boolean;
  /** It cannot change anything, so it needs no checkpoint. */
  readOnly: boolean;
  /** It is allowed only on condition that it runs in the sandbox. */
  sandboxed: boolean;
  /** The git commands in it that may change the repository there, or need to see all of its files. */
  git?: { calls: GitCall[]; maySign: boolean };
  /** And that this folder is read-only there, as in plan mode. */
  frozen?: string;
  /** Allow rules that together stop this call from asking. Empty when no rule may. */
  proposals: string[];
  /** The same, for the whole folder of each file that is read. */
  folderProposals?: string[];
  /** Where there are no proposals: rules that would do, but only if the user writes them into the settings. */
  rulesByHand?: string[];
  /** It asks by a rule that a bypass would not lift. */
  isGuarded?: boolean;
  /** It assumes the worst of these. With their answers it may be milder. */
  unlisted?: Listing[];
  /** Holds once the call is granted. */
  disclosure?: Disclosure;
}

/** What would have run unasked has to ask. `obstacle` says why it has no checkpoint. */
export function beyondUndo(verdict: Verdict, obstacle: string): Verdict {
  const findings: Finding[] = [{ reason: `/undo could not take this back: ${obstacle}.`, weight: 'grave' }];
  return verdict.decision === 'allow' ? { ...verdict, decision: 'ask', rule: 'no-checkpoint', findings } : verdict;
}
