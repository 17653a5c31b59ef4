import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import type { Launch } from '../../process/launch.js';
import { watchWorkspace } from './aftermath.js';
import { withCaches } from './caches.js';
import type { Confinement, SandboxRequest, Supplies } from './confinement.js';
import { findGuarded } from './guarded.js';
import { hide } from './hiding.js';
import { guardLinks } from './links/guard.js';
import { reserveNames } from './placeholders.js';
import { outermost, realPaths } from './places.js';
import { bareBubblewrap } from './probe.js';
import { hostSockets, withOwnSocketsOnly } from './sockets.js';

const TMP = '/tmp';
/** Most of the host's sockets lie here, and new ones appear at any time. */
const RUN = '/run';
/** The real folder lies in the Hermes home, which is hidden. */
const CACHES = '.sandbox-cache';
const CERTIFICATES = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|PIP_CERT|\w+_CAINFO|npm_config_cafile)$/i;
/** What NixOS and its like keep programs and libraries in. */
const NEEDED_IN_RUN = ['/run/current-system', '/run/opengl-driver'];

export async function inBubblewrap(
  launch: Launch,
  request: SandboxRequest,
  { enter, files, caches }: Supplies,
  signal: AbortSignal,
): Promise<Confinement> {
  const { workspace, userHome, sessionFolder, tempFolder, scriptFolder, writablePaths = [] } = request;
  const start = bareBubblewrap(sessionFolder, enter);
  const guarded = await findGuarded(request, files, signal);
  const linked = await guardLinks(request, guarded, signal);
  const programs = (launch.env.PATH ?? '').split(delimiter);
  const certificates = Object.entries(launch.env).flatMap(([name, path = '']) => (CERTIFICATES.test(name) ? path : []));
  const unhiddenInRun = request.rules.shown.filter((path) => isWithin(RUN, path));
  const named = [...programs, ...certificates, ...writablePaths, ...unhiddenInRun].filter((path) => isAbsolute(path));
  const needed = realPaths([workspace, userHome, sessionFolder, ...named, ...gitFolderOfWorktree(workspace)]);
  // The session's temporary folder stands in for /tmp, and an empty one for /run. These children show through.
  const shown = [...new Set(needed.flatMap((path) => /^\/(tmp|run)\/[^/]+/.exec(path)?.[0] ?? []))];
  const shownInTmp = shown.filter((path) => isWithin(TMP, path));
  const isReplaced = (path: string) =>
    (isWithin(TMP, path) || isWithin(RUN, path)) && ![workspace, ...shown].some((each) => isWithin(each, path));

  const sockets = hostSockets(guarded.sockets, statSync(sessionFolder).birthtimeMs || Infinity);
  const hidden = [...guarded.hidden, ...sockets].filter((path) => !isReplaced(path) && !isWithin(sessionFolder, path));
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
    files,
  );
  const reserved = reserveNames(workspace, request.git ? [] : undefined);
  const readOnly = outermost([...guarded.readOnly, ...reserved.paths].filter((path) => isWithin(workspace, path)));
  // What is known by where it lies, and not by its name, must not be moved to where it would not be.
  const linkTargets = guarded.entries.flatMap(({ path, linkTarget }) => (linkTarget ? path : []));
  const pinned = foldersAbove([...guarded.anchored, ...realPaths([sessionFolder, ...linkTargets])], workspace);

  const bind = (path: string) => ['--bind', path, path];
  // Another session's placeholder may go at any moment.
  const bindReadOnly = (path: string) => ['--ro-bind-try', path, path];
  const empty = (path: string) => ['--tmpfs', path];
  const cachesInside = join(TMP, CACHES);
  const bindCache = (path: string) => ['--bind', path, cachesInside + path.slice(caches.folder.length)];
  mkdirSync(join(tempFolder, CACHES), { recursive: true });
  const pnpmStores = realPaths([caches.pnpmStore.users]).filter(
    (path) => !isReplaced(path) && !isWithin(path, workspace) && !hiding.paths.some((each) => isWithin(each, path)),
  );
  // Each mount covers those before it.
  const mounts = [
    ['--bind', tempFolder, TMP],
    empty(RUN),
    ...[...shown, ...NEEDED_IN_RUN].map(bindReadOnly),
    ...aboveWorkspace.map(empty),
    ...[...writablePaths, workspace, ...pinned].map(bind),
    ...[...readOnly, ...guarded.kept, ...linked, ...(request.readOnlyPaths ?? [])].map(bindReadOnly),
    ...aboveScripts.map(empty),
    ...[tempFolder, scriptFolder].map(bind),
    bindReadOnly(request.outputFolder),
    ...(request.shownAs ?? []).map((paths) => ['--ro-bind', ...paths]),
    ...[caches.folder, ...caches.pinned].map(bindCache),
    ...pnpmStores.map((path) => ['--bind', caches.pnpmStore.ours, path]),
    ...[RUN, ...emptied].map((path) => ['--remount-ro', path]),
    hiding.mounts,
  ];
  // The command that git runs for keeps watch.
  const watch = request.git ? undefined : watchWorkspace(request, guarded, { reserved: reserved.paths });
  // A right to /tmp would also hold for all that shows through it.
  const lastGuard = withOwnSocketsOnly(shownInTmp.every((path) => path === sessionFolder) ? TMP : undefined, [
    TMP,
    workspace,
    tempFolder,
    scriptFolder,
    ...writablePaths,
    ...pnpmStores,
  ]);
  return {
    launch: {
      cwd: launch.cwd,
      // No hard link crosses a mount, and uv would warn of that at each install.
      env: { UV_LINK_MODE: 'copy', ...withCaches(launch.env, cachesInside) },
      argv: [...start, ...mounts.flat(), '--chdir', launch.cwd, ...lastGuard, ...launch.argv],
    },
    hidden: hiding.paths.filter((path) => !sockets.includes(path)),
    readOnly: [...new Set([...readOnly, ...guarded.gitCode])],
    shownInTmp,
    toHostPath: (path) => (isWithin(TMP, path) && isReplaced(path) ? tempFolder + path.slice(TMP.length) : path),
    noteLeftByGit: watch?.noteLeftByGit,
    async release() {
      const notices = (await watch?.release()) ?? [];
      reserved.release();
      return notices;
    },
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
