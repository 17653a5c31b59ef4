import { launchFolder } from '../options.js';
import { Repository } from '../../engine/features/worktrees/repository.js';
import { describeUnsaved } from '../../engine/features/worktrees/upkeep.js';
import { messageOf } from '../../base/errors.js';
import { warn } from '../output.js';

const LEAVING_PATIENCE_MS = 5000;

export async function enterNewWorktree(): Promise<string> {
  const { path } = await (await Repository.around(launchFolder(), new AbortController().signal)).add();
  process.chdir(path);
  return path;
}

export async function reportUnsaved(tree: string): Promise<void> {
  const report = await Repository.around(tree, AbortSignal.timeout(LEAVING_PATIENCE_MS))
    .then((repository) => describeUnsaved(repository, tree))
    .catch((error: unknown) => `The worktree ${tree} stays as it is; it could not be read (${messageOf(error)}).`);
  if (report) warn(report);
}
