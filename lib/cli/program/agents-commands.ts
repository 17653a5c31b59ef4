// The list of sessions, from the shell.
import type { Command } from 'commander';
import type { ChatOptions } from '../chat/chat.js';

export function addAgentsCommands(program: Command): Command {
  const load = () => import('../subcommands/agents.js');
  const agents = program
    .command('agents')
    .description('list the sessions that need you, work, or are to review; takes --json')
    .action(async () => (await load()).printRows(program.opts<ChatOptions>()));
  agents
    .command('stop <session>')
    .description("stop a session's work, by its id or title; with none running, take note of its failure or question")
    .action(async (session: string) => (await load()).stop(session));
  return agents;
}
