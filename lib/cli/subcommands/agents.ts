import { dollars } from '../../base/amounts.js';
import { clipEnd } from '../../base/clip.js';
import { columns } from '../../base/columns.js';
import { UsageError } from '../../base/errors.js';
import { toInertJson } from '../../base/json.js';
import { oneLine } from '../../base/sanitize.js';
import { SessionList } from '../../client/session-list.js';
import type { Row } from '../../protocol/rows.js';
import { localEngines } from '../engines/private.js';
import { print } from '../output.js';

const MAX_CELL = 60;

/** Runs with the rows of every engine, as they are at this moment. */
export async function withList<Outcome>(work: (list: SessionList) => Outcome | Promise<Outcome>): Promise<Outcome> {
  const list = new SessionList(localEngines({ demo: false }), { onRows() {} });
  try {
    await list.ready;
    return await work(list);
  } finally {
    list.close();
  }
}

/** By its id or, failing that, its title. */
export function rowNamed(rows: Row[], name: string): Row {
  const titled = rows.filter(({ title }) => title.toLowerCase() === name.trim().toLowerCase());
  const row = rows.find(({ id }) => id === name) ?? (titled.length === 1 ? titled[0] : undefined);
  if (row) return row;
  if (titled.length > 1)
    throw new UsageError(`Several sessions have that title; give one of ${titled.map(({ id }) => id).join(', ')}.`);
  throw new UsageError(`No listed session has the id or title "${name}"; "hermes-tui agents --json" lists them.`);
}

export function printRows({ json }: { json?: boolean }): Promise<void> {
  return withList(async (list) => {
    await list.refresh();
    print(json ? toInertJson(list.rows) : columns(list.rows.map(cellsOf)) || 'No session is running or waiting.');
  });
}

export function stop(name: string): Promise<void> {
  return withList(async (list) => {
    const { id } = rowNamed(list.rows, name);
    const { stopped } = await list.stop(id);
    print(stopped ? `Stopped ${id}.` : `Nothing was running in ${id}.`);
  });
}

function cellsOf({ id, state, title, branch, cost_usd, wants, changes, activity }: Row): string[] {
  const size = changes && `+${changes.added} -${changes.removed}, ${changes.merges ? 'merges' : 'conflicts'}`;
  const detail = wants?.text ?? (state === 'to_review' ? size : activity) ?? '';
  const cells = [state.replace('_', ' '), title, branch ?? '', cost_usd ? dollars(cost_usd) : '', detail];
  return [id, ...cells.map((cell) => clipEnd(oneLine(cell), MAX_CELL))];
}
