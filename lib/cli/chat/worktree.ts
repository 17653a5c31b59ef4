import { launchFolder } from '../options.js';
import { Repository } from '../../engine/features/worktrees/repository.js';
import { nameAfter } from '../../engine/features/worktrees/tasks.js';
import { describeUnsaved } from '../../engine/features/worktrees/upkeep.js';
import { messageOf } from '../../base/errors.js';
import { warn } from '../output.js';

const LEAVING_PATIENCE_MS = 5000;

export async function enterNewWorktree(name: string | true, prompt: string | undefined): Promise<string> {
  const repository = await Repository.around(launchFolder(), new AbortController().signal);
  const { path, notes } = await (name !== true
    ? repository.add(name)
    : prompt
      ? repository.addLike(nameAfter(prompt))
      : repository.add());
  for (const note of notes) warn(note);
  process.chdir(path);
  return path;
}

export async function reportUnsaved(tree: string): Promise<void> {
  const report = await Repository.around(tree, AbortSignal.timeout(LEAVING_PATIENCE_MS))
    .then((repository) => describeUnsaved(repository, tree))
    .catch((error: unknown) => `The worktree ${tree} stays as it is; it could not be read (${messageOf(error)}).`);
  if (report) warn(report);
}
