// Where a task works.
import { redact } from '../../../base/secrets/redact.js';
import { NoStart, Repository } from './repository.js';

const FILLERS = new Set(
  'a an and are can could for i in is it me my of on our please so that the this to we with would you'.split(' '),
);
const MAX_WORDS = 4;
const MAX_WORD = 14;

export interface TaskPlace {
  cwd: string;
  /** Missing where it works in place. */
  branch?: string;
  notes: string[];
}

export async function placeForTask(cwd: string, task: string, signal: AbortSignal): Promise<TaskPlace> {
  try {
    const repository = await Repository.around(cwd, signal);
    const { path, branch, notes } = await repository.addLike(nameAfter(task));
    if (await repository.hasChanges(cwd))
      notes.push(`It starts from the last commit: uncommitted changes stay in ${cwd}.`);
    return { cwd: path, branch, notes };
  } catch (error) {
    if (!(error instanceof NoStart)) throw error;
    return { cwd, notes: [`${cwd} is in no git repository with a commit, so the task works in that folder itself.`] };
  }
}

/** The first words of a task that say something, as a folder and a branch can be called. */
export function nameAfter(task: string): string {
  const plain = redact(task.slice(0, 500))
    .normalize('NFKD')
    .replace(/[\p{M}'’]/gu, '')
    .toLowerCase();
  const words = (plain.match(/[a-z0-9]+/g) ?? []).filter((word) => !FILLERS.has(word));
  const name = words.slice(0, MAX_WORDS).map((word) => word.slice(0, MAX_WORD));
  return name.join('-') || 'task';
}
