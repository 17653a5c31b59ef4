import { RequestError } from '../../../protocol/errors.js';
import { messageOf } from '../../../base/errors.js';
import type { Extension } from '../../agent/session/extension.js';
import type { SessionScope } from '../../agent/session/scope.js';
import type { Assignment } from '../../agent/turn/subagent.js';
import type { TurnEnd } from '../../agent/turn/turn.js';

/** Subagents that the user started beside the conversation. An interrupt leaves them running; /stop does not. */
export class BackgroundTasks implements Extension {
  private readonly running = new Map<AbortController, Promise<void>>();

  constructor(private readonly session: SessionScope) {}

  async start(assignment: Assignment, onEnd: (end: TurnEnd) => void): Promise<void> {
    const { session, running } = this;
    const limit = session.services.config.settings['delegation.max_concurrent_children'];
    if (running.size >= limit)
      throw new RequestError('session_busy', `${limit} background tasks are running; wait, or /stop them.`);
    const { Subagent } = await import('../../agent/turn/subagent.js');
    const stop = new AbortController();
    const done = new Subagent(session, assignment, { cwd: session.log.header.cwd })
      .run(stop.signal)
      .then(async (end) => {
        if (!session.feed.turn) await session.checkpoints.afterTurn(stop.signal);
        onEnd(end);
      })
      .catch((error: unknown) => session.notify('error', messageOf(error)))
      .finally(() => {
        running.delete(stop);
        session.publishState();
      });
    running.set(stop, done);
  }

  hasWork(): boolean {
    return this.running.size > 0;
  }

  stop(): number {
    for (const task of this.running.keys()) task.abort();
    return this.running.size;
  }

  async close(): Promise<void> {
    this.stop();
    await Promise.all(this.running.values());
  }
}
