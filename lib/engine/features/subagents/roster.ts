import { setMaxListeners } from 'node:events';
import { clipEnd, clipMiddle } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { oneLine } from '../../../base/sanitize.js';
import { abortable } from '../../../base/waiting.js';
import type { TurnEnd } from '../../agent/conversation.js';
import type { Notify } from '../../agent/feed.js';
import type { SessionWork, Work } from '../../agent/running-work.js';
import type { TurnQueue } from '../../agent/session/turn-queue.js';
import type { Assignment, QueuedSubagent } from '../../agent/toolbox/tool.js';
import { type LoadFilter, withNote } from '../../secrets/notes.js';
import { newId } from '../../store/sessions/records.js';

const MAX_REPORT_LENGTH = 20_000;
/** Each holds its whole conversation in memory. */
const MOST_KEPT = 16;

export interface Member {
  id: string;
  title: string;
  subagent: QueuedSubagent;
  /** It holds for further messages too. */
  defined: Assignment['defined'];
  state: 'running' | TurnEnd['outcome'];
  work?: Work;
}

interface RosterParts {
  work: SessionWork;
  turns: Pick<TurnQueue, 'report' | 'tellModel'>;
  secrets: LoadFilter;
  notify: Notify;
}

/** The subagents that the model has started: those that run, and the latest that can be continued. */
export class Roster {
  private readonly members = new Map<string, Member>();
  private readonly background = new Set<Promise<void>>();

  constructor(private readonly parts: RosterParts) {}

  get hasBackground(): boolean {
    return this.background.size > 0;
  }

  get tasksRunning(): number {
    return this.parts.work.list('task').length;
  }

  /** Ids are random, so that one from before a resume names no stranger. */
  add({ goal, defined }: Assignment, subagent: QueuedSubagent, id = `sub-${newId().slice(0, 6)}`): Member {
    const member: Member = { id, title: clipEnd(oneLine(goal), 200), subagent, defined, state: 'running' };
    this.members.delete(id);
    this.members.set(id, member);
    return member;
  }

  get(id: string): Member {
    const member = this.members.get(id);
    if (member) return member;
    throw new Error(`There is no subagent ${id}: only the latest ${MOST_KEPT} are kept, and none after a resume.`);
  }

  describe(): string {
    return [...this.members.values()].map(({ id, state, title }) => `${id} (${state}): ${title}`).join('\n');
  }

  /** With a signal it is part of that turn; without, only /stop ends it. */
  run(member: Member, signal?: AbortSignal): Promise<TurnEnd> {
    const details = { kind: signal ? 'subagent' : 'task', title: member.title, subagent: member.subagent } as const;
    return this.parts.work.run(details, async (stopped, { work }) => {
      const either = signal ? AbortSignal.any([signal, stopped]) : stopped;
      setMaxListeners(0, either);
      member.work = work;
      const end = await member.subagent.run(either);
      member.state = end.outcome;
      const ended = [...this.members.values()].filter(({ state }) => state !== 'running');
      for (const { id } of ended.slice(0, -MOST_KEPT)) this.members.delete(id);
      return end;
    });
  }

  runInBackground(member: Member): void {
    const { turns, secrets, notify } = this.parts;
    const reported = this.run(member)
      .then(async (end) => {
        const report = withNote(await (await secrets()).apply(reportOf(member, end)));
        const text = `[The report of your subagent, not a message from the user (${member.title}):]\n${report}`;
        if (end.outcome === 'interrupted') turns.tellModel(text);
        else turns.report(text, `A subagent reports: ${member.title}`);
      })
      .catch((error: unknown) => notify('error', messageOf(error)))
      .finally(() => this.background.delete(reported));
    this.background.add(reported);
  }

  async nextReport(signal: AbortSignal): Promise<void> {
    if (this.hasBackground) await abortable(Promise.race(this.background), signal);
  }
}

export function reportOf({ id }: Member, { outcome, text, reason }: TurnEnd): string {
  const ending =
    outcome === 'completed'
      ? reason
      : `The subagent ${outcome === 'failed' ? 'failed' : 'was stopped'}, and may have left work half done. ${reason ?? ''}`;
  const lines = [clipMiddle(text.trim(), MAX_REPORT_LENGTH), ending && `[${ending.trim()}]`, `[subagent_id: ${id}]`];
  return lines.filter(Boolean).join('\n');
}
