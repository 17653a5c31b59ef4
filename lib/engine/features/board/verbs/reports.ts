import { existsSync } from 'node:fs';
import { usageOf } from '../../../../base/grammar/describe.js';
import type { BoardView } from '../../../../protocol/shapes.js';
import { type Args, commandNamed, helpFor } from '../../../../protocol/commands.js';
import { clipEnd } from '../../../../base/clip.js';
import { columns } from '../../../../base/columns.js';
import { toInertJson } from '../../../../base/json.js';
import { oneLine } from '../../../../base/sanitize.js';
import { localTime } from '../../../../base/time.js';
import { formatDuration } from '../../../../base/duration.js';
import { type Card, findCard, inWorkOrder, isOpen, needsYou, STATES, unfinishedParents } from '../cards.js';
import { readLog } from '../run-log.js';
import { briefOf } from '../selection.js';
import type { Place, Reply, VerbHandlers } from './types.js';

const ALWAYS_DRAWN: string[] = ['ready', 'running', 'done'];
const MAX_NOTE = 100;

const brief = (text = '') => clipEnd(oneLine(text), MAX_NOTE);
const idsOf = (cards: Card[]) => cards.map(({ id }) => id).join(', ');
const orJson = (json: boolean | undefined, value: unknown, text: string) => (json ? toInertJson(value) : text);

function noteOn(cards: Card[], card: Card): string {
  const { assignee, status, reason } = card;
  const wanted = needsYou(card);
  return [
    assignee && `@${assignee}`,
    status === 'todo' && `after ${idsOf(unfinishedParents(cards, card))}`,
    wanted ? `needs you: ${brief(wanted)}` : status === 'blocked' && brief(reason),
  ]
    .filter(Boolean)
    .join(' · ');
}

function list(args: Partial<Args<'kanban', 'list'>>, { board, asker }: Place): Reply {
  const wanted = args.status;
  const assignee = args.mine ? asker.home.profile : args.assignee;
  const all = board.read();
  const shown = inWorkOrder(all)
    .filter(({ status }) => (wanted ? status === wanted : status !== 'archived' || args.archived))
    .filter((card) => !assignee || card.assignee === assignee);
  if (args.json) return { output: toInertJson(shown) };
  if (shown.length === 0 && all.length > 0) return { output: `No cards to show on the board ${board.slug}.` };
  if (shown.length === 0)
    return { output: `The board ${board.slug} has no cards. To add one: ${asker.prefix} create "Fix the login test"` };

  const view: BoardView = {
    name: board.slug,
    columns: STATES.map((state) => ({
      state,
      cards: shown
        .filter(({ status }) => status === state)
        .map((card) => ({
          id: card.id,
          title: card.title,
          note: noteOn(all, card),
          session_id: card.runs.at(-1)?.session_id,
          needs_you: needsYou(card),
        })),
    })).filter(({ state, cards }) => cards.length > 0 || (!wanted && ALWAYS_DRAWN.includes(state))),
  };
  const rows = view.columns.flatMap(({ state, cards }) =>
    cards.map(({ id, title, note }) => [id, state, note ? `${title} (${note})` : title]),
  );
  return { output: `Board ${board.slug}\n${columns(rows, '  ')}`, board: view };
}

function describeRuns({ runs }: Card): string {
  const rows = runs.map(({ started_at, ended_at, outcome = 'running', session_id = '-', summary }, index) => {
    const took = ended_at ? formatDuration(ended_at - started_at) : '';
    return [`${index + 1}`, localTime(started_at), outcome, took, session_id, brief(summary)];
  });
  return columns(rows, '  ');
}

function show({ id, json }: Args<'kanban', 'show'>, { board }: Place): string {
  const cards = board.read();
  const card = findCard(cards, id);
  const facts = Object.entries({
    State: card.status,
    Reason: card.reason,
    Assignee: card.assignee,
    Priority: card.priority !== 0 && String(card.priority),
    After: card.parents.join(', '),
    Before: idsOf(cards.filter(({ parents }) => parents.includes(card.id))),
    Created: localTime(card.created_at),
    Folder: card.folder,
    Worktree: card.worktree?.path,
    Branch: card.worktree?.branch,
  }).flatMap(([name, value]) => (value ? [[name, oneLine(value)]] : []));
  const comments = card.comments.map(({ author, at, text }) => `  ${localTime(at)} ${author}: ${text}`);
  const parts = [
    `${card.id} ${card.title}\n${columns(facts, '  ')}`,
    card.body,
    card.result && `Result\n${card.result}`,
    comments.length > 0 && `Comments\n${comments.join('\n')}`,
    card.runs.length > 0 && `Runs\n${describeRuns(card)}`,
  ];
  return orJson(json, card, parts.filter(Boolean).join('\n\n'));
}

function countByState(cards: Card[]): Record<string, number> {
  return Object.fromEntries(STATES.map((state) => [state, cards.filter(({ status }) => status === state).length]));
}

function problemOf(cards: Card[], card: Card, prefix: string): string | undefined {
  const { id, status, reason, folder } = card;
  const wanted = needsYou(card);
  if (wanted) return `It needs you: ${brief(wanted)} To answer: hermes-tui attach ${card.runs.at(-1)?.session_id}`;
  if (status === 'blocked') return `${brief(reason).replace(/[^.!?…]$/, '$&.')} To try again: ${prefix} unblock ${id}`;
  if (status === 'ready' && !existsSync(folder))
    return `Its folder ${folder} is gone. To drop it: ${prefix} archive ${id}`;
  const dropped = status === 'todo' && unfinishedParents(cards, card).find((parent) => parent.status === 'archived');
  if (!dropped) return undefined;
  return `It waits for ${dropped.id}, which was archived unfinished. To go on: ${prefix} unlink ${dropped.id} ${id}`;
}

export const REPORTS = {
  ''(_, place) {
    const reply = list({}, place);
    const usage = `Usage: ${place.asker.prefix} ${usageOf(commandNamed('kanban'))}\n${place.asker.prefix} help says more.`;
    return { ...reply, output: `${reply.output}\n\n${usage}` };
  },
  help: (_, { asker }) => helpFor('kanban', asker.prefix),
  list,
  show,
  context({ id }, { board }) {
    const cards = board.read();
    return briefOf(cards, findCard(cards, id));
  },
  runs({ id, json }, { board }) {
    const card = findCard(board.read(), id);
    return orJson(json, card.runs, describeRuns(card) || `${card.id} has not run yet.`);
  },
  log({ id }, { board }) {
    const card = findCard(board.read(), id);
    return readLog(board.logPath(card)) || `${card.id} has no log yet.`;
  },
  stats({ json }, { board }) {
    const counts = countByState(board.read());
    const rows = Object.entries(counts).map(([state, count]) => [state, String(count)]);
    return orJson(json, counts, `Board ${board.slug}\n${columns(rows, '  ')}`);
  },
  assignees({ json }, { board }) {
    const cards = board.read().filter(({ status }) => status !== 'archived');
    const loads = [...new Set(cards.map(({ assignee }) => assignee))].map((name) => ({
      name,
      counts: countByState(cards.filter(({ assignee }) => assignee === name)),
    }));
    const rows = loads.map(({ name, counts }) => [
      name ?? '(nobody)',
      STATES.flatMap((state) => (counts[state] ? `${counts[state]} ${state}` : [])).join(', '),
    ]);
    return orJson(json, loads, columns(rows) || 'There are no cards, and so no assignees.');
  },
  diagnostics({ json }, { board, asker }) {
    const cards = board.read();
    const found = cards
      .map((card) => ({ id: card.id, status: card.status, problem: problemOf(cards, card, asker.prefix) }))
      .filter(({ problem }) => problem);
    const rows = found.map(({ id, status, problem = '' }) => [id, status, problem]);
    return orJson(json, found, columns(rows) || 'No card needs attention.');
  },
  'boards list'(_, { boards }) {
    const { current, slugs } = boards;
    const openOn = (name: string) => boards.open(name).read().filter(isOpen).length;
    return columns(slugs.map((name) => [name, `${openOn(name)} open`, name === current ? 'current' : '']));
  },
} satisfies Partial<VerbHandlers>;
