import { existsSync } from 'node:fs';
import { kanbanUsage } from '../../../protocol/kanban.js';
import type { BoardView } from '../../../protocol/shapes.js';
import { clipEnd } from '../../../base/clip.js';
import { columns } from '../../../base/columns.js';
import { toInertJson } from '../../../base/json.js';
import { oneLine } from '../../../base/sanitize.js';
import { localTime } from '../../../base/time.js';
import { formatDuration } from '../../../base/duration.js';
import { type Card, findCard, inWorkOrder, Mistake, STATES, unfinishedParents } from './cards.js';
import { readLog } from './run-log.js';
import { briefOf } from './selection.js';
import { optionOf, type Reply, type VerbCall, type VerbHandler } from './verb.js';

// No card enters the last two here, but scripts that were written for Hermes ask for them.
const FILTERS: string[] = [...STATES, 'scheduled', 'review'];
const ALWAYS_DRAWN: string[] = ['ready', 'running', 'done'];
const MAX_NOTE = 100;

const brief = (text = '') => clipEnd(oneLine(text), MAX_NOTE);
const idsOf = (cards: Card[]) => cards.map(({ id }) => id).join(', ');
const orJson = ({ options }: VerbCall, value: unknown, text: string) =>
  options.has('json') ? toInertJson(value) : text;

function noteOn(cards: Card[], card: Card): string {
  const { assignee, status, reason } = card;
  return [
    assignee && `@${assignee}`,
    status === 'todo' && `after ${idsOf(unfinishedParents(cards, card))}`,
    status === 'blocked' && brief(reason),
  ]
    .filter(Boolean)
    .join(' · ');
}

function list(call: VerbCall): Reply {
  const { board, options, asker } = call;
  const wanted = optionOf(call, 'status')?.toLowerCase();
  if (wanted !== undefined && !FILTERS.includes(wanted)) throw new Mistake(`The states are ${STATES.join(', ')}.`);
  const assignee = options.has('mine') ? asker.home.profile : optionOf(call, 'assignee');
  const all = board.read();
  const shown = inWorkOrder(all)
    .filter(({ status }) => (wanted ? status === wanted : status !== 'archived' || options.has('archived')))
    .filter((card) => !assignee || card.assignee === assignee);
  if (options.has('json')) return { output: toInertJson(shown) };
  if (shown.length === 0 && all.length > 0) return { output: `No cards to show on the board ${board.slug}.` };
  if (shown.length === 0)
    return { output: `The board ${board.slug} has no cards. To add one: ${asker.prefix} create "Fix the login test"` };

  const view: BoardView = {
    name: board.slug,
    columns: STATES.map((state) => ({
      state,
      cards: shown
        .filter(({ status }) => status === state)
        .map((card) => ({ id: card.id, title: card.title, note: noteOn(all, card) })),
    })).filter(({ state, cards }) => cards.length > 0 || (!wanted && ALWAYS_DRAWN.includes(state))),
  };
  const rows = view.columns.flatMap(({ state, cards }) =>
    cards.map(({ id, title, note }) => [id, state, note ? `${title} (${note})` : title]),
  );
  return { output: `Board ${board.slug}\n${columns(rows, '  ')}`, board: view };
}

export function overview(call: VerbCall): Reply {
  const reply = list(call);
  return { ...reply, output: `${reply.output}\n\n${kanbanUsage(call.asker.prefix)}` };
}

function describeRuns({ runs }: Card): string {
  const rows = runs.map(({ started_at, ended_at, outcome = 'running', session_id = '-', summary }, index) => {
    const took = ended_at ? formatDuration(ended_at - started_at) : '';
    return [`${index + 1}`, localTime(started_at), outcome, took, session_id, brief(summary)];
  });
  return columns(rows, '  ');
}

function show(call: VerbCall): string {
  const cards = call.board.read();
  const card = findCard(cards, call.words[0]);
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
  return orJson(call, card, parts.filter(Boolean).join('\n\n'));
}

function countByState(cards: Card[]): Record<string, number> {
  return Object.fromEntries(STATES.map((state) => [state, cards.filter(({ status }) => status === state).length]));
}

function problemOf(cards: Card[], card: Card, prefix: string): string | undefined {
  const { id, status, reason, folder } = card;
  if (status === 'blocked') return `${brief(reason).replace(/[^.!?…]$/, '$&.')} To try again: ${prefix} unblock ${id}`;
  if (status === 'ready' && !existsSync(folder))
    return `Its folder ${folder} is gone. To drop it: ${prefix} archive ${id}`;
  const dropped = status === 'todo' && unfinishedParents(cards, card).find((parent) => parent.status === 'archived');
  if (!dropped) return undefined;
  return `It waits for ${dropped.id}, which was archived unfinished. To go on: ${prefix} unlink ${dropped.id} ${id}`;
}

export const REPORTS = {
  help: ({ asker }) => kanbanUsage(asker.prefix),
  list,
  show,
  context({ board, words: [id] }) {
    const cards = board.read();
    return briefOf(cards, findCard(cards, id));
  },
  runs(call) {
    const card = findCard(call.board.read(), call.words[0]);
    return orJson(call, card.runs, describeRuns(card) || `${card.id} has not run yet.`);
  },
  log({ board, words: [id] }) {
    const card = findCard(board.read(), id);
    return readLog(board.logPath(card)) || `${card.id} has no log yet.`;
  },
  stats(call) {
    const counts = countByState(call.board.read());
    const rows = Object.entries(counts).map(([state, count]) => [state, String(count)]);
    return orJson(call, counts, `Board ${call.board.slug}\n${columns(rows, '  ')}`);
  },
  assignees(call) {
    const cards = call.board.read().filter(({ status }) => status !== 'archived');
    const loads = [...new Set(cards.map(({ assignee }) => assignee))].map((name) => ({
      name,
      counts: countByState(cards.filter(({ assignee }) => assignee === name)),
    }));
    const rows = loads.map(({ name, counts }) => [
      name ?? '(nobody)',
      STATES.flatMap((state) => (counts[state] ? `${counts[state]} ${state}` : [])).join(', '),
    ]);
    return orJson(call, loads, columns(rows) || 'There are no cards, and so no assignees.');
  },
  diagnostics(call) {
    const cards = call.board.read();
    const found = cards
      .map((card) => ({ id: card.id, status: card.status, problem: problemOf(cards, card, call.asker.prefix) }))
      .filter(({ problem }) => problem);
    const rows = found.map(({ id, status, problem = '' }) => [id, status, problem]);
    return orJson(call, found, columns(rows) || 'No card needs attention.');
  },
} satisfies Record<string, VerbHandler>;
