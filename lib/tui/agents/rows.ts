// Which rows are listed, and which of them is chosen.
import type { Work } from '../state/agents.js';
import { withAgents, type State } from '../state/state.js';

function matches({ title, branch, wants, activity, project, session_id, work_id, kind, host }: Work, words: string[]) {
  const text = [title, branch, wants?.text, activity, project, session_id, work_id, kind, host].join(' ').toLowerCase();
  return words.every((word) => text.includes(word));
}

/**
 * What needs the user is listed whatever its project, since the status bar counts it. So is what they have chosen,
 * and all of a host that they named.
 */
export function listed({ agents }: State): Work[] {
  const { rows = [], project, showsAll, query = '', chosenId } = agents;
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const belongs = (row: Work) =>
    showsAll || row.host !== undefined || row.project === project || row.state === 'needs_you' || row.id === chosenId;
  return rows.filter((row) => belongs(row) && (words.length === 0 || matches(row, words)));
}

export function chosenRow({ agents: { rows, chosenId } }: State): Work | undefined {
  return rows?.find(({ id }) => id === chosenId);
}

export function choose(state: State, row: Work | undefined): State {
  return row ? withAgents(state, { chosenId: row.id, awaitedId: undefined }) : state;
}

/** A session that has the words in its title is the likeliest to be meant. */
export function searchList(state: State, query: string | undefined): State {
  const searched = withAgents(state, { query });
  const words = query?.trim().toLowerCase();
  return choose(
    searched,
    words ? listed(searched).find(({ title }) => title.toLowerCase().includes(words)) : undefined,
  );
}

export function moveChoice(state: State, by: number): State {
  const rows = listed(state);
  const at = rows.findIndex(({ id }) => id === state.agents.chosenId);
  return choose(state, rows[Math.max(0, Math.min(rows.length - 1, at + by))]);
}

/** Goes round, from the chosen one on. */
export function nextWanting(state: State, wants: (row: Work) => unknown): Work | undefined {
  const rows = listed(state);
  const at = rows.findIndex(({ id }) => id === state.agents.chosenId);
  return [...rows.slice(at + 1), ...rows.slice(0, Math.max(0, at))].find((row) => !row.away && wants(row));
}

/** The choice stays with its row, wherever that moves. */
export function keepChoice(state: State): State {
  const { chosenId, awaitedId } = state.agents;
  const rows = listed(state);
  const awaited = rows.find(({ id }) => id === awaitedId);
  if (awaited) return choose(state, awaited);
  if (rows.some(({ id }) => id === chosenId) || chosenId === rows[0]?.id) return state;
  return withAgents(state, { chosenId: rows[0]?.id });
}

export function withRows(state: State, rows: readonly Work[], project: string): State {
  let { last } = state.agents.numbers;
  const of = Object.fromEntries(rows.map(({ id }) => [id, state.agents.numbers.of[id] ?? ++last]));
  return withAgents(state, { rows, project, numbers: { of, last } });
}
