import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { clipEnd } from '../../../base/clip.js';
import { shortPath } from '../../../base/paths.js';
import { timeLimit } from '../../../base/waiting.js';
import { findProgram } from '../../process/launch.js';
import { foldersFromGitRoot } from '../../project/project.js';

/** The first reply waits for it. */
const GIT_PATIENCE_MS = 1500;
const BYTES = { changes: 180, names: 330, environment: 180 };
const PROGRAMS = 'node npm pnpm yarn bun python3 uv cargo go java ruby make docker gh'.split(' ');

type IsForbidden = ((path: string) => unknown) | undefined;

/** Under 1 KB, however large the project. */
export async function snapshotOf(folder: string, env: NodeJS.ProcessEnv, isForbidden: IsForbidden): Promise<string> {
  const git = gitLine(folder, isForbidden);
  const names = namesIn(folder).filter((name) => !isForbidden?.(join(folder, name)));
  const environments = [
    ...names
      .filter((name) => /env.*\/$/i.test(name) && existsSync(join(folder, name, 'pyvenv.cfg')))
      .map((name) => `the virtualenv ${shown(name)}`),
    ...(env.VIRTUAL_ENV ? [`${shown(shortPath(env.VIRTUAL_ENV, folder))} is active`] : []),
    ...PROGRAMS.filter((name) => findProgram(name, env)),
  ];
  const lines = [
    await git,
    `Top level: ${listed(names.map(shown), BYTES.names) || 'nothing'}`,
    environments.length > 0 && `Installed: ${listed(environments, BYTES.environment)}`,
  ];
  return ['The workspace when this was written:', ...lines.filter(Boolean)].join('\n');
}

/** Hidden names say the least, so they are the first to be left out. */
function namesIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== '.git');
    const names = entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
    const rankOf = (name: string) => 2 * Number(name.startsWith('.')) + Number(!name.endsWith('/'));
    return names.sort((one, other) => rankOf(one) - rankOf(other));
  } catch {
    return [];
  }
}

async function gitLine(folder: string, isForbidden: IsForbidden): Promise<string> {
  const [root] = foldersFromGitRoot(folder);
  if (!existsSync(join(root, '.git'))) return 'Git: not a repository';
  const { filtersOff, projectGit, splitNul, toText } = await import('../../process/git.js');
  try {
    const limit = timeLimit(GIT_PATIENCE_MS);
    const git = projectGit(root, limit, await filtersOff(projectGit(root, limit)));
    const status = ['status', '--porcelain', '-z', '--branch', '--no-renames', '--ignore-submodules'];
    const [heading = '', ...records] = splitNul(toText((await git(status)).output));
    const changes = records
      .filter((record) => !isForbidden?.(join(root, record.slice(3))))
      .map((record) => `${record.slice(0, 2).trim()} ${shown(record.slice(3))}`);
    const place = root === folder ? '' : ` (root: ${shown(root)})`;
    return `Git${place}: ${clipEnd(heading.slice(3), 70)}; ${listed(changes, BYTES.changes) || 'clean'}`;
  } catch {
    // A very large repository is slow to give its status, but not its branch.
    const ask = async () => projectGit(root, timeLimit(GIT_PATIENCE_MS))(['branch', '--show-current']);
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
