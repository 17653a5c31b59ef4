import type { Writable } from 'node:stream';
import { encodeFrame } from '../../../protocol/framing.js';
import type { Row, RowNews } from '../../../protocol/rows.js';

/** One client's copy of the list. One that reads slowly is sent the latest rows once it can, so nothing piles up. */
export class Watcher {
  private known: Map<string, Row>;
  private knownStored: Row[];
  private isBehind = false;

  constructor(
    private readonly stream: Writable,
    private readonly list: { readonly live: Row[]; readonly stored: Row[] },
    readonly wantsStored: boolean,
  ) {
    this.known = byId(list.live);
    this.knownStored = list.stored;
  }

  /** A row that has not changed is the same object. */
  update(): void {
    if (this.isBehind || !this.stream.writable) return;
    if (this.stream.writableNeedDrain) {
      this.isBehind = true;
      this.stream.once('drain', () => {
        this.isBehind = false;
        this.update();
      });
      return;
    }
    const { live, stored } = this.list;
    const present = byId(live);
    const news: RowNews = {
      changed: live.filter((row) => this.known.get(row.id) !== row),
      removed: [...this.known.keys()].filter((id) => !present.has(id)),
      stored: this.wantsStored && stored !== this.knownStored ? stored : undefined,
    };
    this.known = present;
    this.knownStored = stored;
    if (news.stored || news.changed.length + news.removed.length > 0)
      this.stream.write(encodeFrame({ method: 'rows', params: news }));
  }
}

const byId = (rows: Row[]) => new Map(rows.map((row) => [row.id, row]));
