import * as z from 'zod';
import { isPresent } from '../../../base/presence.js';

export const STATES = ['triage', 'todo', 'ready', 'running', 'blocked', 'done', 'archived'] as const;

const Run = z.object({
  /** The process that claimed the card, as a lock names it. */
  holder: z.string(),
  started_at: z.number(),
  ended_at: z.number().optional(),
  outcome: z.enum(['done', 'blocked', 'failed', 'stopped', 'lost']).optional(),
  session_id: z.string().optional(),
  summary: z.string().optional(),
  /** The request that it waits with, or the question that it ended with. */
  wants: z.string().optional(),
});
export type Run = z.infer<typeof Run>;

const Card = z.object({
  id: z.string().regex(/^t\d+$/),
  title: z.string(),
  body: z.string(),
  status: z.enum(STATES),
  assignee: z.string().nullable(),
  priority: z.number(),
  /** The cards that must be done first. */
  parents: z.array(z.string()),
  /** Where it was made, which names the repository to work in. */
  folder: z.string(),
  created_at: z.number(),
  completed_at: z.number().optional(),
  result: z.string().optional(),
  /** Why it is blocked. */
  reason: z.string().optional(),
  worktree: z.object({ name: z.string(), path: z.string(), branch: z.string() }).optional(),
  comments: z.array(z.object({ author: z.string(), at: z.number(), text: z.string() })),
  runs: z.array(Run),
});
export type Card = z.infer<typeof Card>;

export const Cards = z.object({ cards: z.array(Card) });

/** A mistake in what was asked. The caller adds an example of the verb. */
export class Mistake extends Error {}

export function findCard(cards: Card[], id = ''): Card {
  const card = cards.find((each) => each.id === id.toLowerCase());
  if (!card) throw new Mistake(`There is no card "${id}" on this board; the verb list shows the ids.`);
  return card;
}

export function openRun(card: Card): Run | undefined {
  return card.runs.find(({ outcome }) => !outcome);
}

/** The last run, if that is why the card is blocked, and not the user's own word. */
export function blockingRun({ status, reason, runs }: Card): Run | undefined {
  const run = runs.at(-1);
  return status === 'blocked' && run?.outcome && run.summary === reason ? run : undefined;
}

export function needsYou(card: Card): string | undefined {
  return (card.status === 'running' ? openRun(card) : blockingRun(card))?.wants;
}

export function parentsOf(cards: Card[], card: Card): Card[] {
  return card.parents.flatMap((id) => cards.find((each) => each.id === id) ?? []);
}

/** A card that was archived unfinished still holds up those after it. */
export function unfinishedParents(cards: Card[], card: Card): Card[] {
  return parentsOf(cards, card).filter(({ completed_at }) => completed_at === undefined);
}

export function dependsOn(cards: Card[], card: Card, other: Card): boolean {
  const reached = new Set([card]);
  for (const each of reached) for (const parent of parentsOf(cards, each)) reached.add(parent);
  return reached.has(other);
}

export function inWorkOrder(cards: Card[]): Card[] {
  return cards.toSorted((a, b) => b.priority - a.priority);
}

export function finish(card: Card, result: string | undefined): void {
  Object.assign(card, { status: 'done', completed_at: Date.now(), result, reason: undefined });
}

export function block(card: Card, reason: string): void {
  Object.assign(card, { status: 'blocked', reason });
}

/** Applies what follows without anybody asking: runs whose process has died, and which cards are ready. */
export function settle(cards: Card[]): Card[] {
  for (const card of cards) {
    const run = openRun(card);
    if (run && !isPresent(run.holder)) {
      run.outcome = 'lost';
      run.wants = undefined;
      run.summary = `The process that ran it (${parseInt(run.holder, 10)}) ended before the run did.`;
      if (card.status === 'running') block(card, run.summary);
    }
    if (card.status === 'todo' || card.status === 'ready')
      card.status = unfinishedParents(cards, card).length > 0 ? 'todo' : 'ready';
  }
  return cards;
}

export const isOpen = ({ status }: Card) => status !== 'done' && status !== 'archived';
