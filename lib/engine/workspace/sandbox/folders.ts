import { type Dirent, readdirSync } from 'node:fs';
import { stampOf } from '../../../base/stamp.js';

export const childOf = (folder: string, name: string) => `${folder === '/' ? '' : folder}/${name}`;

/** Remembers what was made of each folder's entries, and lists it again only once they have changed. */
export class Folders<Summary> {
  private readonly known = new Map<string, { stamp: string | undefined; summary: Summary }>();

  /** `entries` is missing for a folder that is there but cannot be listed. */
  constructor(private readonly summarize: (folder: string, entries: Dirent[] | undefined) => Summary) {}

  look(folder: string): Summary {
    const stamp = stampOf(folder);
    const known = this.known.get(folder);
    if (known && stamp !== undefined && known.stamp === stamp) return known.summary;
    const summary = this.summarize(folder, stamp === '' ? [] : list(folder));
    this.known.set(folder, { stamp, summary });
    return summary;
  }

  /** As `look`, but nothing is remembered. */
  glance(folder: string): Summary {
    return this.summarize(folder, list(folder));
  }

  /** Forgets the folders that a search no longer met. */
  keepOnly(folders: string[]): void {
    if (this.known.size <= folders.length) return;
    const met = new Set(folders);
    for (const folder of this.known.keys()) if (!met.has(folder)) this.known.delete(folder);
  }
}

function list(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return undefined;
  }
}
