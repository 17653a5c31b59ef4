import { countOf } from '../../../base/amounts.js';
import { columns } from '../../../base/columns.js';
import { messageOf } from '../../../base/errors.js';
import { isInUse } from './claims.js';
import type { Holdings, Repository, Worktree } from './repository.js';

const NAMED_IGNORED = 3;

function unsavedIn({ changed, unpushed }: Holdings): string[] {
  const counted = (count: number, noun: string) => (count > 0 ? [countOf(count, noun)] : []);
  return [...counted(changed, 'uncommitted change'), ...counted(unpushed, 'unpushed commit')];
}

/** Empty if nothing would be lost. Ignored files count, since a .env is one. */
async function reasonsToKeep(repository: Repository, tree: Worktree): Promise<string> {
  try {
    const holdings = await repository.holdings(tree);
    const named = holdings.ignored.slice(0, NAMED_IGNORED).join(' ');
    const ignored = named && (await repository.hasOwnIgnored(tree)) && named;
    return [isInUse(tree.path) && 'in use', ...unsavedIn(holdings), ignored && `ignored files (${ignored})`]
      .filter(Boolean)
      .join(', ');
  } catch (error) {
    return `cannot be read (${messageOf(error)})`;
  }
}

export async function describeTrees(repository: Repository, trees: Worktree[]): Promise<string> {
  const rows: string[][] = [];
  for (const tree of trees) rows.push([tree.branch, tree.path, (await reasonsToKeep(repository, tree)) || 'clean']);
  return columns(rows);
}

export async function prune(repository: Repository, isDryRun: boolean): Promise<string> {
  const lines: string[] = [];
  for (const tree of await repository.list()) {
    let reasons = await reasonsToKeep(repository, tree);
    if (!reasons && !isDryRun) reasons = await repository.remove(tree).then(() => '', messageOf);
    lines.push(reasons ? `Kept ${tree.name}: ${reasons}` : `${isDryRun ? 'Would remove' : 'Removed'} ${tree.name}`);
  }
  return lines.join('\n');
}

/** Empty if the tree at this path holds nothing unsaved. */
export async function describeUnsaved(repository: Repository, path: string): Promise<string> {
  const tree = (await repository.list()).find((each) => each.path === path);
  const unsaved = tree ? unsavedIn(await repository.holdings(tree)).join(' and ') : '';
  return unsaved && `Your work stays in ${path}, on ${tree?.branch}: ${unsaved}.`;
}
