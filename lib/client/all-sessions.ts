import { messageOf, UsageError } from '../base/errors.js';
import type { Row } from '../protocol/rows.js';
import type { EngineSource } from './session-link.js';
import { byUrgency, type ListListener, SessionList } from './session-list.js';

export interface HostListener {
  onUp(): void;
  /** It comes before the streams to its engines close, and after each attempt that fails. */
  onAway(problem: string): void;
}

/** Another machine. It connects again by itself, and a stream to one of its engines waits for that. */
export interface OtherHost {
  readonly name: string;
  readonly engines: EngineSource;
  follow(listener: HostListener): void;
  /** Cuts the pause before the next attempt short. */
  hurry(): void;
  drop(problem: string): void;
  close(): void;
}

export interface PlacedRow extends Row {
  /** Absent on this machine. */
  host?: string;
  /** Its host cannot be reached, and this is the last that was heard. */
  away?: true;
}

export interface HostState {
  name: string;
  state: 'connecting' | 'up' | 'away';
  problem?: string;
}

interface Followed extends HostState {
  host: OtherHost;
  list?: SessionList;
  rows: Row[];
}

/** The sessions of this machine and of others. No host waits for another. */
export class AllSessions {
  /** Resolves once each host has answered, or has failed to. */
  readonly heard: Promise<unknown>;
  private readonly followed: Followed[];
  private chosen: string | undefined;

  constructor(
    readonly local: SessionList,
    hosts: OtherHost[],
    private readonly listener: { onChange(): void } & Pick<ListListener, 'onTail'>,
  ) {
    this.followed = hosts.map((host) => ({ host, name: host.name, state: 'connecting', rows: [] }));
    this.heard = Promise.all(this.followed.map((one) => new Promise<void>((resolve) => this.follow(one, resolve))));
  }

  /** Machines that share a home list the same session. The one that holds it has the row, or else the nearest. */
  get rows(): PlacedRow[] {
    if (this.followed.length === 0) return this.local.rows;
    const far = this.followed.flatMap(({ name: host, state, rows }) =>
      rows.map((row): PlacedRow => ({ ...row, host, away: state === 'up' ? undefined : true })),
    );
    const rank = ({ live, away }: PlacedRow) => (away ? 0 : live ? 2 : 1);
    const best = new Map<string, PlacedRow>();
    for (const row of [...this.local.rows, ...far]) {
      const other = best.get(row.id);
      if (!other || rank(row) > rank(other)) best.set(row.id, row);
    }
    return [...best.values()].sort(byUrgency);
  }

  get hosts(): HostState[] {
    return this.followed.map(({ name, state, problem }) => ({ name, state, problem }));
  }

  rowOf(id: string): PlacedRow | undefined {
    return this.rows.find((row) => row.id === id);
  }

  /** The list that has this row. A session without a row is looked for here. */
  listOf(id: string): SessionList {
    return this.listAt(this.rowOf(id)?.host);
  }

  listAt(host: string | undefined): SessionList {
    const far = this.followed.find(({ name }) => name === host);
    if (!far) return this.local;
    if (far.list && far.state === 'up') return far.list;
    throw new UsageError(`${far.name} is away; it is tried again by itself. ${far.problem ?? ''}`.trim());
  }

  choose(sessionId: string | undefined): void {
    this.chosen = sessionId;
    const host = sessionId && this.rowOf(sessionId)?.host;
    this.local.choose(host ? undefined : sessionId);
    for (const { name, list } of this.followed) list?.choose(name === host ? sessionId : undefined);
  }

  retell(): void {
    for (const list of [this.local, ...this.followed.map(({ list }) => list)]) list?.retell();
  }

  /** Resolves once the other machines have answered. This one's is `local.refresh()`. */
  refreshHosts(): Promise<unknown> {
    for (const { host } of this.followed) host.hurry();
    return Promise.allSettled(this.followed.flatMap(({ list }) => list?.refresh() ?? []));
  }

  close(): void {
    this.local.close();
    for (const { host, list } of this.followed) {
      list?.close();
      host.close();
    }
  }

  private follow(far: Followed, onHeard: () => void): void {
    const update = (change: Partial<Followed>) => {
      Object.assign(far, change);
      this.choose(this.chosen);
      this.listener.onChange();
      onHeard();
    };
    far.host.follow({
      onUp: () => {
        const list = (far.list = new SessionList(far.host.engines, {
          onRows: (rows) => update({ rows, state: 'up', problem: undefined }),
          onTail: this.listener.onTail,
        }));
        list.ready.catch((error: unknown) => far.list === list && far.host.drop(messageOf(error)));
      },
      onAway: (problem) => {
        far.list?.close();
        update({ list: undefined, state: 'away', problem });
      },
    });
  }
}
