import { toInertJson } from '../../../../base/json.js';
import { oneLine } from '../../../../base/sanitize.js';
import { block, type Card, dependsOn, findCard, finish, isOpen, Mistake } from '../cards.js';
import { cardsToRun, nothingToRun } from '../selection.js';
import type { Place, VerbHandlers } from './types.js';

const MAX_TITLE = 200;
const MAX_TEXT = 20_000;
const DEFAULT_RUNS = 4;
const MAX_RUNS = 20;

function bounded(text: string, what: string, limit = MAX_TEXT): string {
  if (!text.trim() || text.length > limit) throw new Mistake(`${what} has 1 to ${limit} characters.`);
  return text.trim();
}

function assigneeOf(name = 'none'): string | null {
  if (!/^[\p{L}\p{N}_.@-]{1,64}$/u.test(name)) throw new Mistake('An assignee is one word, such as a profile.');
  return name.toLowerCase() === 'none' ? null : name;
}

function requireState(card: Card, isFit: boolean): void {
  if (!isFit)
    throw new Mistake(`${card.id} is ${card.status === 'triage' ? 'in triage' : card.status}, so that does not apply.`);
}

/** Changes all of these cards or none, and reports them and any that became ready. */
async function changeCards({ board }: Place, ids: string[], change: (card: Card, cards: Card[]) => void) {
  const { changed, waiting } = await board.update((cards) => {
    const found = [...new Set(ids.map((id) => findCard(cards, id)))];
    const others = cards.filter((card) => card.status === 'todo' && !found.includes(card));
    for (const card of found) change(card, cards);
    return { changed: found, waiting: others };
  });
  return [...changed, ...waiting.filter(({ status }) => status === 'ready')]
    .map(({ id, title, status }) => `${id} "${title}": ${status}`)
    .join('\n');
}

export const WRITES = {
  async create(args, { board, asker }) {
    const details = {
      title: bounded(oneLine(args.title), 'A title', MAX_TITLE),
      body: args.body ? bounded(args.body, 'The body') : '',
      status: args.triage ? ('triage' as const) : ('todo' as const),
      assignee: assigneeOf(args.assignee),
      priority: args.priority ?? 0,
      folder: asker.cwd,
    };
    const card = await board.update((cards) => {
      const id = `t${cards.reduce((last, each) => Math.max(last, Number(each.id.slice(1))), 0) + 1}`;
      const parents = [...new Set(args.parent?.map((parent) => findCard(cards, parent).id))];
      const made: Card = { id, ...details, parents, created_at: Date.now(), comments: [], runs: [] };
      cards.push(made);
      return made;
    });
    return args.json ? toInertJson(card) : `Created ${card.id} "${card.title}": ${card.status}`;
  },

  async assign(args, place) {
    const assignee = assigneeOf(args.assignee);
    const report = await changeCards(place, [args.id], (card) => void (card.assignee = assignee));
    return `${report}, assigned to ${assignee ?? 'nobody'}`;
  },

  link: (args, place) =>
    changeCards(place, [args.second], (card, cards) => {
      const first = findCard(cards, args.first);
      if (dependsOn(cards, first, card))
        throw new Mistake(`That would make a cycle, in which ${card.id} waits for itself.`);
      requireState(card, isOpen(card) && card.status !== 'running');
      card.parents = [...new Set([...card.parents, first.id])];
    }),

  unlink: (args, place) =>
    changeCards(place, [args.second], (card, cards) => {
      const { id } = findCard(cards, args.first);
      if (!card.parents.includes(id)) throw new Mistake(`${card.id} does not wait for ${id}.`);
      card.parents = card.parents.filter((parent) => parent !== id);
    }),

  async comment({ id, text }, { board, asker }) {
    const comment = { author: asker.home.profile, at: Date.now(), text: bounded(text, 'A comment') };
    await board.update((cards) => findCard(cards, id).comments.push(comment));
    return `Commented on ${id}.`;
  },

  complete: ({ ids, result }, place) =>
    changeCards(place, ids, (card) => {
      requireState(card, isOpen(card));
      finish(card, result ? bounded(result, 'The result') : undefined);
    }),

  block: ({ id, reason }, place) =>
    changeCards(place, [id], (card) => {
      requireState(card, isOpen(card));
      block(card, bounded(reason || 'No reason was given.', 'A reason'));
    }),

  unblock: ({ ids }, place) =>
    changeCards(place, ids, (card) => {
      requireState(card, card.status === 'blocked' || card.status === 'triage');
      Object.assign(card, { status: 'todo', reason: undefined });
    }),

  reopen: ({ id, text }, place) =>
    changeCards(place, [id], (card) => {
      requireState(card, !isOpen(card));
      if (text)
        card.comments.push({ author: place.asker.home.profile, at: Date.now(), text: bounded(text, 'A comment') });
      Object.assign(card, { status: 'todo', completed_at: undefined, result: undefined, reason: undefined });
    }),

  archive: ({ ids }, place) => changeCards(place, ids, (card) => void (card.status = 'archived')),

  async 'boards create'({ slug }, { boards, asker }) {
    await boards.create(slug);
    return `Created the board ${slug}. To make it the current one: ${asker.prefix} boards switch ${slug}`;
  },

  async 'boards switch'({ slug }, { boards }) {
    await boards.switchTo(slug);
    return `The current board is ${slug}.`;
  },

  async dispatch({ ids = [], max, follow, dryRun }, { board, asker }) {
    const order = {
      ids,
      follow,
      max: max ?? Math.min(Math.max(ids.length, follow || !ids.length ? DEFAULT_RUNS : 0), MAX_RUNS),
    };
    if (order.max > MAX_RUNS) throw new Mistake(`--max is from 1 to ${MAX_RUNS}.`);
    const cards = board.read();
    const chosen = cardsToRun(cards, order, asker.home.profile);
    if (chosen.length === 0 && (dryRun || !follow)) return nothingToRun(cards);
    if (!dryRun) return asker.dispatch(board, order);
    return chosen.map(({ id, title }) => `Would start ${id} "${title}".`).join('\n');
  },
} satisfies Partial<VerbHandlers>;
