// Remembers what makes the next scan of a workspace cheap. The sessions of an engine share it.
import { Cover } from './cover.js';
import { FolderWatch } from './folder-watch.js';
import type { Objects } from './objects.js';
import { type Limits, OverCap, Scan, type Site, type State } from './scan.js';
import type { Listing } from './tree.js';

/** Fewer files are looked through in a moment. */
const WATCHED_FROM = 5000;
const WATCHED_FOR_MS = 60 * 60_000;

export class Scanner implements Site {
  readonly cover = new Cover();
  listings = new Map<string, Listing>();
  /** It never rejects. */
  private scans: Promise<unknown> = Promise.resolve();
  private watch: { folders: FolderWatch; fileBytes: number; timer: NodeJS.Timeout } | undefined;

  constructor(
    readonly objects: Objects,
    readonly workspace: string,
    readonly hidden: string[],
  ) {}

  /** Scans take turns, since each makes the next cheap. */
  inTurn<Outcome>(work: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = this.scans.then(work);
    this.scans = outcome.catch(() => {});
    return outcome;
  }

  /** Call within `inTurn`. */
  async scan(last: string | undefined, limits: Limits, signal: AbortSignal): Promise<State> {
    if (this.watch?.fileBytes !== limits.fileBytes) this.stopWatching();
    const attempt = async (isAfresh: boolean) => {
      const scan = new Scan(this, limits, signal, this.watch?.folders);
      const state = await scan.run(last, isAfresh).catch((error: unknown) => {
        this.stopWatching();
        throw error;
      });
      if (scan.total.files >= WATCHED_FROM && !this.watch) this.startWatching(limits);
      return state;
    };
    return attempt(!last).catch((error: unknown) => {
      if (!(error instanceof OverCap) || !last) throw error;
      // What has come may be ignored, and can then be left out.
      this.cover.forget();
      return attempt(true);
    });
  }

  /** What a scan would leave unheld. Nothing is stored. */
  async foresee(limits: Limits, signal: AbortSignal): Promise<string[]> {
    const scan = new Scan(this, limits, signal);
    await scan.surveyAll(undefined);
    return scan.unheld;
  }

  /** The next scan sets the watches. */
  private startWatching({ fileBytes }: Limits): void {
    const folders = FolderWatch.open();
    const expire = () => void this.inTurn(async () => this.stopWatching());
    if (folders) this.watch = { folders, fileBytes, timer: setTimeout(expire, WATCHED_FOR_MS).unref() };
  }

  private stopWatching(): void {
    clearTimeout(this.watch?.timer);
    this.watch?.folders.close();
    this.watch = undefined;
  }
}
