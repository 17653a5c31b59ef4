// What the composer asks of the engine, which may be on another machine.
import type { SessionLink } from '../../client/session-link.js';
import type { ScreenEvent } from '../state/events.js';
import type { Suggestions } from '../state/widgets.js';

type Post = (event: ScreenEvent) => void;

/** Fetches what the open list needs, one request at a time, so that fast typing builds no backlog. */
export class Completions {
  private wanted: string | undefined;
  private asked: string | undefined;
  private isAsking = false;

  constructor(
    private readonly link: SessionLink,
    private readonly post: Post,
  ) {}

  follow(list: Suggestions | undefined): void {
    this.wanted = list?.kind === 'file' ? `@${list.query}` : list && list.kind !== 'history' ? '/' : undefined;
    if (!this.wanted) this.asked = undefined;
    else if (!this.isAsking) void this.ask();
  }

  private async ask(): Promise<void> {
    this.isAsking = true;
    while (this.wanted && this.wanted !== this.asked) {
      this.asked = this.wanted;
      // Without an answer there is no list, and typing goes on.
      await this.fetch(this.wanted).catch(() => {});
    }
    this.isAsking = false;
  }

  private async fetch(wanted: string): Promise<void> {
    if (wanted === '/') {
      const catalog = await this.link.request('commands.catalog', {});
      return this.post({ type: 'composer', event: { type: 'catalog_loaded', catalog } });
    }
    const query = wanted.slice(1);
    const { paths, truncated } = await this.link.request('workspace.files', { query });
    this.post({ type: 'composer', event: { type: 'files_found', query, paths, truncated } });
  }
}
