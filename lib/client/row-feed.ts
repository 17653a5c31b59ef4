import type { SessionEvent } from '../protocol/events.js';
import type { Row, RowNews } from '../protocol/rows.js';
import { Connection } from './connection.js';
import type { EngineHandle } from './session-link.js';

export interface FeedListener {
  onRows(): void;
  onEvent(event: SessionEvent): void;
  onClose(): void;
}

/** One engine's rows, kept up to date over a connection of their own. */
export class RowFeed {
  readonly connection: Connection;
  readonly live = new Map<string, Row>();
  stored: Row[] = [];
  /** Known once the engine has answered. */
  pid: number | undefined;
  /** Resolves with the engine's folder of sockets once the rows are there. */
  readonly opened: Promise<string>;

  /** The `primary` engine also lists the stored rows, and stays for as long as this feed does. */
  constructor(
    private readonly engine: EngineHandle,
    primary: boolean,
    private readonly listener: FeedListener,
  ) {
    this.connection = new Connection(engine.stream, { ...listener, onRows: (news) => this.take(news) }, engine.where);
    this.opened = this.connection
      .request('rows.watch', { primary }, ({ rows, stored, pid }) => {
        this.pid = pid;
        this.take({ changed: rows, removed: [], stored });
      })
      .then(({ sockets }) => sockets);
  }

  close(): void {
    // Not `engine.stop()`: an engine that is slow to answer may well be at work.
    this.engine.stream.destroy();
  }

  private take({ changed, removed, stored }: RowNews): void {
    for (const id of removed) this.live.delete(id);
    for (const row of changed) this.live.set(row.id, row);
    if (stored) this.stored = stored;
    this.listener.onRows();
  }
}
