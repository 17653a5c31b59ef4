// Lets a sandboxed command change the repository, though `.git` is read-only to it. Its `git` is a stand-in that calls
// the engine, which runs the very commands that policy judged in a sandbox where nothing but git runs.
import { mkdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { shellQuote } from '../../../../base/escape.js';
import { isWithin } from '../../../../base/paths.js';
import { asLocalGit, fitsCall, isPlainGitVariable, type LocalGit } from '../../../policy/local-git.js';
import type { GitCall } from '../../../policy/situation.js';
import { splitGit } from '../../../policy/shell/programs/git-words.js';
import { findProgram, type Launch } from '../../../process/launch.js';
import { privateFolder, removeFolder } from '../../../process/private-folder.js';
import { installGuard, readerEnvironment } from '../../reader-environment.js';
import { confine } from '../confine.js';
import type { Confinement, SandboxRequest } from '../confinement.js';
import { holdBack } from '../disarm.js';
import { findGuarded } from '../guarded.js';
import { realPaths } from '../places.js';
import { accessFor, checkTargets, ignoring, keptFromStash, leftOut } from './access.js';
import { CALLBACK, inPlaceOfGit, scriptFor, standInsFor } from './callbacks.js';
import { type Call, openChannel } from './channel.js';
import GIT_ALONE from './git-alone.sh';
import { Replaced } from './replaced.js';
import { type Repository, repositoryAt } from './repository.js';

/** Besides staging, what hook managers such as lint-staged and pre-commit do to keep a copy of the work. */
const FOR_HOOKS =
  /^(write-tree|update-index (--again|-g|(-q )?--refresh)|stash create|stash store( -q| --quiet)?( (-m|--message) [^-][^\0]*)? [\da-f]+)$/;
const DROPS_STASH = /^stash drop( -q| --quiet)?( \d+| (refs\/)?stash@\{\d+\})?$/;
const STAGES = /^(add|restore|rm)$/;
const TAKES_ALL = /^(-[a-z]*[Au][a-z]*|--all|--include-untracked|\.|:\/)$/;

interface Job {
  /** Git's arguments, without the folders that it is to go to. */
  args: string[];
  cwd: string;
  local: LocalGit | undefined;
  repository: Repository;
  /** Set for a hook's call: the index that git gave the hook. */
  hook?: { index: string | undefined };
}

/** As `confine`, for a command that has these git commands in it. */
export async function confineWithGit(
  launch: Launch,
  request: SandboxRequest,
  calls: GitCall[],
  signal: AbortSignal,
): Promise<Confinement> {
  const { scriptFolder, workspace } = request;
  const installed = (launch.env.PATH ?? '').split(delimiter).filter((folder) => !isWithin(workspace, folder));
  const program = findProgram('git', { PATH: installed.join(delimiter) });
  if (!program) return confine(launch, request, signal);

  const PATH = [scriptFolder, launch.env.PATH].join(delimiter);
  const replaced = new Replaced();
  const own = { ...request, leftByGit: replaced.asGitLeft };
  const confinement = await confine({ ...launch, env: { ...launch.env, PATH } }, own, signal);
  try {
    const broker = new Broker(program, launch.env, { ...own, command: 'git' }, confinement, replaced);
    const close = await openChannel(
      { folder: scriptFolder, name: 'git', otherwise: program },
      (call, closing) => broker.serve(call, calls, closing),
      signal,
    );
    const release = async () => {
      await close();
      return [...(await broker.report()), ...(await confinement.release())];
    };
    return { ...confinement, release };
  } catch (error) {
    await confinement.release();
    throw error;
  }
}

class Broker {
  private readonly notes = new Set<string>();

  constructor(
    private readonly program: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly request: SandboxRequest,
    private readonly command: Confinement,
    private readonly replaced: Replaced,
  ) {}

  async serve(call: Call, calls: GitCall[], signal: AbortSignal): Promise<number | undefined> {
    const judged = calls.filter((each) => fitsCall(each, call.args));
    const job = judged.length > 0 ? await this.jobFor(call, signal) : undefined;
    const { verb } = splitGit(call.args.map((value) => ({ value })));
    const compares =
      /^(status|diff)$/.test(verb) && judged.some((each) => each.every((part) => typeof part === 'string'));
    return job && (job.local || compares) ? this.run(call, job, signal) : undefined;
  }

  async report(): Promise<string[]> {
    return [...this.notes, ...(await holdBack(this.replaced.check(), this.request))];
  }

  /** Missing where the caller's own git is the right one, as for a repository that it has made itself. */
  private async jobFor(
    { args: given, env, cwd: from }: Call,
    signal: AbortSignal,
    known?: Repository,
  ): Promise<Job | undefined> {
    const { workspace } = this.request;
    const words = given.map((value) => ({ value, written: value, known: true, span: [0, 0] as [number, number] }));
    const { folders, globals } = splitGit(words);
    const [cwd] = realPaths([resolve(this.command.toHostPath(from), ...folders.map(({ value }) => value))]);
    const steers = /^GIT_(DIR|WORK_TREE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|CONFIG_GLOBAL|INDEX_FILE)$/;
    const isSteered = Object.keys(env).some(
      (name) => steers.test(name) && env[name] !== this.env[name] && !(known && name === 'GIT_INDEX_FILE'),
    );
    if (!cwd || !isWithin(workspace, cwd) || isSteered) return undefined;

    const repository = await repositoryAt(cwd, this.env, signal);
    if (!repository || !(known ? known.gitFolder === repository.gitFolder : await this.isTheUsers(repository, signal)))
      return undefined;
    const choosesFolder = (at: number) =>
      at < globals.length && folders.some((folder) => folder === words[at] || folder === words[at + 1]);
    return { args: given.filter((_, at) => !choosesFolder(at)), cwd, local: asLocalGit(words), repository };
  }

  /** The command could not have written its settings, nor pointed a `.git` of its own at another project. */
  private async isTheUsers({ top, gitFolder, commonFolder }: Repository, signal: AbortSignal): Promise<boolean> {
    const isGuarded = (folder: string) =>
      this.command.readOnly.some((path) => path.endsWith('/.git') && isWithin(path, folder));
    const { workspace } = this.request;
    if (isGuarded(commonFolder) && isGuarded(gitFolder) && isWithin(workspace, top)) return true;
    const own = await repositoryAt(workspace, this.env, signal);
    return (
      own !== undefined &&
      [gitFolder, commonFolder].every((folder) => isWithin(own.commonFolder, folder)) &&
      (top === own.top || isWithin(workspace, top))
    );
  }

  private async run(call: Call, { args, cwd, local, repository, hook }: Job, signal: AbortSignal): Promise<number> {
    const { request, program } = this;
    const { top, gitFolder } = repository;
    // The command may have made more of them by now, as in a new worktree.
    const { hidden } = await findGuarded(request, [], signal);
    const checksOut = local?.checksOut === true;
    if (checksOut && !isWithin(request.workspace, top))
      throw new Error('git did not run: it would change files outside the workspace.');
    const made = local ? checkTargets(local, cwd, repository, request.workspace) : [];
    const folder = privateFolder(request.sessionFolder);
    const undo: (() => unknown)[] = [() => removeFolder(folder), ...made.map((path) => () => rmdirSync(path))];
    try {
      const settings = standInsFor(repository, folder, !hook);
      const isStash = local?.verb.startsWith('stash');
      if (isStash || local?.verb === 'add') {
        settings.push(
          ignoring([...hidden, ...(isStash ? keptFromStash(request.workspace) : [])], repository, this.env, folder),
        );
        const skipped = args.some((arg) => TAKES_ALL.test(arg)) ? await leftOut(hidden, repository) : [];
        if (skipped.length > 0)
          this.notes.add(`git left out ${skipped.join(', ')}, which the sandbox hides and git does not track.`);
      }
      const callBack = (asked: Call, closing: AbortSignal) => this.callBack(asked, call.env, repository, closing);
      undo.push(await openChannel({ folder, name: CALLBACK, otherwise: 'false' }, callBack, signal));

      const { helpers, env } = this.prepare(folder, top);
      const plain = Object.entries(call.env).filter(([name, value]) => isPlainGitVariable(name, value));
      const launch = {
        // Without the dashes, a word that names no branch would name a file to be overwritten.
        argv: [
          '/bin/sh',
          '-c',
          GIT_ALONE,
          program,
          helpers,
          '--no-pager',
          ...settings.flatMap((each) => ['-c', each]),
          ...args,
          ...(local?.verb === 'checkout' ? ['--'] : []),
        ],
        cwd,
        env: {
          ...env,
          ...Object.fromEntries(plain),
          GIT_DIR: gitFolder,
          GIT_WORK_TREE: top,
          ...(hook?.index && { GIT_INDEX_FILE: hook.index }),
          GIT_ALLOW_PROTOCOL: 'none',
        },
      };
      const access = await accessFor(repository, { hidden, checksOut, made }, request);
      const alone = await confine(launch, { ...request, ...access, scriptFolder: folder }, signal);
      undo.push(() => alone.release());
      if (checksOut) {
        this.replaced.beforeGit(this.command.readOnly.filter((path) => !path.endsWith('/.git')));
        undo.push(() => {
          this.replaced.afterGit();
          this.command.noteLeftByGit?.();
        });
      }
      return await call.run(alone.launch, local?.readsInput === true);
    } finally {
      // A worktree's folder stays once git has filled it.
      for (const step of undo.reverse())
        await Promise.resolve()
          .then(step)
          .catch(() => {});
    }
  }

  /** In a submodule, whose settings may be anybody's, git only looks, and so runs as a read-only command does. */
  private prepare(folder: string, top: string) {
    const [helpers, guard] = [join(folder, 'helpers'), join(folder, 'guard')];
    for (const each of [helpers, guard]) mkdirSync(each);
    const env = readerEnvironment(this.env, 'git', this.request.workspace, (path) => installGuard(path, guard, 'git'));
    const choice = `[ "$(pwd -P)" = ${shellQuote(top)} ] && exec ${shellQuote(this.program)} "$@"`;
    writeFileSync(join(helpers, 'git'), `#!/bin/sh\n${choice}\nexec ${shellQuote(join(guard, 'git'))} "$@"\n`, {
      mode: 0o700,
    });
    return { helpers, env: { ...env, PATH: env.PATH?.slice(guard.length + 1) } };
  }

  /** Runs a hook, a filter or a driver as the command itself would, but with a `git` that can stage. */
  private async callBack(
    call: Call,
    commandEnv: Call['env'],
    repository: Repository,
    signal: AbortSignal,
  ): Promise<number> {
    const { request } = this;
    const folder = privateFolder(request.sessionFolder);
    const index = call.env['GIT_INDEX_FILE'] && resolve(call.cwd, call.env['GIT_INDEX_FILE']);
    let stored = 0;
    const serveHook = async (asked: Call, closing: AbortSignal) => {
      const text = asked.args.slice(splitGit(asked.args.map((value) => ({ value }))).globals.length);
      const line = text.join(' ');
      const isListed = FOR_HOOKS.test(line) || (DROPS_STASH.test(line) && stored-- > 0);
      const job = isListed || STAGES.test(text[0] ?? '') ? await this.jobFor(asked, closing, repository) : undefined;
      const hasOwnIndex = asked.env['GIT_INDEX_FILE'] !== call.env['GIT_INDEX_FILE'];
      if (!job || hasOwnIndex || !(isListed || job.local?.targets.length === 0)) return undefined;
      stored = Math.max(0, stored) + Number(line.startsWith('stash store'));
      return this.run(asked, { ...job, ...(isListed && { args: text }), hook: { index } }, closing);
    };
    let close: (() => Promise<void>) | undefined;
    let confinement: Confinement | undefined;
    try {
      const { otherwise, shownAs } = inPlaceOfGit(this.program, folder);
      close = await openChannel({ folder, name: 'git', otherwise }, serveHook, signal);
      const env = { ...commandEnv, PATH: [folder, commandEnv['PATH']].join(delimiter) };
      const { argv, finish } = scriptFor(call, repository, env, folder);
      confinement = await confine(
        { argv, cwd: call.cwd, env: this.env },
        { ...request, scriptFolder: folder, shownAs },
        signal,
      );
      const status = await call.run(confinement.launch, true);
      finish();
      return status;
    } finally {
      await close?.();
      for (const note of (await confinement?.release()) ?? []) this.notes.add(note);
      removeFolder(folder);
    }
  }
}
