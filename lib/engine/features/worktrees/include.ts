// Copies the ignored files that .worktreeinclude lists, such as .env, into a new worktree.
import { constants, existsSync, lstatSync } from 'node:fs';
import { copyFile, mkdir, readlink, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { WORKTREES_FOLDER } from '../../../protocol/conventions.js';
import { joinNul, splitNul, toBytes } from '../../process/git.js';
import { onDisk } from '../../store/checkpoints/paths.js';
import { type Checkout, listed, shown } from './checkout.js';
import { occupantOf } from './obstacles.js';

const LIST = '.worktreeinclude';

/** Resolves with a line for whatever could not be copied. */
export async function copyIncluded(main: Checkout, tree: Checkout): Promise<string[]> {
  const list = join(main.path, LIST);
  if (!existsSync(list)) return [];
  const wanted = (await main.records(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`])).filter(
    (path) => !path.startsWith(`${WORKTREES_FOLDER}/`) && !path.endsWith('/') && !occupantOf(tree.path, path),
  );
  const { output } = await tree.with({ GIT_LITERAL_PATHSPECS: '0' }).run(['check-ignore', '-z', '--stdin'], {
    input: joinNul(wanted.map((path) => `./${path}`)),
    accept: (code) => code === 1,
  });
  const ignored = new Set(splitNul(output).map((path) => path.slice('./'.length)));
  // These would be merged along with the work.
  const exposed = wanted.filter((path) => !ignored.has(path));
  const notes = exposed.length > 0 ? [`Not copied, since no committed .gitignore names them: ${listed(exposed)}.`] : [];
  for (const path of ignored) {
    await copy(`${toBytes(main.path)}/${path}`, `${toBytes(tree.path)}/${path}`).catch((error: unknown) =>
      notes.push(`${shown(path)} could not be copied (${messageOf(error)}).`),
    );
  }
  return notes;
}

/** A link is copied as a link, so that nothing comes in from outside the repository. */
async function copy(from: string, to: string): Promise<void> {
  await mkdir(onDisk(dirname(to)), { recursive: true });
  if (lstatSync(onDisk(from)).isSymbolicLink()) await symlink(await readlink(onDisk(from), 'buffer'), onDisk(to));
  else await copyFile(onDisk(from), onDisk(to), constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
}
