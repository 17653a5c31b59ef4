import { EventEmitter, setMaxListeners } from 'node:events';
import { newId } from '../store/sessions/records.js';

interface Traits {
  /** It comes to an end unaided, so a draining engine waits for it. */
  isFinite: boolean;
  /** /stop ends it, and so does the close of its session. */
  endsWithSession: boolean;
}

const KINDS = {
  /** Also a command that has the session to itself. */
  turn: { isFinite: true, endsWithSession: true },
  subagent: { isFinite: true, endsWithSession: true },
  /** From /bg or /review. */
  task: { isFinite: true, endsWithSession: true },
  /** From /refine or the curator. */
  learning: { isFinite: true, endsWithSession: true },
  /** One that waits outside any turn, such as whether to accept a plan. */
  question: { isFinite: false, endsWithSession: true },
  process: { isFinite: false, endsWithSession: true },
  goal: { isFinite: false, endsWithSession: true },
  loop: { isFinite: false, endsWithSession: true },
  heartbeat: { isFinite: false, endsWithSession: true },
  card: { isFinite: true, endsWithSession: false },
  /** It starts a board's cards as they become ready. */
  dispatch: { isFinite: false, endsWithSession: true },
  cron: { isFinite: true, endsWithSession: false },
  /** A session that goes on with nobody watching. */
  detached: { isFinite: false, endsWithSession: false },
} satisfies Record<string, Traits>;

export type WorkKind = keyof typeof KINDS;

export interface WorkDetails {
  kind: WorkKind;
  title: string;
  /** The name that the user knows it by, where it has one: a process's, a card's or a job's. */
  id?: string;
  /** The session that it belongs to, and keeps open. A cron run belongs to none. */
  sessionId?: string;
  /** The session of its own that a card or a cron run works in, once that has opened. */
  workerSessionId?: string;
  /** What does a task: its item in the tool log, and the dollars that it has spent. */
  subagent?: { readonly itemId: string; cost(): number | null };
  /** It goes on only after the user's next message, so it keeps no session open. */
  isDormant?: boolean;
  /** Called when a viewer attaches to its session. */
  wake?: () => void;
}

export interface Work extends Readonly<WorkDetails>, Readonly<Traits> {
  readonly id: string;
  readonly startedAt: number;
  /** Resolves once it has left the list. */
  readonly ended: Promise<void>;
  /** It stays listed while it winds up. */
  stop(reason?: string): void;
}

/** What the owner of a piece of work holds. */
export interface Listing {
  readonly work: Work;
  update(changes: Partial<WorkDetails>): void;
  end(): void;
}

/** All that runs in one engine. `change` names each entry that has come, changed or gone. */
export class RunningWork extends EventEmitter<{ change: [Work] }> {
  private readonly entries = new Set<Work>();

  /** Oldest first. */
  list(kind?: WorkKind): Work[] {
    return [...this.entries].filter((work) => !kind || work.kind === kind);
  }

  /** Lists work that ends when its owner says so. */
  add(details: WorkDetails, stop: Work['stop']): Listing {
    let markEnded!: () => void;
    const ended = new Promise<void>((resolve) => (markEnded = resolve));
    const work = { ...details, ...KINDS[details.kind], id: details.id ?? newId(), startedAt: Date.now(), ended, stop };
    this.entries.add(work);
    this.emit('change', work);
    return {
      work,
      update: (changes) => {
        const isNews = Object.entries(changes).some(([key, value]) => work[key as keyof WorkDetails] !== value);
        if (isNews) this.emit('change', Object.assign(work, changes));
      },
      end: () => {
        if (this.entries.delete(work)) this.emit('change', work);
        markEnded();
      },
    };
  }

  /** Lists a task until it settles. Stopping it aborts its signal, with the reason if one is given. */
  async run<Outcome>(details: WorkDetails, task: Task<Outcome>): Promise<Outcome> {
    const stop = new AbortController();
    // One listener for each call of a reply is no leak.
    setMaxListeners(0, stop.signal);
    const listing = this.add(details, (reason) => stop.abort(reason));
    try {
      return await task(stop.signal, listing);
    } finally {
      listing.end();
    }
  }
}

type Task<Outcome> = (signal: AbortSignal, listing: Listing) => Promise<Outcome>;

/** One session's part of the engine's list. */
export class SessionWork {
  constructor(
    private readonly engine: RunningWork,
    private readonly sessionId: string,
  ) {}

  /** Something is under way that the session should stay open for. */
  get isPending(): boolean {
    return this.list().some(({ kind, isDormant }) => kind !== 'detached' && !isDormant);
  }

  list(kind?: WorkKind): Work[] {
    return this.engine.list(kind).filter(({ sessionId }) => sessionId === this.sessionId);
  }

  add(details: WorkDetails, stop: Work['stop']): Listing {
    return this.engine.add({ ...details, sessionId: this.sessionId }, stop);
  }

  run<Outcome>(details: WorkDetails, task: Task<Outcome>): Promise<Outcome> {
    return this.engine.run({ ...details, sessionId: this.sessionId }, task);
  }

  /** Stops all that ends with the session, and returns it. */
  stop(): Work[] {
    const stopped = this.list().filter(({ endsWithSession }) => endsWithSession);
    for (const work of stopped) work.stop();
    return stopped;
  }
}

/** Resolves once all of it has wound up. */
export async function stopAndWait(works: Work[], reason?: string): Promise<void> {
  for (const work of works) work.stop(reason);
  await Promise.all(works.map(({ ended }) => ended));
}
