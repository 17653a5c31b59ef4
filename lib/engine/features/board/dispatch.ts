import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { announceSelf } from '../../../base/presence.js';
import { RequestError } from '../../../protocol/errors.js';
import { describeHeldBack } from '../../../protocol/held-back.js';
import { redact } from '../../../base/secrets/redact.js';
import { messageOf } from '../../../base/errors.js';
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import type { TurnEnd } from '../../agent/conversation.js';
import type { Services } from '../../agent/services.js';
import type { Permissions } from '../../agent/approvals/permissions.js';
import type { Listing, SessionWork, Work } from '../../agent/running-work.js';
import type { NamedModel } from '../../agent/model/choices.js';
import type { Notify, Viewer } from '../../agent/feed.js';
import type { OpenedSession, RunInNewSession } from '../feature.js';
import { repositoryAround, setUpTree, takeOver } from '../worktrees/index.js';
import { briefOf, cardsToRun, nothingToRun } from './selection.js';
import type { Board } from './store.js';
import type { Order } from './verbs/types.js';
import { block, type Card, findCard, finish, openRun, parentsOf, type Run } from './cards.js';
import { type Audience, Relay } from './relay.js';
import { appendLog, logEntryFor } from './run-log.js';

const MAX_SUMMARY = 4000;
const MAX_ANNOUNCED = 300;
const MAX_NAME = 40;

/** Claims cards under the board's lock, so that none starts twice. It returns while they run. */
export async function dispatchCards(dispatcher: Dispatcher, board: Board, order: Order): Promise<string> {
  if (dispatcher.permissions.mode === 'plan')
    throw new RequestError('command_unavailable', 'In plan mode a card could change nothing; leave plan mode first.');
  const { claimed, cards } = await board.update((all) => {
    const chosen = cardsToRun(all, order, dispatcher.services.config.home.profile);
    for (const card of chosen) {
      card.status = 'running';
      card.runs.push({ holder: announceSelf(), started_at: Date.now() });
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

type Ending = Required<Pick<Run, 'outcome' | 'summary'>>;

function endingOf({ outcome, text, reason: error, heldBack }: TurnEnd): Ending {
  if (outcome === 'failed') return { outcome, summary: error ?? 'The turn failed.' };
  if (outcome === 'interrupted') return { outcome: 'stopped', summary: error ?? 'The run was stopped.' };
  if (heldBack) {
    const lines = [...heldBack.map((work) => describeHeldBack(work)), text.trim()];
    return { outcome: 'blocked', summary: redact(lines.join('\n').trim()) };
  }
  // A turn that ran into a limit is complete, but its work is not.
  if (error) return { outcome: 'blocked', summary: error };
  const reason = /^[*_#> ]*BLOCKED[*_]*:[*_]*([^]*)/m.exec(text)?.[1]?.trim();
  return reason === undefined
    ? { outcome: 'done', summary: text.trim() }
    : { outcome: 'blocked', summary: reason || text };
}

/** What cards need of the session that dispatches them, whose mode and model they take. */
export interface Dispatcher extends Audience {
  services: Services;
  permissions: Permissions;
  work: SessionWork;
  chosenModel(): NamedModel | undefined;
  runInNewSession: RunInNewSession;
}

/** Takes one claimed card through a session of its own, to done or blocked. */
class CardRun {
  private readonly name: string;
  private relay: Relay | undefined;
  private unwatchSession: (() => void) | undefined;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly board: Board,
    private readonly card: Card,
  ) {
    this.name = `card ${card.id} "${clipEnd(card.title, MAX_NAME)}"`;
  }

  run(cards: Card[]): Promise<void> {
    const { dispatcher, card } = this;
    const wake = () => this.relay?.offerPrompts();
    return dispatcher.work.run({ kind: 'card', id: card.id, title: card.title, wake }, async (signal, listing) => {
      const ending = await this.work(cards, signal, listing).then(endingOf, (error: unknown): Ending => ({
        outcome: signal.aborted ? 'stopped' : 'failed',
        summary: signal.aborted ? 'The run was stopped.' : messageOf(error),
      }));
      this.log(`run ${card.runs.length} ended, ${ending.outcome}: ${ending.summary}`);
      await this.record(ending);
    });
  }

  private async work(cards: Card[], signal: AbortSignal, listing: Listing): Promise<TurnEnd> {
    const { dispatcher, card, board } = this;
    const watcher = this.watchBoard(listing.work);
    try {
      const repository = await repositoryAround(card.folder, signal);
      const { notes, ...worktree } = card.worktree
        ? await repository.reopen(card.worktree.name)
        : await repository.addLike(`${board.slug}-${card.id}`);
      await board.update((all) => void (findCard(all, card.id).worktree = worktree));
      this.log(`run ${card.runs.length} started in ${worktree.path}`);
      const news = await this.prepare(cards, worktree.path, notes, signal);
      const { model, provider } = dispatcher.chosenModel() ?? {};
      const request = { cwd: worktree.path, source: 'kanban', title: `${card.id} ${card.title}`, model, provider };
      return await dispatcher.runInNewSession(
        {
          ...request,
          prompt: [briefOf(cards, card), ...news].join('\n\n'),
          isAttended: true,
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
      this.log(text);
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

  /** Any process stops the run by moving the card out of `running`. */
  private watchBoard(work: Work): FSWatcher {
    const { board, card } = this;
    const check = () => {
      try {
        if (findCard(board.read(), card.id).status !== 'running') work.stop();
      } catch {
        work.stop();
      }
    };
    return watch(dirname(board.path), (_, file) => file === basename(board.path) && check()).on('error', check);
  }

  private async follow(worker: OpenedSession, listing: Listing): Promise<void> {
    listing.update({ workerSessionId: worker.id });
    const { choices, ownBypass } = this.dispatcher.permissions;
    worker.choose(choices);
    worker.permissions.ownBypass = ownBypass;
    const patienceMs = this.dispatcher.services.config.settings['approvals.timeout'] * 1000;
    const relay = (this.relay = new Relay(worker, this.dispatcher, this.name, patienceMs));
    const viewer: Viewer = {
      attends: false,
      drives: false,
      send: (event) => {
        relay.hear(event);
        const entry = logEntryFor(event);
        if (entry) this.log(entry);
        // While this viewer stays, the session cannot close.
        if (event.type === 'message.complete') this.unwatchSession?.();
      },
    };
    worker.feed.join(viewer);
    this.unwatchSession = () => {
      relay.withdraw();
      worker.feed.leave(viewer);
    };
    await this.board.update((all) =>
      Object.assign(openRun(findCard(all, this.card.id)) ?? {}, { session_id: worker.id }),
    );
  }

  private async record({ outcome, summary: whole }: Ending): Promise<void> {
    const summary = clipEnd(whole, MAX_SUMMARY);
    const { card, waiting } = await this.board.update((all) => {
      const found = findCard(all, this.card.id);
      Object.assign(openRun(found) ?? {}, { outcome, summary, ended_at: Date.now() });
      // What the user did to the card meanwhile stands.
      if (found.status === 'running') (outcome === 'done' ? finish : block)(found, summary);
      return { card: found, waiting: all.filter(({ status }) => status === 'todo') };
    });
    const freed = waiting.filter(({ status }) => status === 'ready').map(({ id }) => id);
    const lines = [
      `The ${this.name} is ${card.status}: ${clipEnd(oneLine(card.reason ?? summary), MAX_ANNOUNCED)}`,
      card.worktree && `Its work is in ${card.worktree.path}, on ${card.worktree.branch}.`,
      freed.length > 0 && `Now ready: ${freed.join(', ')}.`,
    ];
    this.dispatcher.notify(card.status === 'done' ? 'info' : 'warning', lines.filter(Boolean).join('\n'));
  }

  private log(text: string): void {
    try {
      appendLog(this.board.logPath(this.card), text);
    } catch (error) {
      this.dispatcher.services.debugLog("A card's log cannot be written", error);
    }
  }
}
