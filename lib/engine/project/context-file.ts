// What the readers of every kind of instruction file share.
import { clipMiddle } from '../../base/clip.js';
import { codeOf, messageOf } from '../../base/errors.js';
import type { Found, Trust } from './found.js';

export interface ContextFile {
  path: string;
  /** With links resolved, for one on the far side. */
  real?: string;
  text: string;
  isClipped: boolean;
  /** Unless it is the project's instructions: the user's own, or data that instructions import. */
  role?: 'users' | 'reference' | undefined;
  /** It is an import or a rule for certain paths, and so not of the folder in which it lies. */
  isShared?: boolean;
  /** Why it could not be read. `text` then says so. */
  problem?: string;
  /** For the user, of a file that was read. */
  warning?: string;
}

/** What decides whether a file may be given to the model. */
export interface Sources {
  /** A file that it picks counts as absent, so it displaces no other. */
  skips(path: string): boolean;
  /** The user's own Claude Code folder, and whether its instructions count. */
  usersFolder: string;
  usesUsers: boolean;
  excludes: string[];
  isCredential(this: void, path: string): boolean;
  trustInOutside(real: string): Trust;
  /** Why the rules keep a file of these names from the model, if they do. */
  obstacleTo(paths: string[], isImport: boolean): Promise<string | undefined>;
}

/** The files so far, each text once. */
export class Gathering {
  files: ContextFile[] = [];
  leftOut: Found[] = [];
  /** The path under which a real path, or a text, was loaded. */
  private readonly loaded = new Map<string, string>();

  constructor(
    readonly root: string,
    readonly sources: Sources,
  ) {}

  add(file: ContextFile, real: string, whole: string): void {
    this.files.push(file);
    this.loaded.set(`/${real}`, file.path).set(`"${whole}`, file.path);
  }

  isRepeat(path: string, real: string, whole?: string): boolean {
    const first = this.loaded.get(`/${real}`) ?? this.loaded.get(`"${whole ?? ''}`);
    if (first && first !== path)
      this.leftOut.push({ path, kind: 'instructions', state: 'used', reason: `as ${first}`, isMinor: true });
    return first !== undefined;
  }

  holdsBack(path: string): boolean {
    const reason = 'it appeared while a sandboxed command ran';
    const isHeld = this.sources.skips(path);
    if (isHeld) this.leftOut.push({ path, kind: 'instructions', state: 'waits', reason, isMinor: true });
    return isHeld;
  }
}

export function fitted(path: string, untrimmed: string, cap: number, warning?: string): ContextFile {
  const whole = untrimmed.trim();
  const isClipped = whole.length > cap;
  // 70% of the cap from the head, and 20% from the tail.
  const text = isClipped ? clipMiddle(whole, Math.floor(cap * 0.9), 7 / 9) : whole;
  return { path, text, isClipped, ...(warning && { warning }) };
}

/** The model must not take a project whose instructions it lacks for one that has none. */
export function unread(path: string, error: unknown): ContextFile {
  const problem = codeOf(error) ?? messageOf(error);
  return { path, text: `[This file could not be read (${problem}). Tell the user.]`, isClipped: false, problem };
}
