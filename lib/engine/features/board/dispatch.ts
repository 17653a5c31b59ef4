import { announceSelf } from '../../../base/presence.js';
import { RequestError } from '../../../protocol/errors.js';
import { messageOf } from '../../../base/errors.js';
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import type { TurnEnd } from '../../agent/conversation.js';
import type { Services } from '../../agent/services.js';
import type { Permissions } from '../../agent/approvals/permissions.js';
import type { Listing, SessionWork } from '../../agent/running-work.js';
import type { NamedModel } from '../../agent/model/choices.js';
import type { Notify, Viewer } from '../../agent/feed.js';
import type { OpenedSession, RunInNewSession } from '../feature.js';
import { repositoryAround, setUpTree, takeOver } from '../worktrees/index.js';
import { briefOf, cardsToRun, nothingToRun } from './selection.js';
import type { Board } from './store.js';
import type { Order } from './verbs/types.js';
import { type Card, findCard, needsYou, parentsOf } from './cards.js';
import { type Audience, Relay } from './relay.js';
import { type Ending, endingOf, RunRecord } from './run-record.js';

const MAX_ANNOUNCED = 300;
const MAX_NAME = 40;

/** One pass. It returns while the cards run. */
export async function dispatchCards(dispatcher: Dispatcher, board: Board, order: Order): Promise<string> {
  const { profile } = dispatcher.services.config.home;
  const started = await startCards(dispatcher, board, (cards) => cardsToRun(cards, order, profile));
  return started.join('\n') || nothingToRun(board.read());
}

/**
 * Claims cards under the board's lock, so that none starts twice, and resolves with a line for each. `afterEach` runs
 * while the card that has ended still keeps the session open.
 */
export async function startCards(
  dispatcher: Dispatcher,
  board: Board,
  choose: (cards: Card[]) => Card[],
  afterEach?: () => Promise<void>,
): Promise<string[]> {
  if (dispatcher.permissions.mode === 'plan')
    throw new RequestError('command_unavailable', 'In plan mode a card could change nothing; leave plan mode first.');
  const { claimed, cards } = await board.update((all) => {
    const chosen = choose(all);
    for (const card of chosen) {
      card.status = 'running';
      card.runs.push({ holder: announceSelf(), started_at: Date.now() });
    }
    return { claimed: chosen, cards: all };
  });
  for (const card of claimed) {
    new CardRun(dispatcher, board, card)
      .run(cards, afterEach)
      .catch((error: unknown) => dispatcher.notify('error', `Card ${card.id}: ${messageOf(error)}`));
  }
  return claimed.map(({ id, title }) => `Started ${id} "${title}".`);
}

/** What the engine lends to the board. */
export interface Runner {
  runInNewSession: RunInNewSession;
  isDraining: () => boolean;
}

/** What cards need of the session that dispatches them, whose mode and model they take. */
export interface Dispatcher extends Audience, Runner {
  services: Services;
  permissions: Permissions;
  work: SessionWork;
  chosenModel(): NamedModel | undefined;
}

/** Takes one claimed card through a session of its own, to done or blocked. */
class CardRun {
  private readonly name: string;
  private readonly record: RunRecord;
  private relay: Relay | undefined;
  private unwatchSession: (() => void) | undefined;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly board: Board,
    private readonly card: Card,
  ) {
    this.name = `card ${card.id} "${clipEnd(card.title, MAX_NAME)}"`;
    this.record = new RunRecord(board, card, dispatcher.services.debugLog);
  }

  run(cards: Card[], afterwards?: () => Promise<void>): Promise<void> {
    const { dispatcher, card } = this;
    const wake = () => this.relay?.offerPrompts();
    return dispatcher.work.run({ kind: 'card', id: card.id, title: card.title, wake }, async (signal, listing) => {
      const ending = await this.work(cards, signal, listing).then(endingOf, (error: unknown): Ending => ({
        outcome: signal.aborted ? 'stopped' : 'failed',
        summary: signal.aborted ? 'The run was stopped.' : messageOf(error),
      }));
      await this.announce(ending);
      await afterwards?.();
    });
  }

  private async work(cards: Card[], signal: AbortSignal, listing: Listing): Promise<TurnEnd> {
    const { dispatcher, card, board } = this;
    const watcher = this.record.watchForStop(() => listing.work.stop());
    try {
      const repository = await repositoryAround(card.folder, signal);
      const { notes, ...worktree } = card.worktree
        ? await repository.reopen(card.worktree.name)
        : await repository.addLike(`${board.slug}-${card.id}`);
      await board.update((all) => void (findCard(all, card.id).worktree = worktree));
      this.record.log(`run ${card.runs.length} started in ${worktree.path}`);
      const news = await this.prepare(cards, worktree.path, notes, signal);
      const { model, provider } = dispatcher.chosenModel() ?? {};
      const request = { cwd: worktree.path, source: 'kanban', title: `${card.id} ${card.title}`, model, provider };
      return await dispatcher.runInNewSession(
        {
          ...request,
          prompt: [briefOf(cards, card), ...news].join('\n\n'),
          isAttended: true,
          overrides: dispatcher.services.config.overrides.layers,
          onOpen: (worker) => this.follow(worker, listing),
        },
        signal,
      );
    } finally {
      watcher.close();
      this.unwatchSession?.();
    }
  }

  /** The set-up command comes first, so that it runs nothing that another card wrote. Returns news for the model. */
  private async prepare(cards: Card[], path: string, notes: string[], signal: AbortSignal): Promise<string[]> {
    const { services, permissions } = this.dispatcher;
    const notify: Notify = (level, text) => {
      this.record.log(text);
      if (level !== 'info') this.dispatcher.notify(level, `Card ${this.card.id}: ${text}`);
    };
    for (const note of notes) notify('warning', note);
    const parts = { config: services.config, environment: () => permissions.environment(), notify };
    const earlier = parentsOf(cards, this.card).flatMap(({ title, worktree }) =>
      worktree ? { ...worktree, title } : [],
    );
    const problem = await setUpTree(path, parts, signal);
    return [problem ?? [], (earlier.length > 0 && (await takeOver(path, earlier, signal))) || []].flat();
  }

  private async follow(worker: OpenedSession, listing: Listing): Promise<void> {
    listing.update({ workerSessionId: worker.id });
    const { choices, chosenMode, ownBypass } = this.dispatcher.permissions;
    worker.choose({ ...choices, mode: chosenMode });
    worker.permissions.ownBypass = ownBypass;
    const patienceMs = this.dispatcher.services.config.settings['approvals.timeout'] * 1000;
    const relay = (this.relay = new Relay(worker, this.dispatcher, this.name, patienceMs));
    const viewer: Viewer = {
      attends: false,
      drives: false,
      send: (event) => {
        relay.hear(event);
        this.record.hear(event);
        // While this viewer stays, the session cannot close.
        if (event.type === 'message.complete') this.unwatchSession?.();
      },
    };
    worker.feed.join(viewer);
    this.unwatchSession = () => {
      relay.withdraw();
      worker.feed.leave(viewer);
    };
    await this.record.amend({ session_id: worker.id });
  }

  private async announce(ending: Ending): Promise<void> {
    const { card, freed } = await this.record.end(ending);
    const question = needsYou(card);
    const lines = [
      question
        ? `The ${this.name} needs you: ${question} Answer in session ${card.runs.at(-1)?.session_id}, and it goes on.`
        : `The ${this.name} is ${card.status}: ${clipEnd(oneLine(card.reason ?? ending.summary), MAX_ANNOUNCED)}`,
      card.worktree && `Its work is in ${card.worktree.path}, on ${card.worktree.branch}.`,
      freed.length > 0 && `Now ready: ${freed.map(({ id }) => id).join(', ')}.`,
    ];
    this.dispatcher.notify(card.status === 'done' ? 'info' : 'warning', lines.filter(Boolean).join('\n'));
  }
}
