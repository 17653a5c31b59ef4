// The verbs that /memory and /skills share.
import { join } from 'node:path';
import { withLock } from '../../base/lock.js';
import { saveSetting } from '../../config/settings/save.js';
import { splitVerb } from '../../protocol/commands/row.js';
import { badArguments } from '../../protocol/errors.js';
import type { Directive } from '../../protocol/shapes.js';
import { clipEnd } from '../../base/clip.js';
import { columns } from '../../base/columns.js';
import { messageOf } from '../../base/errors.js';
import { reveal } from '../../base/sanitize.js';
import type { Session } from '../agent/session/session.js';
import { SEPARATOR } from '../features/memory/file.js';
import type { Queue, Staged } from '../store/staged-writes.js';
import { diffOf } from '../tools/edit/diff.js';
import { describeMemoryWrite, writableMemory } from '../features/memory/tool.js';
import { Skills } from '../features/skills/extension.js';
import { planWrite } from '../features/skills/manage.js';
import { describeSkillWrite } from '../features/skills/tools.js';
import { stagedWritesOf } from '../tools/staging.js';
import type { CommandCall } from './command.js';

export const QUEUE_USAGE = 'pending, diff ID, approve ID|all, reject ID|all, approval on|off';

/** Undefined for a verb that is none of these. */
export async function reviewQueue(
  { session, arg }: CommandCall,
  queue: Queue,
): Promise<string | Directive | undefined> {
  const [verb, rest] = splitVerb(arg);
  switch (verb) {
    case '':
      return `${gateState(session, queue)}\n${listing(session, queue)}`;
    case 'pending':
      return listing(session, queue);
    case 'diff':
      return showDiffs(session, queue, rest || 'all');
    case 'approve':
    case 'apply':
      return approve(session, queue, rest);
    case 'reject':
    case 'deny':
    case 'drop': {
      const writes = chosen(session, queue, rest);
      if (writes.length > 0) await stagedWritesOf(session).remove(writes.map(({ id }) => id));
      return writes.map((staged) => `Rejected ${labelOf(staged)}`).join('\n') || listing(session, queue);
    }
    case 'approval':
    case 'mode':
      if (!/^(on|off|)$/i.test(rest)) throw badArguments(`Use /${queue} approval on, or /${queue} approval off.`);
      if (rest) await saveSetting(session.services.config, `${queue}.write_approval`, /^on$/i.test(rest));
      return gateState(session, queue);
    default:
      return undefined;
  }
}

function gateState({ services }: Session, queue: Queue): string {
  const otherwise = queue === 'memory' ? 'the agent saves at once' : 'a write asks like any other';
  const isOn = services.config.settings[`${queue}.write_approval`];
  return `Write approval is ${isOn ? 'on: writes wait here for you' : `off: ${otherwise}`}.`;
}

function listing(session: Session, queue: Queue): string {
  const rows = stagedWritesOf(session)
    .waiting(queue)
    .map((staged) => [String(staged.id), summaryOf(staged)]);
  return rows.length > 0
    ? `${columns(rows)}\n/${queue} diff ID shows one; approve or reject it.`
    : 'No write is waiting.';
}

function summaryOf({ auto, change }: Staged): string {
  const words = change.queue === 'memory' ? describeMemoryWrite(change.write) : describeSkillWrite(change.write);
  return (auto ? '[auto] ' : '') + reveal(clipEnd(words.replaceAll('\n', '; '), 200));
}

const labelOf = (staged: Staged) => `${staged.id}: ${summaryOf(staged)}`;

function chosen(session: Session, queue: Queue, id: string): Staged[] {
  const waiting = stagedWritesOf(session).waiting(queue);
  if (id.toLowerCase() === 'all') return waiting;
  const found = waiting.filter((staged) => String(staged.id) === id);
  if (found.length > 0) return found;
  const problem = id ? `No write "${id}" is waiting.` : 'Say which write.';
  throw badArguments(
    `${problem} Give a number from /${queue} pending, as in /${queue} diff ${waiting[0]?.id ?? 1}, or "all".`,
  );
}

async function showDiffs(session: Session, queue: Queue, id: string): Promise<string | Directive> {
  const parts: string[] = [];
  for (const staged of chosen(session, queue, id)) {
    const diff = await plan(session, staged).then(
      (planned) => planned.diff,
      (error: unknown) =>
        `It does not apply as things stand: ${messageOf(error)}\n${JSON.stringify(staged.change.write, null, 2)}\n`,
    );
    parts.push(`Write ${labelOf(staged)}\n${reveal(diff)}`);
  }
  return parts.length > 0 ? { type: 'exec', output: parts.join('\n'), format: 'diff' } : listing(session, queue);
}

async function approve(session: Session, queue: Queue, id: string): Promise<string> {
  const staged = stagedWritesOf(session);
  const lines: string[] = [];
  for (const each of chosen(session, queue, id)) {
    // Two sessions may approve at once, and a patch must not apply twice.
    const line = await withLock(join(session.services.config.home.own, 'approving.lock'), async () => {
      if (!staged.waiting(queue).some((other) => other.id === each.id)) return `${each.id} was settled elsewhere.`;
      try {
        await (await plan(session, each)).apply();
      } catch (error) {
        return `${each.id} failed, and is still waiting: ${messageOf(error)}`;
      }
      await staged.remove([each.id]);
      return `Saved ${labelOf(each)}`;
    });
    lines.push(line);
  }
  return lines.join('\n') || listing(session, queue);
}

/** Against the files as they are now. */
async function plan(session: Session, { change }: Staged): Promise<{ diff: string; apply(): Promise<unknown> }> {
  if (change.queue === 'skills') return planWrite(session.extension(Skills), change.write, change.folder);
  const { target, operations } = change.write;
  const file = writableMemory(session.services.config, target);
  const { before, after } = await file.preview(operations);
  const textOf = (entries: string[]) => (entries.length > 0 ? `${entries.join(SEPARATOR)}\n` : '');
  const [old, now] = [textOf(before), textOf(after)];
  const diff = old === now ? 'It is already so.\n' : (await diffOf(file.path, old, now)).text;
  return { diff, apply: () => file.apply(operations) };
}
