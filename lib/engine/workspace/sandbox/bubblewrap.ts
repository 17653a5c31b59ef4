import { readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import type { Launch } from '../../process/launch.js';
import type { Confinement, SandboxRequest } from './confinement.js';
import { findGuarded } from './guarded.js';
import { hide } from './hiding.js';
import { watchNewEntries } from './new-entries.js';
import { reserveNames } from './placeholders.js';
import { outermost, realPaths } from './places.js';
import { bareBubblewrap } from './probe.js';

const TMP = '/tmp';

export async function inBubblewrap(launch: Launch, request: SandboxRequest, signal: AbortSignal): Promise<Confinement> {
  const { workspace, userHome, sessionFolder, tempFolder, scriptFolder } = request;
  const start = bareBubblewrap(sessionFolder);
  const guarded = await findGuarded(request, signal);
  const programs = (launch.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const needed = realPaths([workspace, userHome, sessionFolder, ...programs, ...gitFolderOfWorktree(workspace)]);
  // The session's temporary folder stands in for /tmp. These children of the real one show through.
  const shownInTmp = [...new Set(needed.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []))];
  const isReplaced = (path: string) =>
    isWithin(TMP, path) && ![workspace, ...shownInTmp].some((shown) => isWithin(shown, path));

  const hidden = guarded.hidden.filter((path) => !isReplaced(path) && !isWithin(sessionFolder, path));
  // Such a folder is emptied but for the way to what the command needs.
  const isAbove = (path: string) => (path !== workspace && isWithin(path, workspace)) || isWithin(path, sessionFolder);
  const emptied = [...hidden.filter(isAbove), sessionFolder];
  const [aboveWorkspace, aboveScripts] = [true, false].map((wanted) =>
    emptied.filter((path) => isWithin(path, workspace) === wanted).toSorted(),
  ) as [string[], string[]];
  const isInSight = (path: string) =>
    ![...aboveScripts, ...(isWithin(workspace, path) ? [] : aboveWorkspace)].some((above) => isWithin(above, path));
  const hiding = hide(
    hidden.filter((path) => !isAbove(path) && isInSight(path)),
    needed,
    request,
  );
  const reserved = reserveNames(workspace);
  const readOnly = outermost([...guarded.readOnly, ...reserved.paths].filter((path) => isWithin(workspace, path)));
  // What is known by where it lies, and not by its name, must not be moved to where it would not be.
  const linkTargets = guarded.entries.flatMap(({ path, linkTarget }) => (linkTarget ? path : []));
  const pinned = foldersAbove([...guarded.anchored, ...realPaths([sessionFolder, ...linkTargets])], workspace);

  const bind = (path: string) => ['--bind', path, path];
  // Another session's placeholder may go at any moment.
  const bindReadOnly = (path: string) => ['--ro-bind-try', path, path];
  const empty = (path: string) => ['--tmpfs', path];
  // Each mount covers those before it.
  const mounts = [
    ['--bind', tempFolder, TMP],
    ...shownInTmp.map(bindReadOnly),
    ...aboveWorkspace.map(empty),
    ...[workspace, ...pinned].map(bind),
    ...[...readOnly, ...(request.readOnlyPaths ?? [])].map(bindReadOnly),
    ...aboveScripts.map(empty),
    ...[tempFolder, scriptFolder].map(bind),
    bindReadOnly(request.outputFolder),
    ...emptied.map((path) => ['--remount-ro', path]),
    hiding.mounts,
  ];
  const checkNewEntries = watchNewEntries(request, guarded, reserved.paths);
  return {
    launch: { ...launch, argv: [...start, ...mounts.flat(), '--chdir', launch.cwd, '--', ...launch.argv] },
    hidden: hiding.paths,
    toHostPath: (path) => (isReplaced(path) ? tempFolder + path.slice(TMP.length) : path),
    release: () => checkNewEntries().finally(reserved.release),
  };
}

function gitFolderOfWorktree(workspace: string): string[] {
  try {
    const file = join(workspace, '.git');
    const target = statSync(file).isFile() && /^gitdir: (.+)/.exec(readFileSync(file, 'utf8'))?.[1];
    return target ? [resolve(workspace, target)] : [];
  } catch {
    return [];
  }
}

/** Parents first. A mount point cannot be renamed. */
function foldersAbove(paths: string[], workspace: string): string[] {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let up = dirname(path); up !== workspace && isWithin(workspace, up); up = dirname(up)) folders.add(up);
  }
  return [...folders].toSorted();
}
