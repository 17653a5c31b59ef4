// Which cards a dispatch takes, and what their sessions are told.
import { clipEnd } from '../../../base/clip.js';
import { type Card, findCard, inWorkOrder, Mistake, openRun, parentsOf } from './cards.js';
import type { Order } from './verbs/types.js';

const MAX_EARLIER_WORDS = 2000;

// A card that was stopped and unblocked at once may still have its last run winding up.
export const canStart = (card: Card) => card.status === 'ready' && !openRun(card);

export function cardsToRun(cards: Card[], { ids, max }: Order, profile: string): Card[] {
  const named = [...new Set(ids.map((id) => findCard(cards, id)))];
  const unfit = named.find((card) => !canStart(card));
  if (unfit)
    throw new Mistake(`Only a ready card can start, and ${unfit.id} is ${openRun(unfit) ? 'running' : unfit.status}.`);
  const ours = cards.filter((card) => canStart(card) && (card.assignee ?? profile) === profile);
  return (named.length > 0 ? named : inWorkOrder(ours)).slice(0, max);
}

export function nothingToRun(cards: Card[]): string {
  const others = cards.filter(canStart).map(({ id, assignee }) => `${id} (${assignee})`);
  if (others.length === 0) return 'No card is ready.';
  return `The ready cards are assigned to others: ${others.join(', ')}. Name one to start it here.`;
}

export function briefOf(cards: Card[], card: Card): string {
  const list = (title: string, lines: string[]) => lines.length > 0 && `${title}\n- ${lines.join('\n- ')}`;
  const short = (text = 'no result was recorded') => clipEnd(text, MAX_EARLIER_WORDS);
  return [
    `Card ${card.id}: ${card.title}`,
    card.body,
    list(
      'It follows these cards:',
      parentsOf(cards, card).map(({ id, title, result, worktree }) => {
        const place = worktree ? ` (branch ${worktree.branch}, in ${worktree.path})` : '';
        return `${id} "${title}"${place}: ${short(result)}`;
      }),
    ),
    list(
      'Earlier runs:',
      card.runs.flatMap(({ outcome, summary }) => (outcome ? `${outcome}: ${short(summary)}` : [])),
    ),
    list(
      'Comments:',
      card.comments.map(({ author, text }) => `${author}: ${text}`),
    ),
    'Your workspace is a git worktree with a branch for this card alone. Do the work there and commit it; do not ' +
      'merge it elsewhere or push it. End with a short summary. If you could not finish, begin a line of it with ' +
      '"BLOCKED:" and say why. End with a question only if you need the answer to finish.',
  ]
    .filter(Boolean)
    .join('\n\n');
}
