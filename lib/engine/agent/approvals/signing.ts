import { timeLimit } from '../../../base/waiting.js';
import { projectGit } from '../../process/git.js';

const PATIENCE_MS = 5000;

/** If git cannot say, it cannot commit either, and says why when it runs. */
export async function signsCommits(workspace: string): Promise<boolean> {
  try {
    const git = projectGit(workspace, timeLimit(PATIENCE_MS));
    const { output } = await git(['config', '--type=bool', '--get-regexp', '^(commit|tag)\\.gpgsign$']);
    const latest = new Map(output.split('\n').map((line) => line.split(' ') as [string, string]));
    return [...latest.values()].includes('true');
  } catch {
    return false;
  }
}
