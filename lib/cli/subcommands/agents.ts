import { dollars } from '../../base/amounts.js';
import { clipEnd } from '../../base/clip.js';
import { columns } from '../../base/columns.js';
import { UsageError } from '../../base/errors.js';
import { toInertJson } from '../../base/json.js';
import { oneLine } from '../../base/sanitize.js';
import { AllSessions, type PlacedRow } from '../../client/all-sessions.js';
import { SessionList } from '../../client/session-list.js';
import { EXIT } from '../../protocol/conventions.js';
import type { Row } from '../../protocol/rows.js';
import { localEngines } from '../engines/private.js';
import { type HostOptions, sshHosts } from '../engines/ssh-host.js';
import { print, warn } from '../output.js';

const MAX_CELL = 60;

/** Runs with the rows of every engine, as they are at this moment. */
export async function withList<Outcome>(options: HostOptions, work: (all: AllSessions) => Promise<Outcome>) {
  const hosts = sshHosts(options);
  const all = new AllSessions(new SessionList(localEngines({ demo: false }), { onRows() {} }), hosts, {
    onChange() {},
  });
  try {
    await Promise.all([all.local.ready, all.heard]);
    for (const { name, problem } of all.hosts)
      if (problem) warn(`${name} is away, so its sessions are missing: ${problem}`);
    return await work(all);
  } finally {
    all.close();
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

export function printRows(json: boolean | undefined, hosts: HostOptions): Promise<number> {
  return withList(hosts, async (all) => {
    const isWhole = all.hosts.every(({ state }) => state === 'up');
    await Promise.all([all.local.refresh(), all.refreshHosts()]);
    print(json ? toInertJson(all.rows) : columns(all.rows.map(cellsOf)) || 'No session is running or waiting.');
    return isWhole ? EXIT.success : EXIT.failed;
  });
}

export function stop(name: string, hosts: HostOptions): Promise<void> {
  return withList(hosts, async (all) => {
    const { id } = rowNamed(all.rows, name);
    const { stopped } = await all.listOf(id).stop(id);
    print(stopped ? `Stopped ${id}.` : `Nothing was running in ${id}.`);
  });
}

function cellsOf({ id, state, title, branch, cost_usd, wants, changes, activity, host }: PlacedRow): string[] {
  const size = changes && `+${changes.added} -${changes.removed}, ${changes.merges ? 'merges' : 'conflicts'}`;
  const detail = wants?.text ?? (state === 'to_review' ? size : activity) ?? '';
  const cells = [
    state.replace('_', ' '),
    host ? `${host}: ${title}` : title,
    branch ?? '',
    cost_usd ? dollars(cost_usd) : '',
    detail,
  ];
  return [id, ...cells.map((cell) => clipEnd(oneLine(cell), MAX_CELL))];
}
