import { join } from 'node:path';
import { clipEnd } from '../../../base/clip.js';
import { shortPath } from '../../../base/paths.js';
import { timeLimit } from '../../../base/waiting.js';
import type { Files } from '../../policy/situation.js';
import { findProgram } from '../../process/launch.js';
import { gitRootOf } from '../../project/git-root.js';
import type { Workspace } from '../../workspace/workspace.js';

/** The first reply waits for it. */
const GIT_PATIENCE_MS = 1500;
const BYTES = { changes: 180, names: 330, environment: 180 };
const MOST_ENTRIES = 20_000;
const PROGRAMS = 'node npm pnpm yarn bun python3 uv cargo go java ruby make docker gh'.split(' ');

type IsForbidden = ((path: string) => unknown) | undefined;

/** Under 1 KB, however large the project. */
export async function snapshotOf(
  workspace: Workspace,
  shellEnv: NodeJS.ProcessEnv,
  isForbidden: IsForbidden,
): Promise<string> {
  await workspace.open();
  const { folder, far } = workspace;
  const env = far ? await workspace.usersEnvironment() : shellEnv;
  const git = gitLine(workspace, env, isForbidden);
  const isInstalled = (files: Files, name: string) =>
    far
      ? env.PATH?.split(':').some((each) => each.startsWith('/') && files.kind(join(each, name)))
      : findProgram(name, env);
  const { names, environments } = await workspace.look((files) => {
    const all = namesIn(files, folder)?.filter((name) => !isForbidden?.(join(folder, name)));
    const virtualenvs = all?.filter((name) => /env.*\/$/i.test(name) && files.kind(join(folder, name, 'pyvenv.cfg')));
    return {
      names: all,
      environments: [
        ...(virtualenvs ?? []).map((name) => `the virtualenv ${shown(name)}`),
        ...(env.VIRTUAL_ENV ? [`${shown(shortPath(env.VIRTUAL_ENV, folder))} is active`] : []),
        ...PROGRAMS.filter((name) => isInstalled(files, name)),
      ],
    };
  });
  const lines = [
    await git,
    `Top level: ${names ? listed(names.map(shown), BYTES.names) || 'nothing' : `over ${MOST_ENTRIES} entries`}`,
    environments.length > 0 && `Installed: ${listed(environments, BYTES.environment)}`,
  ];
  return ['The workspace when this was written:', ...lines.filter(Boolean)].join('\n');
}

/** Hidden names say the least, so they are the first to be left out. */
function namesIn(files: Files, folder: string): string[] | undefined {
  const entries = files.list(folder, MOST_ENTRIES)?.filter(({ name }) => name !== '.git');
  const rankOf = (name: string) => 2 * Number(name.startsWith('.')) + Number(!name.endsWith('/'));
  return entries
    ?.sort((one, other) => (one.name < other.name ? -1 : 1))
    .map(({ name, kind }) => name + (kind === 'folder' ? '/' : ''))
    .sort((one, other) => rankOf(one) - rankOf(other));
}

/** Never rejects. */
async function gitLine(workspace: Workspace, env: NodeJS.ProcessEnv, isForbidden: IsForbidden): Promise<string> {
  const { folder } = workspace;
  const root = await gitRootOf(workspace).catch(() => undefined);
  if (!root) return 'Git: not a repository';
  const { filtersOff, splitNul, toText } = await import('../../process/git.js');
  const projectGit = (signal: AbortSignal, config?: Record<string, string>) =>
    workspace.git({ cwd: root, env: { HOME: env.HOME, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME }, config }, signal);
  try {
    const limit = timeLimit(GIT_PATIENCE_MS);
    const git = projectGit(limit, await filtersOff(projectGit(limit)));
    const status = ['status', '--porcelain', '-z', '--branch', '--no-renames', '--ignore-submodules'];
    const [heading = '', ...records] = splitNul(toText((await git(status)).output));
    const changes = records
      .filter((record) => !isForbidden?.(join(root, record.slice(3))))
      .map((record) => `${record.slice(0, 2).trim()} ${shown(record.slice(3))}`);
    const place = root === folder ? '' : ` (root: ${shown(root)})`;
    return `Git${place}: ${clipEnd(heading.slice(3), 70)}; ${listed(changes, BYTES.changes) || 'clean'}`;
  } catch {
    // A very large repository is slow to give its status, but not its branch.
    const ask = async () => projectGit(timeLimit(GIT_PATIENCE_MS))(['branch', '--show-current']);
    const branch = await ask().then(
      ({ output }) => clipEnd(toText(output).trim(), 70),
      () => '',
    );
    return `Git: ${branch || 'a repository'}; status unknown`;
  }
}

/** A name is the project's text, and must not pass for ours. */
function shown(name: string): string {
  const short = clipEnd(name, 60);
  return /^[\p{L}\p{N}_./@+~-]+$/u.test(short) ? short : JSON.stringify(short);
}

function listed(items: string[], bytes: number): string {
  let room = bytes;
  const fitting = items.filter((item) => (room -= Buffer.byteLength(item) + 2) >= 0);
  return [...fitting, ...(room < 0 ? [`${items.length - fitting.length} more`] : [])].join(', ');
}
