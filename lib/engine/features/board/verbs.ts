import { kanbanError, type KanbanVerb, parseKanban } from '../../../protocol/kanban.js';
import { Mistake } from './cards.js';
import { overview, REPORTS } from './reports.js';
import { Boards } from './store.js';
import { type Asker, optionOf, type Reply, type VerbHandler } from './verb.js';
import { WRITES } from './writes.js';

const HANDLERS: Record<KanbanVerb, VerbHandler> = { ...REPORTS, ...WRITES };

export async function runKanban(words: string[], asker: Asker): Promise<Reply> {
  const call = parseKanban(words, asker.prefix);
  const boards = new Boards(asker.home, asker.warn);
  try {
    const board = boards.open(optionOf(call, 'board'));
    const reply = await (call.verb ? HANDLERS[call.verb] : overview)({ ...call, asker, boards, board });
    return typeof reply === 'string' ? { output: reply } : reply;
  } catch (error) {
    throw error instanceof Mistake ? kanbanError(error.message, call.verb ?? 'list', asker.prefix) : error;
  }
}
