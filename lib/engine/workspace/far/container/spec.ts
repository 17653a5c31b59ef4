// What container the settings ask for.
import { existsSync, lstatSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { dirname, join, posix, resolve } from 'node:path';
import { digest } from '../../../../base/digest.js';
import { expandTilde, isWithin } from '../../../../base/paths.js';
import { realPathOf } from '../../../../base/real-path.js';
import type { Config } from '../../../../config/config.js';
import { worktreeHolding } from '../../../../protocol/conventions.js';
import type { Mount } from '../transport.js';

export const WORKSPACE = '/workspace';
const HOME = '/root';
const MOST_PROCESSES = 256;
const HARDENING = [
  '--cap-drop=ALL',
  ...['DAC_OVERRIDE', 'CHOWN', 'FOWNER'].map((name) => `--cap-add=${name}`),
  '--security-opt=no-new-privileges',
];
// As the first process, bash also buries what is orphaned.
const IDLE = 'trap exit TERM; while :; do sleep 86400 & wait; done';

/** `owner` is a profile on a machine, and `task` what the container is for. One with an `engine` ends with that. */
export const LABELS = {
  owner: 'hermes-tui.owner',
  task: 'hermes-tui.task',
  engine: 'hermes-tui.engine',
  daemon: 'hermes-tui.daemon',
};

export const ownerOf = ({ home }: Config) => digest(`${hostname()}\0${home.root}`, 12);

export interface ContainerSpec {
  /** How long it lasts. */
  life: 'for good' | 'engine' | 'session';
  image: string;
  owner: string;
  task: string;
  /** Of all the settings that a container cannot change once it is made. */
  digest: string;
  /** Empty, and mounted only to learn whether the daemon sees this machine's folders. */
  marker: string;
  /** Its home and /workspace, if they persist. */
  kept: Mount[];
  project: Mount | undefined;
  /** Read-only, and under the paths that they have here. */
  shown: Mount[];
  /** The `.git` of each mounted folder, read-only, since the user's git runs what is written there. */
  repositories: Mount[];
  /** Those of the user's volumes that are folders. */
  volumes: Mount[];
  options: string[];
  limits: { disk: string[]; cgroup: string[] };
  extra: string[];
}

/** `cwd` is the session's folder on this machine. */
export function specOf(config: Config, cwd: string): ContainerSpec {
  const { settings, home, env } = config;
  const extra = settings['terminal.docker_extra_args'];
  const isOffline = !settings['terminal.docker_network'];
  const networks = extra.flatMap((word, at) =>
    /^--net(work)?(=|$)/.test(word) ? (word.split('=')[1] ?? extra[at + 1] ?? '') : [],
  );
  if (isOffline && networks.some((network) => network !== 'none'))
    throw new Error('terminal.docker_network is false, but terminal.docker_extra_args names a network; drop one.');

  const volumes = settings['terminal.docker_volumes'].map((text) => volumeOf(text, cwd));
  const isFree = (far: string) => !volumes.some((volume) => volume.far === far);
  const project =
    settings['terminal.docker_mount_cwd_to_workspace'] && isFree(WORKSPACE)
      ? { far: WORKSPACE, local: cwd, readOnly: false }
      : undefined;
  if (project && [homedir(), home.root].some((folder) => isWithin(cwd, realPathOf(folder))))
    throw new Error(
      `${cwd} holds your home or ${home.root}, and so your keys, and is not mounted; start in a project.`,
    );
  const folders = volumes
    .filter(({ local }) => local.startsWith('/'))
    .map(({ far, local, readOnly }) => ({ far, local, readOnly }));
  const writable = [...(project ? [project] : []), ...folders.filter(({ readOnly }) => !readOnly)];
  for (const { local } of folders) refuseLinkOut(local, [cwd, ...writable.map((mount) => mount.local)]);
  const tree = project && worktreeHolding(cwd);
  const persists = settings['terminal.container_persistent'];
  // A container for each worktree that ever was would pile up.
  const lasts = settings['terminal.docker_persist_across_processes'] && !tree;
  const task = project ? digest(cwd, 12) : 'default';
  const owner = ownerOf(config);
  const sandboxes = env.TERMINAL_SANDBOX_DIR?.trim();
  const store = sandboxes ? join(resolve(home.root, expandTilde(sandboxes)), 'hermes-tui', owner) : home.containers;
  const own = [
    { far: HOME, local: join(store, 'home'), readOnly: false },
    ...(project ? [] : [{ far: WORKSPACE, local: join(store, 'workspace'), readOnly: false }]),
  ].filter(({ far }) => isFree(far));
  const shown = [join(home.root, 'skills'), ...(tree ? [join(dirname(dirname(tree)), '.git')] : [])];

  const [cpus, memory, disk] = (['cpu', 'memory', 'disk'] as const).map(
    (name) => settings[`terminal.container_${name}`],
  );
  const spec = {
    life: !persists ? 'session' : lasts ? 'for good' : 'engine',
    image: settings['terminal.docker_image'],
    owner,
    task,
    marker: join(store, `seen-${owner}`),
    kept: persists ? own : [],
    project,
    shown: shown.map((path) => ({ far: path, local: path, readOnly: true })),
    repositories: writable.flatMap(repositoryIn).filter(({ far }) => isFree(far)),
    volumes: folders,
    options: [
      ...HARDENING,
      ...(isOffline && networks.length === 0 ? ['--network=none'] : []),
      ...(settings['terminal.docker_run_as_host_user'] ? [`--user=${process.getuid?.()}:${process.getgid?.()}`] : []),
      ...(persists ? [] : own.map(({ far }) => `--tmpfs=${far}:rw,exec,mode=1777`)),
      ...volumes.map(({ text }) => `--volume=${text}`),
    ],
    limits: {
      disk: disk ? [`--storage-opt=size=${disk}m`] : [],
      cgroup: [
        `--pids-limit=${MOST_PROCESSES}`,
        ...(cpus ? [`--cpus=${cpus}`] : []),
        ...(memory ? [`--memory=${memory}m`] : []),
      ],
    },
    extra,
  } satisfies Omit<ContainerSpec, 'digest'>;
  return { ...spec, digest: digest(JSON.stringify(spec), 12) };
}

/** A command, or a cloned repository, could have put the link there. */
function refuseLinkOut(source: string, untrusted: string[]): void {
  const real = realPathOf(source);
  if (untrusted.some((folder) => isWithin(folder, source) && !isWithin(realPathOf(folder), real)))
    throw new Error(`terminal.docker_volumes names ${source}, a link to ${real}; if that is meant, name it instead.`);
}

function repositoryIn({ far, local }: Mount): Mount[] {
  const path = join(local, '.git');
  const entry = existsSync(path) ? lstatSync(path) : undefined;
  // An empty folder of that name is the sandbox's, and soon gone.
  const isOne = entry?.isFile() || (entry?.isDirectory() && existsSync(join(path, 'HEAD')));
  return isOne ? [{ far: posix.join(far, '.git'), local: path, readOnly: true }] : [];
}

/** A name without a slash is one of the daemon's own volumes. */
function volumeOf(text: string, cwd: string) {
  const [source = '', target = '', ...rest] = text.trim().split(':');
  if (!source || !target.startsWith('/') || rest.length > 1)
    throw new Error(`terminal.docker_volumes holds "${text}"; write FOLDER:/PATH, or FOLDER:/PATH:ro.`);
  const local = /^[.~]|\//.test(source) ? resolve(cwd, expandTilde(source)) : source;
  const far = posix.resolve(target);
  return {
    local,
    far,
    readOnly: rest.some((flags) => flags.split(',').includes('ro')),
    text: [local, far, ...rest].join(':'),
  };
}

export const ownMounts = ({ kept, project, repositories, shown }: ContainerSpec) => [
  ...kept,
  ...(project ? [project] : []),
  ...repositories,
  ...shown,
];

/** Unlike --volume, this form takes any name, and fails if the folder is missing. */
function bind({ far, local, readOnly }: Mount): string {
  const field = (text: string) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return `--mount=type=bind,${field(`source=${local}`)},${field(`target=${far}`)}${readOnly ? ',readonly' : ''}`;
}

export interface Attempt {
  name: string;
  labels: Partial<Record<keyof typeof LABELS, string>>;
  isPodman: boolean;
  /** The daemon is on another machine, so what is kept lies in volumes there. */
  isElsewhere: boolean;
  limits: string[];
}

export function runArguments(spec: ContainerSpec, { name, labels, isPodman, isElsewhere, limits }: Attempt): string[] {
  const asUser = spec.options.some((option) => option.startsWith('--user='));
  return [
    'run',
    '--detach',
    `--name=${name}`,
    '--pull=never',
    '--stop-timeout=1',
    ...Object.entries(labels).map(([key, value]) => `--label=${LABELS[key as keyof typeof LABELS]}=${value}`),
    `--env=HOME=${HOME}`,
    // Podman would pass the proxy's address in, with any password that it holds.
    ...(isPodman ? ['--http-proxy=false'] : []),
    ...(isPodman && asUser && process.getuid?.() !== 0 ? ['--userns=keep-id'] : []),
    ...(isElsewhere
      ? spec.kept.map(({ far }) => `--volume=hermes-tui-${spec.owner}-${posix.basename(far)}:${far}`)
      : [{ far: '/.hermes-tui', local: spec.marker, readOnly: true }, ...ownMounts(spec)].map(bind)),
    ...spec.options,
    ...limits,
    '--entrypoint=bash',
    ...spec.extra,
    '--',
    spec.image,
    '-c',
    IDLE,
  ];
}
