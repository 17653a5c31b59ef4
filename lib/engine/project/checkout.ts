// Which repository a worktree belongs to, read from the disk without starting git.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

const MAX_LINK_BYTES = 8192;

function pathIn(file: string): string {
  const status = statSync(file);
  if (!status.isFile() || status.size > MAX_LINK_BYTES) throw new Error(`${file} is no link of git's.`);
  return realpathSync(resolve(dirname(file), readFileSync(file, 'utf8').replace(/^gitdir: |\r?\n$/g, '')));
}

/** A worktree's own folder within the repository's. Any folder can claim one, so it must point back. */
export function linkedGitFolder(tree: string): string | undefined {
  try {
    const link = join(realpathSync(tree), '.git');
    if (!statSync(link, { throwIfNoEntry: false })?.isFile()) return undefined;
    const folder = pathIn(link);
    return basename(dirname(folder)) === 'worktrees' && pathIn(join(folder, 'gitdir')) === link ? folder : undefined;
  } catch {
    return undefined;
  }
}

/** The same folder in the repository's main checkout. Outside a linked worktree, the folder itself. */
export function mainCheckoutOf(folder: string): string {
  for (let top = folder; top !== dirname(top); top = dirname(top)) {
    const own = linkedGitFolder(top);
    const common = own && dirname(dirname(own));
    if (common) return basename(common) === '.git' ? join(dirname(common), relative(top, folder)) : folder;
    if (isRepository(top)) break;
  }
  return folder;
}

function isRepository(folder: string): boolean {
  try {
    const git = statSync(join(folder, '.git'), { throwIfNoEntry: false });
    return Boolean(git && (git.isFile() || statSync(join(folder, '.git', 'HEAD'))));
  } catch {
    return false;
  }
}
