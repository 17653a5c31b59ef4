import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import { clipEnd } from '../../../base/clip.js';
import { messageOf } from '../../../base/errors.js';
import { oneLine } from '../../../base/sanitize.js';
import { lastEntry } from '../../agent/context/conversation.js';
import type { Viewer } from '../../agent/session/feed.js';
import type { Session } from '../../agent/session/session.js';
import { Automation, type ErrandEnd } from '../../agent/own-sessions.js';
import { Repository } from '../worktrees/repository.js';
import { block, type Card, findCard, finish, openRun, parentsOf, type Run } from './cards.js';
import { DispatchedCards } from './extension.js';
import { Relay } from './relay.js';
import { appendLog, logEntryFor } from './run-log.js';
import { briefOf } from './selection.js';
import type { Board } from './store.js';

const MAX_SUMMARY = 4000;
const MAX_ANNOUNCED = 300;
const MAX_NAME = 40;

type Ending = Required<Pick<Run, 'outcome' | 'summary'>>;

function endingOf({ outcome, text, error }: ErrandEnd): Ending {
  if (outcome === 'failed') return { outcome, summary: error ?? 'The turn failed.' };
  if (outcome === 'interrupted') return { outcome: 'stopped', summary: error ?? 'The run was stopped.' };
  if (error) return { outcome: 'blocked', summary: error };
  const reason = /^[*_#> ]*BLOCKED[*_]*:[*_]*([^]*)/m.exec(text)?.[1]?.trim();
  return reason === undefined
    ? { outcome: 'done', summary: text.trim() }
    : { outcome: 'blocked', summary: reason || text };
}

/** Takes one claimed card through a session of its own, to done or blocked. */
export class CardRun {
  private readonly stop = new AbortController();
  private readonly name: string;
  private worker: Session | undefined;
  private relay: Relay | undefined;
  private unwatchSession: (() => void) | undefined;

  constructor(
    private readonly dispatcher: Session,
    private readonly board: Board,
    private readonly card: Card,
  ) {
    this.name = `card ${card.id} "${clipEnd(card.title, MAX_NAME)}"`;
  }

  offerPrompts(): void {
    this.relay?.offerPrompts();
  }

  async run(cards: Card[]): Promise<void> {
    const { dispatcher, card } = this;
    const { running } = dispatcher.extension(DispatchedCards);
    running.add(this);
    try {
      const ending = await this.work(cards).then(endingOf, (error: unknown): Ending => ({
        outcome: this.stop.signal.aborted ? 'stopped' : 'failed',
        summary: this.stop.signal.aborted ? 'The run was stopped.' : messageOf(error),
      }));
      this.log(`run ${card.runs.length} ended, ${ending.outcome}: ${ending.summary}`);
      await this.record(ending);
    } finally {
      running.delete(this);
      dispatcher.publishState();
    }
  }

  private async work(cards: Card[]): Promise<ErrandEnd> {
    const { dispatcher, card, board, stop } = this;
    const watcher = this.watchBoard();
    try {
      const repository = await Repository.around(card.folder, stop.signal);
      const [first] = parentsOf(cards, card).flatMap(({ worktree }) => worktree?.branch ?? []);
      const worktree = card.worktree
        ? await repository.reopen(card.worktree.name)
        : await repository.add(await repository.freeName(`${board.slug}-${card.id}`), first);
      await board.update((all) => void (findCard(all, card.id).worktree = worktree));
      this.log(`run ${card.runs.length} started in ${worktree.path}`);
      const { model, provider } = lastEntry(dispatcher.log.branch, 'model') ?? {};
      const errand = { cwd: worktree.path, source: 'kanban', title: `${card.id} ${card.title}`, model, provider };
      const end = await dispatcher
        .extension(Automation)
        .sessions.run(
          { ...errand, prompt: briefOf(cards, card), isAttended: true, onOpen: (worker) => this.follow(worker) },
          stop.signal,
        );
      // A turn that ran into a limit is complete, but its work is not.
      return { ...end, error: this.worker?.turns.lastTurnEnd?.reason };
    } finally {
      watcher.close();
      this.unwatchSession?.();
    }
  }

  /** Any process stops the run by moving the card out of `running`. */
  private watchBoard(): FSWatcher {
    const { board, card, stop } = this;
    const check = () => {
      try {
        if (findCard(board.read(), card.id).status !== 'running') stop.abort();
      } catch {
        stop.abort();
      }
    };
    return watch(dirname(board.path), (_, file) => file === basename(board.path) && check()).on('error', check);
  }

  private async follow(worker: Session): Promise<void> {
    const { choices, ownBypass } = this.dispatcher.permissions;
    this.worker = worker;
    worker.choose(choices);
    worker.permissions.ownBypass = ownBypass;
    const relay = (this.relay = new Relay(worker, this.dispatcher, this.name));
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
