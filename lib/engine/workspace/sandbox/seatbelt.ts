import { spawnSync } from 'node:child_process';
import { basename, dirname, join } from 'node:path';
import { escapeRegExp } from '../../../base/escape.js';
import { isWithin } from '../../../base/paths.js';
import type { Launch } from '../../process/launch.js';
import { privateFolder } from '../../process/private-folder.js';
import { watchWorkspace } from './aftermath.js';
import { withCaches } from './caches.js';
import type { Confinement, SandboxRequest, Supplies } from './confinement.js';
import { findGuarded } from './guarded.js';
import { guardLinks } from './links/guard.js';
import { standInFolder } from './package-settings.js';
import { credentialPaths, realPaths, sealedPaths, startupPaths } from './places.js';
import { PROTECTED_NAMES } from './survey.js';
import WITH_TERMINAL from './seatbelt.sh';

const SEATBELT = '/usr/bin/sandbox-exec';
/** Looking up users and the temporary folder, and logging. The keychain, the launcher and DNS are not among them. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.bsd.dirhelper',
  'com.apple.system.logger',
  'com.apple.logd',
];

type Folders = Pick<
  SandboxRequest,
  'workspace' | 'sessionFolder' | 'tempFolder' | 'scriptFolder' | 'outputFolder' | 'writablePaths' | 'git'
>;

/** Seatbelt cannot show one file in place of another, so these name the copy without credentials. */
const SETTINGS_VARIABLES: Record<string, string> = {
  npm: 'npm_config_userconfig',
  pip: 'PIP_CONFIG_FILE',
  uv: 'UV_CONFIG_FILE',
};

const systemTempFolders = new Map<string, string>();

/**
 * mktemp and Apple's frameworks ignore TMPDIR and ask the system, which can be made to answer with a folder below its
 * usual one. The usual one stays read-only: its xcrun_db says which programs run as git and cc outside.
 */
function systemTempFolder({ sessionFolder }: Folders): string {
  const usual = () => spawnSync('/usr/bin/getconf', ['DARWIN_USER_TEMP_DIR'], { env: {}, encoding: 'utf8' }).stdout;
  const folder = systemTempFolders.get(sessionFolder) ?? privateFolder(usual()?.trim() || undefined);
  systemTempFolders.set(sessionFolder, folder);
  return folder;
}

export async function inSeatbelt(
  launch: Launch,
  request: SandboxRequest,
  supplies: Supplies,
  signal: AbortSignal,
): Promise<Confinement> {
  const guarded = await findGuarded(request, supplies.files, signal);
  // Seatbelt goes by name, so these are guarded even if they appear later.
  const { paths, shows, shown } = request.rules;
  const named = [...credentialPaths(request), ...paths].filter(
    (path) => !shows(path) && !shown.some((each) => isWithin(path, each)),
  );
  const { git } = request;
  const hidden = [
    ...new Set([...sealedPaths(request), ...named.filter((path) => !git?.mayRead(path)), ...guarded.hidden]),
  ];
  const readOnly = [
    ...startupPaths(request),
    ...realPaths(startupPaths(request)),
    ...guarded.readOnly,
    ...guarded.gitCode,
  ].filter((path) => !git?.mayWrite(path));
  const copies = supplies.files.flatMap(({ tool, path, standIn }): [string, string][] => {
    const variable = SETTINGS_VARIABLES[tool];
    return variable && standIn && hidden.includes(path) && !request.rules.guard(path) ? [[variable, standIn]] : [];
  });
  const env = { ...withCaches(launch.env, supplies.caches.folder), ...Object.fromEntries(copies.toReversed()) };
  const linked = await guardLinks(request, guarded, signal);
  const unchanging = [...new Set([...readOnly, ...guarded.kept, ...linked, ...(request.readOnlyPaths ?? [])])];
  const confinement = enclose({ ...launch, env }, request, hidden, unchanging, supplies);
  // No name tells a bare repository.
  return git ? confinement : { ...confinement, ...watchWorkspace(request, { ...guarded, gitCode: [] }) };
}

function enclose(
  launch: Launch,
  request: Folders,
  hidden: string[],
  readOnly: string[],
  supplies?: Supplies,
): Confinement {
  const systemTemp = systemTempFolder(request);
  const profile = [
    seatbeltProfile(request, hidden, readOnly, systemTemp),
    ...(supplies ? rulesFor(supplies, request, systemTemp) : []),
  ].join('\n');
  const env = {
    ...launch.env,
    DIRHELPER_USER_DIR_SUFFIX: basename(systemTemp),
    xcrun_db: join(systemTemp, 'xcrun_db'),
  };
  const start = ['/bin/sh', '-c', WITH_TERMINAL, SEATBELT, '-p', profile];
  return {
    launch: { ...launch, env, argv: [...start, ...launch.argv] },
    hidden: realPaths(hidden),
    readOnly: readOnly.filter((path) => isWithin(request.workspace, path)),
    toHostPath: (path) => path,
    release: () => Promise.resolve([]),
  };
}

/** Under the real profile. Scripts count on mktemp: where it fails, `rm -rf "$T/"` means something else. */
export function trialInSeatbelt(folder: string): Launch {
  const folders = {
    workspace: folder,
    sessionFolder: join(folder, 'session'),
    tempFolder: folder,
    scriptFolder: folder,
    outputFolder: folder,
  };
  const trial = { argv: ['/usr/bin/mktemp'], cwd: folder, env: { TMPDIR: folder } };
  return enclose(trial, folders, [], [join(folder, '.git')]).launch;
}

/** The loopback is the host's own, so each port is named: the proxy's, and those that the user has opened. */
function rulesFor({ proxy, ports, caches }: Supplies, { sessionFolder, tempFolder }: Folders, systemTemp: string) {
  const reached = [proxy.port, ...ports.reached, ...ports.published];
  return [
    `(allow file-read* file-read-data ${below([standInFolder(sessionFolder)])})`,
    `(allow file-read* file-read-data file-write* ${below([caches.folder])})`,
    `(deny file-write* ${[caches.folder, ...caches.pinned].map((path) => `(literal ${quote(path)})`).join(' ')})`,
    ...reached.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
    ...ports.published.map((port) => `(allow network-bind network-inbound (local ip "localhost:${port}"))`),
    '(allow system-socket (socket-domain AF_UNIX))',
    ...[tempFolder, systemTemp].flatMap((folder) => [
      `(allow network-bind network-inbound (local unix-socket ${below([folder])}))`,
      `(allow network-outbound (remote unix-socket ${below([folder])}))`,
    ]),
  ];
}

/** The last rule that matches wins. Whatever no rule allows is denied. */
function seatbeltProfile(request: Folders, hidden: string[], readOnly: string[], systemTemp: string): string {
  const { workspace, sessionFolder, tempFolder, scriptFolder } = request;
  const above = hidden.filter((path) => path !== workspace && isWithin(path, workspace));
  const beside = hidden.filter((path) => !above.includes(path));
  const names = PROTECTED_NAMES.map(inAnyCase).join('|');
  const pinned = [...beside, ...readOnly].flatMap((path) => parentsWithin(path, workspace));
  return [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork sysctl-read ipc-posix-sem file-read*)',
    '(allow signal (target same-sandbox))',
    '(allow process-info* (target same-sandbox))',
    `(allow mach-lookup ${SERVICES.map((name) => `(global-name ${quote(name)})`).join(' ')})`,
    '(deny file-read* (regex #"^/dev/ttys"))',
    '(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/tty") (literal (param "TTY")) (subpath "/dev/fd"))',
    '(allow pseudo-tty)',
    '(allow file-read* file-write* file-ioctl (literal "/dev/ptmx"))',
    // Only a terminal that the command opened itself bears this mark, so the user's others stay out of reach.
    '(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
    ...(above.length > 0 ? [`(deny file-read-data ${below(above)})`] : []),
    `(allow file-read* file-read-data file-write* ${below([workspace, ...(request.writablePaths ?? [])])})`,
    `(deny file-write* (require-all ${below([workspace])} (regex ${quote(`^${escapeRegExp(workspace)}(/.*)?/(${names})(/|$)`)})))`,
    ...(request.git
      ? [`(allow file-write* ${below([...request.git.folders, ...(request.git.tree ? [request.git.tree] : [])])})`]
      : []),
    `(deny file-write* ${below(readOnly)} ${[...new Set([workspace, ...pinned])].map((path) => `(literal ${quote(path)})`).join(' ')})`,
    `(deny file-read-data file-write* ${below([...beside, sessionFolder])})`,
    `(allow file-read* file-read-data ${below([request.outputFolder])})`,
    `(allow file-read* file-read-data file-write* ${below([tempFolder, scriptFolder, systemTemp])})`,
  ].join('\n');
}

function parentsWithin(path: string, workspace: string): string[] {
  const parent = dirname(path);
  return parent !== workspace && isWithin(workspace, parent) ? [parent, ...parentsWithin(parent, workspace)] : [];
}

const below = (paths: readonly string[]) => paths.map((path) => `(subpath ${quote(path)})`).join(' ');
const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
const inAnyCase = (name: string) =>
  escapeRegExp(name).replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);
