// Answers policy's questions about which files a command would print from, by asking the same program for names only.
import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { withTimeLimit } from '../../../base/waiting.js';
import { keyOf } from '../../policy/reading.js';
import type { Listing } from '../../policy/situation.js';
import { filtersOff, toText } from '../../process/git.js';
import { runPiped } from '../../process/piped.js';
import type { Workspace } from '../../workspace/workspace.js';

const TIME_LIMIT_MS = 5000;
const MOST_CHARACTERS = 64 * 1024 * 1024;

/** A listing that fails, or takes too long, is left out, and policy then assumes the worst. */
export async function listFiles(
  listings: Listing[],
  env: NodeJS.ProcessEnv,
  workspace: Workspace,
): Promise<Map<string, string[]>> {
  const listed = new Map<string, string[]>();
  await withTimeLimit(TIME_LIMIT_MS, new AbortController().signal, async (signal) => {
    for (const listing of listings) {
      const list = listing.program === 'git' ? listByGit : workspace.far ? listAll : listByRipgrep;
      const files = await list(
        listing,
        { HOME: env.HOME, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME },
        signal,
        workspace,
      ).catch(() => {});
      if (files) listed.set(keyOf(listing), files);
    }
  });
  return listed;
}

async function listByRipgrep({ cwd, args }: Listing, env: NodeJS.ProcessEnv, signal: AbortSignal) {
  const { rgPath } = await import('@vscode/ripgrep');
  const argv = [rgPath, '--files', '--null', '--no-config', ...args];
  let output = '';
  const keep = (text: string) => (output += output.length > MOST_CHARACTERS ? '' : text);
  const { exitCode, stderr } = await runPiped({ argv, cwd, env }, keep, signal);
  // What ripgrep may not open, the command cannot open either.
  const hasFailed = exitCode === undefined || (exitCode > 1 && !/\(os error|No files were searched/.test(stderr));
  if (hasFailed || output.length > MOST_CHARACTERS) return undefined;
  const operand = args.at(-1) ?? '.';
  const root = realpathSync(resolve(cwd, operand));
  return output
    .split('\0')
    .flatMap((name) => (name ? `${root}/${name.slice(operand.length).replace(/^\/+/, '')}` : []));
}

/** Where no ripgrep can say which files it would pick, all count but those in the folders that are left out by name. */
async function listAll({ cwd, args }: Listing, env: NodeJS.ProcessEnv, signal: AbortSignal, workspace: Workspace) {
  const operand = args.at(-1) ?? '.';
  const folder = await workspace.files.resolve(operand.startsWith('/') ? operand : `${cwd}/${operand}`);
  const flags = ['--files', '--no-ignore', ...args.slice(0, -1).filter((flag) => /^--glob=![\w.*-]+\/$/.test(flag))];
  const files: string[] = [];
  const request = { flags, folder, name: '', isPathsOnly: true, withGit: true, env, signal };
  const { exitCode } = await workspace.search(request, (name) => files.push(join(folder, name)));
  return exitCode === 0 ? files : undefined;
}

async function listByGit(
  { cwd, args, objects = [] }: Listing,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
  workspace: Workspace,
) {
  const plain = workspace.git({ cwd, env }, signal);
  const top = await plain(['rev-parse', '--show-toplevel']).catch((error: unknown) => {
    if (!/not a git repository/.test(String(error))) throw error;
  });
  if (!top) return [];
  const config = { ...(await filtersOff(plain)), 'diff.autoRefreshIndex': 'false', 'log.showSignature': 'false' };
  const git = workspace.git({ cwd, env, config }, signal);
  if (objects.length > 0) {
    const { output } = await git(['cat-file', '--batch-check'], { input: `${objects.join('\n')}\n` });
    if (/^\S+ blob /m.test(output)) return undefined;
  }
  if (args.length === 0) return [];
  const options = { accept: (code: number) => code === 1 && args[0] === 'grep', maxOutput: MOST_CHARACTERS };
  // A revision that is not there yet may be by the time that the command gets to it.
  const { output } = await git(args, options).catch(() =>
    git(['log', '--all', '-z', '--name-only', '--format='], options),
  );
  const root = toText(top.output).slice(0, -1);
  const names = new Set(
    toText(output)
      .split('\0')
      .map((name) => name.replace(/^\n/, '')),
  );
  // `git grep` puts the revision first.
  return [...names]
    .flatMap((name) => (name ? [...new Set([name, name.replace(/^[^:]*:/, '')])] : []))
    .map((name) => `${root}/${name}`);
}
