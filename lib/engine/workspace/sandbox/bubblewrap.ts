import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import type { Launch } from '../../process/launch.js';
import type { Confinement, SandboxRequest } from './confinement.js';
import { reserveNames, sweep } from './new-entries.js';
import { bareBubblewrap } from './probe.js';
import { hiddenPaths, realPaths, type Survey, surveyWorkspace } from './survey.js';

const TMP = '/tmp';

export async function inBubblewrap(launch: Launch, request: SandboxRequest, signal: AbortSignal): Promise<Confinement> {
  const startedAt = Date.now();
  const start = bareBubblewrap(request.sessionFolder);
  const found = await surveyWorkspace(request, signal);
  const shownInTmp = neededFromTmp(launch, request);
  const isReplaced = (path: string) =>
    isWithin(TMP, path) && ![request.workspace, ...shownInTmp].some((shown) => isWithin(shown, path));
  const emptyFile = join(request.sessionFolder, 'empty');
  writeFileSync(emptyFile, '');
  const reserved = reserveNames(request);

  const { workspace, sessionFolder, tempFolder, scriptFolder } = request;
  const hidden = toHide(found, request).filter((path) => !isReplaced(path));
  const hiddenAbove = hidden.filter((path) => path !== workspace && isWithin(path, workspace));
  const hiddenBeside = outermost(hidden.filter((path) => !hiddenAbove.includes(path))).filter(
    (path) => isWithin(workspace, path) || !hiddenAbove.some((above) => isWithin(above, path)),
  );
  const protectedPaths = realPaths([...found.entries.map(({ path }) => path), ...reserved.paths]);
  const readOnly = protectedPaths.filter((path) => isWithin(workspace, path));
  // A link's target and a hidden path are known by where they are, so that must not change.
  const linkTargets = realPaths(found.entries.flatMap(({ path, linkTarget }) => (linkTarget ? path : [])));
  const pinned = foldersAbove([...realPaths([...hiddenPaths(request), sessionFolder]), ...linkTargets], workspace);

  const bind = (path: string) => ['--bind', path, path];
  const bindReadOnly = (path: string) => ['--ro-bind', path, path];
  const hide = (path: string) => (isFolder(path) ? ['--tmpfs', path] : ['--ro-bind', emptyFile, path]);
  // Each mount covers those before it.
  const mounts = [
    ['--bind', tempFolder, TMP],
    ...shownInTmp.map(bindReadOnly),
    ...hiddenAbove.map(hide),
    ...[workspace, ...pinned].map(bind),
    ...readOnly.map(bindReadOnly),
    ...[...hiddenBeside, sessionFolder].map(hide),
    ...[tempFolder, scriptFolder].map(bind),
    ...[...hiddenAbove, ...hiddenBeside, sessionFolder].filter(isFolder).map((path) => ['--remount-ro', path]),
  ];
  return {
    launch: { ...launch, argv: [...start, ...mounts.flat(), '--chdir', launch.cwd, '--', ...launch.argv] },
    toHostPath: (path) => (isReplaced(path) ? tempFolder + path.slice(TMP.length) : path),
    release: () => sweep(request, found.entries, reserved.paths, startedAt).finally(reserved.release),
  };
}

function toHide(found: Survey, request: SandboxRequest): string[] {
  // A link called .env may lead to a Python environment, which holds no secrets.
  const isLinkToFolder = (path: string) => isFolder(path) && realPaths([path])[0] !== path;
  return realPaths([...hiddenPaths(request), ...found.secrets.filter((path) => !isLinkToFolder(path))]);
}

/** The session's temporary folder stands in for /tmp. These children of the real one show through. */
function neededFromTmp({ env }: Launch, { workspace, userHome, sessionFolder }: SandboxRequest): string[] {
  const programs = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const needed = realPaths([workspace, userHome, sessionFolder, ...programs, ...gitFolderOfWorktree(workspace)]);
  return [...new Set(needed.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []))];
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

function outermost(paths: string[]): string[] {
  return paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
