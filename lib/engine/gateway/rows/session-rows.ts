import { worktreeHolding } from '../../../protocol/conventions.js';
import type { SessionEvent } from '../../../protocol/events.js';
import type { Row, RowState, Wanted } from '../../../protocol/rows.js';
import type { Prompt, Todo } from '../../../protocol/shapes.js';
import type { TurnEnd } from '../../agent/conversation.js';
import type { Work } from '../../agent/running-work.js';
import type { Session } from '../../agent/session/session.js';
import type { StoredRow } from '../../store/rows.js';
import { placeOf, type Review, reviewOf } from './place.js';
import { briefly, wantedAfter, wantedBy } from './wanted.js';

/** One live session's row, and those of its background tasks. */
export class SessionRows {
  /** The card's or the cron job's, which is known only while that runs. */
  workId: string | undefined;
  /** Somebody has had the session open since it last worked. */
  isSeen = false;
  isUnmeasured: boolean;
  isWorking = false;
  private place: ReturnType<typeof placeOf>;
  private review: Review = { isDue: false };
  private measurements = 0;
  isMeasuring = false;
  private end: TurnEnd | undefined;
  private hasWorked = false;
  private afterTurn: Wanted | undefined;
  private lastWords: string | undefined;
  private todos: Todo[] | undefined;
  /** By the item of the task that made the call; the session's own is under the empty name. */
  private readonly latestCalls = new Map<string, string>();
  private earlier = new Map<string, Pick<Row, 'state' | 'since'>>();

  constructor(
    readonly session: Session,
    private readonly onMeasured: () => void,
  ) {
    this.place = placeOf(session.log.header.cwd);
    this.isUnmeasured = this.isInWorktree;
    this.todos = session.state.info.todos;
  }

  get isInWorktree(): boolean {
    return worktreeHolding(this.place.cwd) !== undefined;
  }

  /** Merely opening a session puts nothing on the list. */
  get isWorthStoring(): boolean {
    return this.hasWorked || this.end !== undefined;
  }

  get project(): string {
    return this.place.project;
  }

  get kind(): Row['kind'] {
    const { log, feed } = this.session;
    if (log.header.source === 'kanban') return 'card';
    if (log.header.source === 'cron') return 'cron';
    return feed.isKept && !feed.hasAttendant ? 'detached' : 'chat';
  }

  /** Goes on from where an earlier engine left the row. */
  restore({ row, is_unmeasured }: StoredRow): void {
    this.hasWorked = true;
    this.workId ??= row.work_id;
    this.afterTurn = row.wants;
    this.lastWords = row.activity;
    this.review = { isDue: row.state === 'to_review' || row.changes !== undefined, changes: row.changes };
    if (!is_unmeasured) this.isUnmeasured = false;
    this.earlier.set(row.id, row);
  }

  hear({ type, payload }: SessionEvent): void {
    if (type === 'session.info') this.todos = payload.info.todos;
    if (type === 'message.start') this.latestCalls.delete('');
    if (type === 'tool.start' && payload.summary && payload.name !== 'subagent')
      this.latestCalls.set(this.taskOf(payload.id)?.subagent?.itemId ?? '', briefly(payload.summary));
  }

  /** The user has taken note of how the turn ended. */
  dismiss(): void {
    this.afterTurn = undefined;
  }

  async measure(): Promise<void> {
    this.place = placeOf(this.place.cwd);
    if (!this.isInWorktree) return;
    const measurement = ++this.measurements;
    this.isMeasuring = true;
    const review = await reviewOf(this.place.cwd);
    if (measurement !== this.measurements) return;
    this.review = review;
    this.isMeasuring = this.isUnmeasured = false;
    this.onMeasured();
  }

  /** Its own comes first. A session in which nothing has happened yet has none. */
  rows(): Row[] {
    const { id, log, prompts, meter, work } = this.session;
    const isWorking = this.catchUp();
    const tasks = work.list('task');
    if (!this.isWorthStoring && !log.entries.some(({ type }) => type === 'user')) return [];

    // A card's prompts count in its own row, though they are also shown in the session that dispatched it.
    const open = prompts.open.filter(({ relayed_from }) => !relayed_from);
    const askerOf = (prompt: Prompt) => (prompt.kind === 'approval' ? this.taskOf(prompt.tool_id) : undefined);
    const wantsOf = (task?: Work) => wantedBy(open.filter((prompt) => askerOf(prompt) === task));
    const wants = wantsOf() ?? (isWorking ? undefined : this.afterTurn);
    // Until git has answered it is neither done nor to review.
    const idle: RowState = this.isUnmeasured ? 'working' : this.review.isDue ? 'to_review' : 'done';
    const shared = { session_id: id, ...this.place, place: this.session.workspace.far?.name, live: true };
    const rows = [
      this.dated({
        ...shared,
        id,
        kind: this.kind,
        work_id: this.workId,
        title: log.header.title || briefly(tasks[0]?.title ?? ''),
        state: wants ? 'needs_you' : isWorking ? 'working' : idle,
        wants,
        cost_usd: meter.cost,
        progress: progressOf(this.todos),
        activity: isWorking ? this.latestCalls.get('') : this.lastWords,
        changes: this.review.changes,
      }),
      ...tasks.map((task) =>
        this.dated({
          ...shared,
          id: task.id,
          kind: 'task',
          title: briefly(task.title),
          state: wantsOf(task) ? 'needs_you' : 'working',
          wants: wantsOf(task),
          cost_usd: task.subagent?.cost() ?? null,
          activity: task.subagent && this.latestCalls.get(task.subagent.itemId),
        }),
      ),
    ];
    this.earlier = new Map(rows.map((row) => [row.id, row]));
    if (!isWorking) this.latestCalls.clear();
    return rows;
  }

  /** Takes in what has ended since it last looked. True while the session works. */
  private catchUp(): boolean {
    const { turns, feed, workAhead } = this.session;
    const isWorking = workAhead.some(({ kind }) => kind !== 'card');
    const hasEnded = turns.lastEnd !== this.end;
    if (turns.lastEnd && hasEnded) {
      this.end = turns.lastEnd;
      this.afterTurn = wantedAfter(this.end);
      this.lastWords = briefly(this.end.text) || undefined;
    }
    this.isSeen = feed.isSeen || (hasEnded ? turns.wasEndSeen : this.isSeen && !isWorking);
    // Whoever has read a question may leave it at that. A failure stays until something is done about it.
    if (this.isSeen && this.afterTurn?.kind !== 'failed') this.dismiss();

    const hasStopped = !isWorking && (this.isWorking || hasEnded);
    if (hasStopped || isWorking) this.isUnmeasured = this.isInWorktree;
    if (hasStopped || (!isWorking && this.isUnmeasured && !this.isMeasuring)) void this.measure();
    this.isWorking = isWorking;
    this.hasWorked ||= isWorking;
    return isWorking;
  }

  private taskOf(itemId: string): Work | undefined {
    const { feed, work } = this.session;
    const tasks = work.list('task');
    for (let id: string | undefined = itemId; id && tasks.length > 0; id = feed.call(id)?.parent_id) {
      const task = tasks.find(({ subagent }) => subagent?.itemId === id);
      if (task) return task;
    }
    return undefined;
  }

  private dated(row: Omit<Row, 'since'>): Row {
    const earlier = this.earlier.get(row.id);
    if (earlier?.state === row.state) return { ...row, since: earlier.since };
    // A session may be older than the list.
    const { activity, log, id } = this.session;
    const began = (row.state === 'working' && activity.current?.startedAt) || log.activeAt;
    return { ...row, since: earlier || row.id !== id ? Date.now() : began };
  }
}

function progressOf(todos: Todo[] = []): Row['progress'] {
  const counted = todos.filter(({ status }) => status !== 'cancelled');
  const done = counted.filter(({ status }) => status === 'completed').length;
  return counted.length > 0 ? { done, total: counted.length } : undefined;
}
