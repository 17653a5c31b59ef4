// Instructions that appeared while a sandboxed command ran. The user may have written them, or the command, and Linux
// does not say which. So they stay where they are, and count only once the user has said that they should.
import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../config/home.js';
import { JsonFile } from './json-file.js';

const MOST_KEPT = 5000;

const schema = z.object({ files: z.record(z.string(), z.enum(['unasked', 'trusted', 'refused'])) });

export class Arrivals {
  /** Those that were left out of the model's instructions. */
  readonly withheld = new Set<string>();
  onWithheld = () => {};
  private readonly store: JsonFile<z.output<typeof schema>>;

  constructor(
    readonly home: Home,
    warn: (message: string) => void,
    /** Whether an entry has appeared during a command that has yet to be checked. */
    private readonly isUnchecked: (path: string, arrivals: Arrivals) => boolean = () => false,
  ) {
    this.store = new JsonFile(home.arrivals, { version: 1, schema, empty: () => ({ files: {} }) }, warn);
  }

  /** For a file that is about to be read as instructions. */
  readonly withholds = (path: string): boolean => {
    const isHeld = this.holdsBack(path);
    if (isHeld) this.onWithheld();
    return isHeld;
  };

  /** The same, but it raises no question. */
  readonly holdsBack = (path: string): boolean => {
    const entry = /\/\.cursor\/rules\/[^/]+$/.test(path) ? dirname(dirname(path)) : path;
    // In this order, since a check puts its findings on record before it ends.
    const otherwise = this.isUnchecked(entry, this) ? 'unasked' : 'trusted';
    const answer = this.answerFor(entry) ?? otherwise;
    if (answer === 'trusted') return false;
    this.withheld.add(entry);
    return true;
  };

  answerFor(path: string) {
    return this.store.read().files[identityOf(path)];
  }

  /** Only an answer replaces an answer. */
  async record(paths: string[], state: 'unasked' | 'trusted' | 'refused'): Promise<void> {
    await this.store.update((content) => {
      for (const key of paths.map(identityOf).filter(Boolean)) {
        if (state !== 'unasked' || !content.files[key]) content.files[key] = state;
      }
      content.files = Object.fromEntries(Object.entries(content.files).slice(-MOST_KEPT));
    });
    if (state === 'trusted') for (const path of paths) this.withheld.delete(path);
  }
}

/** A later command can neither rename nor rewrite a file out of this. Empty if it has gone. */
function identityOf(path: string): string {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino}@${stats.birthtimeNs}` : '';
}
