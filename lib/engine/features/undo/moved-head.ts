import { statSync } from 'node:fs';
import { projectGit, toText } from '../../process/git.js';

/** Files go back, and commits and branches do not. The user must hear of it if the two will then differ. */
export async function warnOfMovedHead(workspace: string, since: number, signal: AbortSignal): Promise<string[]> {
  try {
    const git = projectGit(workspace, signal);
    const ask = async (...args: string[]) => toText((await git(args)).output).trim();
    if (statSync(await ask('rev-parse', '--path-format=absolute', '--git-path', 'logs/HEAD')).mtimeMs < since)
      return [];
    const [branch, commit] = await Promise.all([ask('branch', '--show-current'), ask('rev-parse', '--short', 'HEAD')]);
    const where = branch ? `on ${branch} at ${commit}` : `at ${commit}`;
    return [
      `Git stays ${where}, where it has moved since, so restored files may show as changed. "git reflog" lists where it was.`,
    ];
  } catch {
    // There is no repository, or no git.
    return [];
  }
}
