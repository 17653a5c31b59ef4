import { ownIdentity } from '../../../base/processes.js';
import { RequestError } from '../../../protocol/errors.js';
import { messageOf } from '../../../base/errors.js';
import { CardRun, type Dispatcher } from './card-run.js';
import { cardsToRun, nothingToRun } from './selection.js';
import type { Board } from './store.js';
import type { Order } from './verb.js';

/** Claims cards under the board's lock, so that none starts twice. It returns while they run. */
export async function dispatchCards(dispatcher: Dispatcher, board: Board, order: Order): Promise<string> {
  if (dispatcher.permissions.mode === 'plan')
    throw new RequestError('command_unavailable', 'In plan mode a card could change nothing; leave plan mode first.');
  const { claimed, cards } = await board.update((all) => {
    const chosen = cardsToRun(all, order, dispatcher.services.config.home.profile);
    for (const card of chosen) {
      card.status = 'running';
      card.runs.push({ holder: ownIdentity(), started_at: Date.now() });
    }
    return { claimed: chosen, cards: all };
  });
  for (const card of claimed) {
    new CardRun(dispatcher, board, card)
      .run(cards)
      .catch((error: unknown) => dispatcher.notify('error', `Card ${card.id}: ${messageOf(error)}`));
  }
  return claimed.map(({ id, title }) => `Started ${id} "${title}".`).join('\n') || nothingToRun(cards);
}
