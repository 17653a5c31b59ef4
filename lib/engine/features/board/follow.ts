// A dispatch that goes on as cards become ready.
import type { FSWatcher } from 'node:fs';
import { messageOf } from '../../../base/errors.js';
import type { Listing } from '../../agent/running-work.js';
import { type Card, dependsOn, findCard, inWorkOrder, isOpen } from './cards.js';
import { type Dispatcher, dispatchCards, startCards } from './dispatch.js';
import { canStart, nothingToRun } from './selection.js';
import type { Board } from './store.js';
import type { Order } from './verbs/types.js';

export function dispatch(dispatcher: Dispatcher, board: Board, order: Order): Promise<string> {
  return order.follow ? new Follower(dispatcher, board, order).start() : dispatchCards(dispatcher, board, order);
}

/** It takes only cards that were there when it began, so that nobody else's new card runs with its powers. */
class Follower {
  private readonly ids: Set<string>;
  private readonly max: number;
  private listing: Listing | undefined;
  private watcher: FSWatcher | undefined;
  private passes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly board: Board,
    { ids, max }: Order,
  ) {
    const cards = board.read();
    const { profile } = dispatcher.services.config.home;
    const named = ids.map((id) => findCard(cards, id));
    const isOurs = (card: Card) =>
      named.includes(card) ||
      ((card.assignee ?? profile) === profile &&
        (named.length === 0 || named.some((first) => dependsOn(cards, card, first))));
    this.ids = new Set(cards.flatMap((card) => (isOpen(card) && isOurs(card) ? card.id : [])));
    this.max = max;
  }

  async start(): Promise<string> {
    const { dispatcher, board } = this;
    if (this.ids.size === 0) return nothingToRun(board.read());
    for (const earlier of dispatcher.work.list('dispatch')) if (earlier.id === board.slug) earlier.stop();
    // The cards keep the session open; this by itself does not.
    const details = { kind: 'dispatch', id: board.slug, title: `Board ${board.slug}`, isDormant: true } as const;
    this.listing = dispatcher.work.add(details, () => this.stop());
    this.watcher = board.watch(() => void this.goOn());
    const first = this.pass();
    this.passes = first.catch(() => this.stop());
    return [...(await first), `The others start as they become ready, ${this.max} at a time; /stop ends that.`].join(
      '\n',
    );
  }

  private stop(): void {
    this.watcher?.close();
    this.listing?.end();
    this.listing = undefined;
  }

  private async goOn(): Promise<void> {
    const { notify } = this.dispatcher;
    this.passes = this.passes
      .then(() => this.pass())
      .then(
        (started) => started.length > 0 && notify('info', started.join('\n')),
        (error: unknown) => {
          this.stop();
          notify('error', `No more cards are started: ${messageOf(error)}`);
        },
      );
    await this.passes;
  }

  private async pass(): Promise<string[]> {
    const choose = (cards: Card[]) => {
      const ours = cards.filter(({ id }) => this.ids.has(id));
      if (!ours.some(isOpen) || this.dispatcher.isDraining()) this.stop();
      const room = this.listing ? this.max - ours.filter(({ status }) => status === 'running').length : 0;
      return inWorkOrder(ours.filter(canStart)).slice(0, Math.max(room, 0));
    };
    // Every write wakes the watcher, so none is made for nothing.
    if (!this.listing || choose(this.board.read()).length === 0) return [];
    return startCards(this.dispatcher, this.board, choose, () => this.goOn());
  }
}
