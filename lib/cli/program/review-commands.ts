// The verbs of "agents" that deal with what a session has changed.
import type { Command } from 'commander';

export function addReviewCommands(agents: Command, exitWith: (code: number) => void): void {
  const load = () => import('../subcommands/agents-review.js');
  agents
    .command('diff <session>')
    .description("print all that a session's worktree holds and its base does not, and whether it merges cleanly")
    .action(async (session: string) => (await load()).diff(session, agents.opts()));
  agents
    .command('merge <session>')
    .description('merge it into its base; exits 3 on a conflict, which goes back to the session')
    .action(async (session: string) => exitWith(await (await load()).merge(session, agents.opts())));
  agents
    .command('discard <session>')
    .description("put a session's worktree back to where it left its base")
    .action(async (session: string) => (await load()).discard(session, agents.opts()));
  agents
    .command('restore <session>')
    .description('take the last discard back')
    .action(async (session: string) => (await load()).restore(session, agents.opts()));
}
