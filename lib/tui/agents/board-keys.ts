// The board's cards lead to their sessions in the list, where they are answered, reviewed and merged.
import { nameOf, type Keystroke } from '../input/decoder.js';
import { actionFor, keyFor } from '../input/keymap.js';
import { step, withAgents, type State, type Step } from '../state/state.js';
import { cardsOf, chooseCard } from '../widgets/overlays/board.js';
import { ask, openList } from './acts.js';

/** Undefined leaves the key to the pager. */
export function onBoardKey(state: State, stroke: Keystroke): Step | undefined {
  const { overlay } = state;
  const action = stroke.type !== 'paste' && actionFor('board', nameOf(stroke));
  if (overlay?.kind !== 'pager' || !overlay.board || overlay.search?.isTyping || !action) return undefined;
  const { view, chosenId } = overlay.board;
  const cards = cardsOf(view);
  const at = cards.findIndex(({ id }) => id === chosenId);
  if (action === 'next-card') return step(chooseCard(state, cards[(at + 1) % cards.length]?.id));
  if (action === 'previous-card') return step(chooseCard(state, cards.at(Math.max(0, at) - 1)?.id));
  const run = (words: string) => ask(state, { what: 'card', line: `/kanban --board ${view.name} ${words}` });
  if (action === 'dispatch-all') return run('dispatch --follow');
  const card = cards[at];
  if (!card) return step({ ...state, hint: `Choose a card first, with ${keyFor('next-card')}` });
  if (action !== 'open-card') return run(`${action === 'dispatch-card' ? 'dispatch' : 'reopen'} ${card.id}`);
  const row = state.agents.rows?.find(({ id }) => id === card.session_id);
  if (!row) return step({ ...state, hint: `It has no session in the list; /kanban show ${card.id} tells more` });
  const opened = openList(state);
  return { ...opened, state: withAgents(opened.state, { chosenId: row.id }) };
}
