// Reviewing and merging a session's worktree from the shell.
import { countOf } from '../../base/amounts.js';
import type { SessionList } from '../../client/session-list.js';
import { EXIT } from '../../protocol/conventions.js';
import type { HostOptions } from '../engines/ssh-host.js';
import { print, warn } from '../output.js';
import { rowNamed, withList } from './agents.js';

/** A session that is not listed is left for the engine to find among the stored ones. */
function withSession<Outcome>(
  name: string,
  hosts: HostOptions,
  work: (list: SessionList, id: string) => Promise<Outcome>,
) {
  return withList(hosts, (all) => {
    const isListed = all.rows.some(({ id, title }) => id === name || title.toLowerCase() === name.trim().toLowerCase());
    const id = isListed ? rowNamed(all.rows, name).session_id : name;
    return work(all.listOf(id), id);
  });
}

export async function diff(name: string, hosts: HostOptions): Promise<void> {
  const review = await withSession(name, hosts, (list, id) => list.request(id, 'changes.get', {}));
  const { branch, base, files, added, removed, conflicts } = review;
  // A program that reads it needs every character.
  if (!process.stdout.isTTY) process.stdout.write(review.diff);
  else if (review.diff) print(review.diff.replace(/\n$/, ''));
  const size = `${countOf(files, 'file')}, +${added} -${removed}`;
  const verdict =
    conflicts.length > 0 ? `conflicts with ${base} in ${conflicts.join(', ')}` : `merges cleanly into ${base}`;
  warn(files > 0 ? `${branch} (${size}) ${verdict}.` : `${branch} has nothing that ${base} lacks.`);
}

export async function merge(name: string, hosts: HostOptions): Promise<number> {
  const { outcome, output } = await withSession(name, hosts, (list, id) => list.request(id, 'changes.merge', {}));
  print(output);
  return outcome === 'conflict' ? EXIT.heldBack : EXIT.success;
}

export async function discard(name: string, hosts: HostOptions): Promise<void> {
  print((await withSession(name, hosts, (list, id) => list.request(id, 'changes.discard', {}))).output);
}

export async function restore(name: string, hosts: HostOptions): Promise<void> {
  print((await withSession(name, hosts, (list, id) => list.request(id, 'changes.restore', {}))).output);
}
