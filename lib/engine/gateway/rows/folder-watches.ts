import { type FSWatcher, watch } from 'node:fs';

/** Watches a set of folders that changes. One that is missing is tried again the next time that the set is given. */
export class FolderWatches {
  private readonly watches = new Map<string, FSWatcher>();

  keepOnly(wanted: Map<string, () => void>): void {
    for (const folder of this.watches.keys()) if (!wanted.has(folder)) this.drop(folder);
    for (const [folder, onChange] of wanted) {
      try {
        if (this.watches.has(folder)) continue;
        const watcher = watch(folder, { persistent: false }, onChange).on('error', () => this.drop(folder));
        this.watches.set(folder, watcher);
      } catch {
        // Opening the list looks again in any case.
      }
    }
  }

  private drop(folder: string): void {
    this.watches.get(folder)?.close();
    this.watches.delete(folder);
  }
}
