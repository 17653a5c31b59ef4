import type { Result } from '../../../protocol/methods.js';
import { parseArgs } from '../../../protocol/commands.js';
import { worktreeHolding } from '../../../protocol/conventions.js';
import type { Session } from '../../agent/session/session.js';
import { Repository } from './repository.js';
import { describeTrees, prune } from './upkeep.js';

const NONE = 'There is no worktree of ours here; /worktree new [name] makes one.';

/** The engine's side of /worktree, since the repository is on the engine's machine. */
export async function worktree(session: Session, arg: string): Promise<Result<'session.worktree'>> {
  const args = parseArgs('worktree', arg);
  const { far } = session.workspace;
  if (far && args.verb === 'new')
    return { output: `Worktrees are folders of this machine, and this session works in ${far.name}.` };
  if (args.verb === 'new')
    return session.activity.occupy('/worktree new', (signal) => moveToNew(session, args.name, signal));

  const { cwd } = session.log.header;
  const repository = await Repository.around(cwd, session.activity.untilInterrupted);
  if (args.verb === 'prune') return { output: (await prune(repository, Boolean(args.dryRun))) || NONE };
  const isList = args.verb === 'list';
  const trees = (await repository.list()).filter(({ path }) => isList || path === worktreeHolding(cwd));
  const outside = `This session works in ${cwd}; /worktree new [name] moves it to a worktree.`;
  return { output: (await describeTrees(repository, trees)) || (isList ? NONE : outside) };
}

/** A session has one workspace, so the conversation goes on in a copy. */
async function moveToNew(session: Session, wanted: string | undefined, signal: AbortSignal) {
  const { cwd, title } = session.log.header;
  const repository = await Repository.around(cwd, signal);
  const leavesChanges = await repository.hasChanges(cwd);
  const { name, path, branch, notes } = await repository.add(wanted);
  const note = `[The workspace is now ${path}, a git worktree on ${branch}, made from the last commit of ${cwd}. Work only there.]`;
  const id = session.log.copyTo(title ? `${name}: ${title}` : name, { cwd: path, note });
  const left = leavesChanges ? ` Uncommitted changes stay in ${cwd}.` : '';
  return { output: [`Now working in ${path}, on ${branch}.${left}`, ...notes].join('\n'), switch_to: id };
}
