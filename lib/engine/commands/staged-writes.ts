// The verbs that /memory and /skills share.
import { join } from 'node:path';
import { withLock } from '../../base/lock.js';
import { saveSetting } from '../../config/settings/save.js';
import { badArguments } from '../../protocol/errors.js';
import type { Directive } from '../../protocol/shapes.js';
import type { Args } from '../../protocol/commands.js';
import { clipEnd } from '../../base/clip.js';
import { columns } from '../../base/columns.js';
import { messageOf } from '../../base/errors.js';
import { reveal } from '../../base/sanitize.js';
import type { Config } from '../../config/config.js';
import type { ChangeIn, Queue, Staged, StagedWrites } from '../store/staged-writes.js';

/** What a feature knows of its own writes. */
export interface WriteQueue<Name extends Queue> {
  name: Name;
  staged: StagedWrites;
  /** What becomes of a write while approval is off. */
  otherwise: string;
  describe(change: ChangeIn<Name>): string;
  /** Against the files as they are now. */
  plan(change: ChangeIn<Name>): Promise<{ diff: string; apply(): Promise<unknown> }>;
}

export async function reviewQueue<Name extends Queue>(
  args: Args<'memory'>,
  config: Config,
  queue: WriteQueue<Name>,
): Promise<string | Directive> {
  switch (args.verb) {
    case '':
      return `${gateState(config, queue)}\n${listing(queue)}`;
    case 'pending':
      return listing(queue);
    case 'diff':
      return showDiffs(queue, args.write ?? 'all');
    case 'approve':
      return approve(config, queue, args.write);
    case 'reject': {
      const writes = chosen(queue, args.write);
      if (writes.length > 0) await queue.staged.remove(writes.map(({ id }) => id));
      return writes.map((staged) => `Rejected ${labelOf(queue, staged)}`).join('\n') || listing(queue);
    }
    case 'approval':
      if (args.state) await saveSetting(config, `${queue.name}.write_approval`, args.state === 'on');
      return gateState(config, queue);
  }
}

function gateState<Name extends Queue>(config: Config, queue: WriteQueue<Name>): string {
  const isOn = config.settings[`${queue.name}.write_approval`];
  return `Write approval is ${isOn ? 'on: writes wait here for you' : `off: ${queue.otherwise}`}.`;
}

function listing<Name extends Queue>(queue: WriteQueue<Name>): string {
  const rows = queue.staged.waiting(queue.name).map((staged) => [String(staged.id), summaryOf(queue, staged)]);
  return rows.length > 0
    ? `${columns(rows)}\n/${queue.name} diff ID shows one; approve or reject it.`
    : 'No write is waiting.';
}

function summaryOf<Name extends Queue>(queue: WriteQueue<Name>, { auto, change }: Staged<Name>): string {
  const words = queue.describe(change);
  return (auto ? '[auto] ' : '') + reveal(clipEnd(words.replaceAll('\n', '; '), 200));
}

const labelOf = <Name extends Queue>(queue: WriteQueue<Name>, staged: Staged<Name>) =>
  `${staged.id}: ${summaryOf(queue, staged)}`;

function chosen<Name extends Queue>(queue: WriteQueue<Name>, id: string): Staged<Name>[] {
  const waiting = queue.staged.waiting(queue.name);
  if (id.toLowerCase() === 'all') return waiting;
  const found = waiting.filter((staged) => String(staged.id) === id);
  if (found.length > 0) return found;
  throw badArguments(
    `No write "${id}" is waiting. Give a number from /${queue.name} pending, as in /${queue.name} diff ${waiting[0]?.id ?? 1}, or "all".`,
  );
}

async function showDiffs<Name extends Queue>(queue: WriteQueue<Name>, id: string): Promise<string | Directive> {
  const parts: string[] = [];
  for (const staged of chosen(queue, id)) {
    const diff = await queue.plan(staged.change).then(
      (planned) => planned.diff,
      (error: unknown) =>
        `It does not apply as things stand: ${messageOf(error)}\n${JSON.stringify(staged.change.write, null, 2)}\n`,
    );
    parts.push(`Write ${labelOf(queue, staged)}\n${reveal(diff)}`);
  }
  return parts.length > 0 ? { type: 'exec', output: parts.join('\n'), format: 'diff' } : listing(queue);
}

async function approve<Name extends Queue>(config: Config, queue: WriteQueue<Name>, id: string): Promise<string> {
  const { staged } = queue;
  const lines: string[] = [];
  for (const each of chosen(queue, id)) {
    // Two sessions may approve at once, and a patch must not apply twice.
    const line = await withLock(join(config.home.own, 'approving.lock'), async () => {
      if (!staged.waiting(queue.name).some((other) => other.id === each.id)) return `${each.id} was settled elsewhere.`;
      try {
        await (await queue.plan(each.change)).apply();
      } catch (error) {
        return `${each.id} failed, and is still waiting: ${messageOf(error)}`;
      }
      await staged.remove([each.id]);
      return `Saved ${labelOf(queue, each)}`;
    });
    lines.push(line);
  }
  return lines.join('\n') || listing(queue);
}
