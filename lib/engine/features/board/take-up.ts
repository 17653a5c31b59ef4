// A message to the session of a card that its last run left blocked takes the card on from there.
import { announceSelf } from '../../../base/presence.js';
import type { TurnEnd } from '../../agent/conversation.js';
import type { Feed, Notify, Viewer } from '../../agent/feed.js';
import type { Services } from '../../agent/services.js';
import { blockingRun, type Card } from './cards.js';
import { endingOf, RunRecord } from './run-record.js';
import { Boards } from './store.js';

interface Worker {
  id: string;
  feed: Feed;
  services: Services;
  notify: Notify;
  interrupt(): void;
}

/** Resolves with what records the end of the turn, if there is such a card. */
export async function takeUp(worker: Worker): Promise<((end: TurnEnd) => Promise<unknown>) | undefined> {
  const { id, feed, services } = worker;
  const boards = new Boards(services.config.home, (message) => worker.notify('warning', message));
  const isOurs = (card: Card) => blockingRun(card)?.session_id === id;
  const board = boards.slugs.map((slug) => boards.open(slug)).find((each) => each.read().some(isOurs));
  const card = await board?.update((cards) => {
    const found = cards.find(isOurs);
    found?.runs.push({ holder: announceSelf(), started_at: Date.now(), session_id: id });
    return found && Object.assign(found, { status: 'running', reason: undefined });
  });
  if (!board || !card) return undefined;
  const record = new RunRecord(board, card, services.debugLog);
  record.log(`run ${card.runs.length} started with a reply`);
  const watcher = record.watchForStop(() => worker.interrupt());
  const viewer: Viewer = { attends: false, drives: false, send: (event) => record.hear(event) };
  feed.join(viewer);
  return (end) => {
    watcher.close();
    feed.leave(viewer);
    return record.end(endingOf(end));
  };
}
