import { columns } from '../../../base/columns.js';
import { toInertJson } from '../../../base/json.js';
import { oneLine } from '../../../base/sanitize.js';
import { block, type Card, dependsOn, findCard, finish, Mistake } from './cards.js';
import { cardsToRun, nothingToRun } from './selection.js';
import { numberOf, optionOf, type VerbCall, type VerbHandler } from './verb.js';

const MAX_TITLE = 200;
const MAX_TEXT = 20_000;
const DEFAULT_RUNS = 4;
const MAX_RUNS = 20;

function bounded(text: string, what: string, limit = MAX_TEXT): string {
  if (!text.trim() || text.length > limit) throw new Mistake(`${what} has 1 to ${limit} characters.`);
  return text.trim();
}

function textOption(call: VerbCall, name: string): string | undefined {
  const text = optionOf(call, name);
  return text ? bounded(text, `The ${name}`) : undefined;
}

function assigneeOf(name = 'none'): string | null {
  if (!/^[\p{L}\p{N}_.@-]{1,64}$/u.test(name)) throw new Mistake('An assignee is one word, such as a profile.');
  return name.toLowerCase() === 'none' ? null : name;
}

function requireState(card: Card, isFit: boolean): void {
  if (!isFit)
    throw new Mistake(`${card.id} is ${card.status === 'triage' ? 'in triage' : card.status}, so that does not apply.`);
}

const isOpen = ({ status }: Card) => status !== 'done' && status !== 'archived';

/** Changes all of these cards or none, and reports them and any that became ready. */
async function changeCards({ board }: VerbCall, ids: string[], change: (card: Card, cards: Card[]) => void) {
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
  async create(call) {
    const { words, options, board, asker } = call;
    const details = {
      title: bounded(oneLine(words.join(' ')), 'A title', MAX_TITLE),
      body: textOption(call, 'body') ?? '',
      status: options.has('triage') ? ('triage' as const) : ('todo' as const),
      assignee: assigneeOf(optionOf(call, 'assignee')),
      priority: numberOf(call, 'priority', 0),
      folder: asker.cwd,
    };
    const card = await board.update((cards) => {
      const id = `t${cards.reduce((last, each) => Math.max(last, Number(each.id.slice(1))), 0) + 1}`;
      const parents = [...new Set(options.get('parent')?.map((parent) => findCard(cards, parent).id))];
      const made: Card = { id, ...details, parents, created_at: Date.now(), comments: [], runs: [] };
      cards.push(made);
      return made;
    });
    return options.has('json') ? toInertJson(card) : `Created ${card.id} "${card.title}": ${card.status}`;
  },

  async assign(call) {
    const assignee = assigneeOf(call.words[1]);
    const report = await changeCards(call, call.words.slice(0, 1), (card) => void (card.assignee = assignee));
    return `${report}, assigned to ${assignee ?? 'nobody'}`;
  },

  link: (call) =>
    changeCards(call, call.words.slice(1), (card, cards) => {
      const first = findCard(cards, call.words[0]);
      if (dependsOn(cards, first, card))
        throw new Mistake(`That would make a cycle, in which ${card.id} waits for itself.`);
      requireState(card, isOpen(card) && card.status !== 'running');
      card.parents = [...new Set([...card.parents, first.id])];
    }),

  unlink: (call) =>
    changeCards(call, call.words.slice(1), (card, cards) => {
      const { id } = findCard(cards, call.words[0]);
      if (!card.parents.includes(id)) throw new Mistake(`${card.id} does not wait for ${id}.`);
      card.parents = card.parents.filter((parent) => parent !== id);
    }),

  async comment({ board, asker, words: [id, ...text] }) {
    const comment = { author: asker.home.profile, at: Date.now(), text: bounded(text.join(' '), 'A comment') };
    await board.update((cards) => findCard(cards, id).comments.push(comment));
    return `Commented on ${id}.`;
  },

  complete: (call) =>
    changeCards(call, call.words, (card) => {
      requireState(card, isOpen(card));
      finish(card, textOption(call, 'result'));
    }),

  block: (call) =>
    changeCards(call, call.words.slice(0, 1), (card) => {
      requireState(card, isOpen(card));
      block(card, bounded(call.words.slice(1).join(' ') || 'No reason was given.', 'A reason'));
    }),

  unblock: (call) =>
    changeCards(call, call.words, (card) => {
      requireState(card, card.status === 'blocked' || card.status === 'triage');
      Object.assign(card, { status: 'todo', reason: undefined });
    }),

  archive: (call) => changeCards(call, call.words, (card) => void (card.status = 'archived')),

  async boards({ boards, asker, words: [action = 'list', slug] }) {
    if (action === 'create' && slug !== undefined) {
      await boards.create(slug);
      return `Created the board ${slug}. To make it the current one: ${asker.prefix} boards switch ${slug}`;
    }
    if (action === 'switch' && slug !== undefined) {
      await boards.switchTo(slug);
      return `The current board is ${slug}.`;
    }
    if (action !== 'list' || slug !== undefined) throw new Mistake('boards takes list, create SLUG or switch SLUG.');
    const { current, slugs } = boards;
    const openOn = (name: string) => boards.open(name).read().filter(isOpen).length;
    return columns(slugs.map((name) => [name, `${openOn(name)} open`, name === current ? 'current' : '']));
  },

  async dispatch(call) {
    const { board, asker, words: ids, options } = call;
    const order = { ids, max: numberOf(call, 'max', Math.min(ids.length || DEFAULT_RUNS, MAX_RUNS)) };
    if (order.max < 1 || order.max > MAX_RUNS) throw new Mistake(`--max is from 1 to ${MAX_RUNS}.`);
    const cards = board.read();
    const chosen = cardsToRun(cards, order, asker.home.profile);
    if (chosen.length === 0) return nothingToRun(cards);
    if (!options.has('dry-run')) return asker.dispatch(board, order);
    return chosen.map(({ id, title }) => `Would start ${id} "${title}".`).join('\n');
  },
} satisfies Record<string, VerbHandler>;
