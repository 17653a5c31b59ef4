import { shortPath } from '../../../base/paths.js';
import type { TurnCheckpoints } from '../../agent/turn/checkpoints.js';
import { toText } from '../../process/git.js';
import { hasChanges } from '../../store/checkpoints/journal.js';
import { planRestore } from './restore.js';

/** What a session has changed since that time, by its checkpoints. Null if they have missed something. */
export async function changedFiles(id: string, checkpoints: TurnCheckpoints, since: number): Promise<string[] | null> {
  if (checkpoints.lastFailedAt >= since) return null;
  const { signal } = new AbortController();
  const store = await checkpoints.store(signal);
  const own = store.list().filter(({ session, at }) => session === id && at >= since);
  if (own.some(({ steps }) => steps.some(({ kind }) => kind === 'gap'))) return null;
  const { rewrites, moves, untouched } = await planRestore(store, own.filter(hasChanges), signal, { reach: 'likely' });
  const paths = [
    ...rewrites.map(({ path }) => path),
    ...moves.flatMap(({ from, to }) => [from, to]),
    ...untouched.keys(),
  ];
  return [...new Set(paths.map((path) => toText(shortPath(path, store.root))))].sort();
}
