// The far side's files for code that cannot wait, such as policy. What it misses is fetched, and it is run again.
import { dirname } from 'node:path';
import type { FileKind, Files } from '../../policy/situation.js';
import type { FolderEntry } from '../files.js';
import { exactPathsIn, words } from './words.js';

const MOST_ROUNDS = 200;
/** Policy lists no more. */
const MOST_ENTRIES = 20_000;

export type Ask = (request: string) => Promise<Buffer>;

export const recordsIn = (output: Buffer) => output.toString().split('\0').slice(0, -1);
export const exactRecordsIn = (output: Buffer) => exactPathsIn(output).split('\0').slice(0, -1);
const kindOf = (letter = ''): FileKind => (letter === 'l' ? 'link' : letter === 'd' ? 'folder' : 'file');

/** The answer to `entries`, folder by folder. Undefined for one that has too many, or may not be read. */
export function listingsIn(records: string[]): (FolderEntry[] | undefined)[] {
  const listings: (FolderEntry[] | undefined)[] = [];
  let entries: FolderEntry[] = [];
  for (const record of records) {
    if (record.startsWith('/')) {
      listings.push(record === '/' ? entries : undefined);
      entries = [];
    } else entries.push({ name: record.slice(1), kind: kindOf(record[0]) });
  }
  return listings;
}

export class FarView implements Files {
  /** As `kinds` answers. */
  private readonly known = new Map<string, string>();
  private readonly listed = new Map<string, FolderEntry[] | undefined>();
  private readonly missed = { paths: new Set<string>(), folders: new Set<string>() };

  /** The outcome of a run that missed nothing. One that did may throw, which counts for nothing. */
  async settle<Outcome>(think: (files: Files) => Outcome, ask: Ask): Promise<Outcome> {
    const isWhole = () => this.missed.paths.size + this.missed.folders.size === 0;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      try {
        const outcome = think(this);
        if (isWhole()) return outcome;
      } catch (error) {
        if (isWhole()) throw error;
      }
      await this.fetch(ask);
    }
    throw new Error('There are too many links and folders to follow.');
  }

  kind(path: string): FileKind | undefined {
    const letter = this.record(path)[0];
    return letter === '-' ? undefined : kindOf(letter);
  }

  readLink(path: string): string | undefined {
    return /^l(.*)\n$/s.exec(this.record(path))?.[1];
  }

  list(folder: string, limit: number): FolderEntry[] | undefined {
    if (folder.includes('\0')) return [];
    if (!this.listed.has(folder)) {
      this.missed.folders.add(folder);
      return [];
    }
    const entries = this.listed.get(folder);
    return entries && entries.length <= limit ? entries : undefined;
  }

  private record(path: string): string {
    if (path.includes('\0')) return '-';
    for (let at = path; !this.known.has(at) && !this.missed.paths.has(at); at = dirname(at)) this.missed.paths.add(at);
    return this.known.get(path) ?? '-';
  }

  private async fetch(ask: Ask): Promise<void> {
    const [paths, folders] = [[...this.missed.paths], [...this.missed.folders]];
    const records = recordsIn(await ask(`kinds ${words(paths)}; entries ${words([MOST_ENTRIES, ...folders])}`));
    const listings = listingsIn(records.splice(paths.length));
    if (records.length !== paths.length || listings.length !== folders.length)
      throw new Error('The far side gave no whole answer about its files.');
    for (const [at, path] of paths.entries()) this.known.set(path, records[at] ?? '-');
    for (const [at, folder] of folders.entries()) this.listed.set(folder, listings[at]);
    this.missed.paths.clear();
    this.missed.folders.clear();
  }
}
