import { type Args, misuse } from '../../../../protocol/commands.js';
import { Mistake } from '../cards.js';
import { REPORTS } from './reports.js';
import { Boards } from '../store.js';
import type { Asker, Reply, VerbHandlers } from './types.js';
import { WRITES } from './writes.js';

const HANDLERS: VerbHandlers = { ...REPORTS, ...WRITES };

export async function runKanban(args: Args<'kanban'>, asker: Asker): Promise<Reply> {
  const boards = new Boards(asker.home, asker.warn);
  try {
    const reply = await HANDLERS[args.verb](args as never, { asker, boards, board: boards.open(args.board) });
    return typeof reply === 'string' ? { output: reply } : reply;
  } catch (error) {
    throw error instanceof Mistake ? misuse('kanban', args.verb || 'list', error.message, asker.prefix) : error;
  }
}
