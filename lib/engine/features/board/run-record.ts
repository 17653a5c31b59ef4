// Keeps the board and the log up to date with one run of a card.
import type { FSWatcher } from 'node:fs';
import { clipEnd } from '../../../base/clip.js';
import { oneLine } from '../../../base/sanitize.js';
import { redact } from '../../../base/secrets/redact.js';
import type { SessionEvent } from '../../../protocol/events.js';
import { describeHeldBack } from '../../../protocol/held-back.js';
import type { TurnEnd } from '../../agent/conversation.js';
import { closingQuestion, obstacleIn } from '../../agent/last-words.js';
import type { Services } from '../../agent/services.js';
import { block, type Card, findCard, finish, openRun, type Run } from './cards.js';
import { appendLog, logEntryFor } from './run-log.js';
import type { Board } from './store.js';

const MAX_SUMMARY = 4000;
const MAX_WANTED = 200;

export type Ending = Required<Pick<Run, 'outcome' | 'summary'>> & Pick<Run, 'wants'>;

const briefly = (text: string) => clipEnd(oneLine(redact(text)), MAX_WANTED);

export function endingOf({ outcome, text, reason: error, heldBack }: TurnEnd): Ending {
  if (outcome === 'failed') return { outcome, summary: error ?? 'The turn failed.' };
  if (outcome === 'interrupted') return { outcome: 'stopped', summary: error ?? 'The run was stopped.' };
  if (heldBack) {
    const lines = [...heldBack.map((work) => describeHeldBack(work)), text.trim()];
    return { outcome: 'blocked', summary: redact(lines.join('\n').trim()) };
  }
  // A turn that ran into a limit is complete, but its work is not.
  const obstacle = error ?? obstacleIn(text);
  if (obstacle) return { outcome: 'blocked', summary: obstacle };
  const question = closingQuestion(text);
  return { outcome: question ? 'blocked' : 'done', summary: text.trim(), wants: question && briefly(question) };
}

export class RunRecord {
  private readonly openPrompts = new Map<string, string>();
  private writes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly board: Board,
    private readonly card: Card,
    private readonly debugLog: Services['debugLog'],
  ) {}

  /** Any process stops the run by moving the card out of `running`. */
  watchForStop(stop: () => void): FSWatcher {
    return this.board.watch(() => {
      try {
        if (findCard(this.board.read(), this.card.id).status !== 'running') stop();
      } catch {
        stop();
      }
    });
  }

  hear(event: SessionEvent): void {
    const entry = logEntryFor(event);
    if (entry) this.log(entry);
    const { type, payload } = event;
    if (type === 'approval.request') this.openPrompts.set(payload.prompt_id, payload.command || payload.tool);
    else if (type === 'clarify.request')
      this.openPrompts.set(payload.prompt_id, payload.kind === 'clarify' ? payload.question : payload.title);
    else if (type === 'approval.settled' || type === 'clarify.settled') this.openPrompts.delete(payload.prompt_id);
    else return;
    const [first] = this.openPrompts.values();
    this.amend({ wants: first && briefly(first) }).catch((error: unknown) =>
      this.debugLog('The board cannot be told what a card waits for', error),
    );
  }

  amend(changes: Partial<Run>): Promise<unknown> {
    return this.write((cards) => Object.assign(openRun(findCard(cards, this.card.id)) ?? {}, changes));
  }

  /** Resolves with the card as it then is, and the cards that this has made ready. */
  async end({ outcome, summary: whole, wants }: Ending): Promise<{ card: Card; freed: Card[] }> {
    this.log(`run ${this.card.runs.length} ended, ${outcome}: ${whole}`);
    const summary = clipEnd(whole, MAX_SUMMARY);
    const { card, waiting } = await this.write((cards) => {
      const found = findCard(cards, this.card.id);
      Object.assign(openRun(found) ?? {}, { outcome, summary, wants, ended_at: Date.now() });
      // What the user did to the card meanwhile stands.
      if (found.status === 'running') (outcome === 'done' ? finish : block)(found, summary);
      return { card: found, waiting: cards.filter(({ status }) => status === 'todo') };
    });
    return { card, freed: waiting.filter(({ status }) => status === 'ready') };
  }

  log(text: string): void {
    try {
      appendLog(this.board.logPath(this.card), text);
    } catch (error) {
      this.debugLog("A card's log cannot be written", error);
    }
  }

  /** In order, which the board's lock alone does not promise. */
  private write<Outcome>(change: (cards: Card[]) => Outcome): Promise<Outcome> {
    const writing = this.writes.then(() => this.board.update(change));
    this.writes = writing.catch(() => {});
    return writing;
  }
}
