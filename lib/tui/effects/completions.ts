// What the composer asks of the engine, which may be on another machine.
import { messageOf } from '../../base/errors.js';
import type { SessionLink } from '../../client/session-link.js';
import type { Attachment } from '../../protocol/shapes.js';
import type { ScreenEvent } from '../state/events.js';
import type { Suggestions } from '../state/widgets.js';

const MAX_ATTACHMENTS = 20;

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

/** Adds the mentions that name a file of the workspace. Any other stays a word of the message. */
export async function attachMentions(link: SessionLink, mentions: string[], given: Attachment[], post: Post) {
  const attachments = [...given];
  for (const path of mentions) {
    // A message that came back from the queue still has its files.
    if (given.some((one) => 'ref' in one && (one.name === path || path.endsWith(`/${one.name}`)))) continue;
    try {
      const { paths, truncated } = await link.request('workspace.files', { query: path.slice(0, 1000), limit: 1 });
      if (paths[0] !== path && truncated && /[./]/.test(path))
        throw new Error("it is not among the workspace's files.");
      if (paths[0] !== path) continue;
      if (attachments.length >= MAX_ATTACHMENTS) throw new Error(`a message takes ${MAX_ATTACHMENTS} files at most.`);
      await link.request('attachment.check', { attachment: { path } });
      attachments.push({ path });
    } catch (error) {
      post({ type: 'request_failed', message: `@${path} goes as a name only: ${messageOf(error)}` });
    }
  }
  return attachments.length > 0 ? attachments : undefined;
}
