// The list of sessions, from the shell.
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import type { ChatOptions } from '../chat/chat.js';

export function addAgentsCommands(program: Command, openScreen: () => Promise<void>): Command {
  const load = () => import('../subcommands/agents.js');
  const agents = program
    .command('agents')
    .description('open the sessions screen; without a terminal, or with --json, list the sessions')
    .action(async () => {
      const options = program.opts<ChatOptions>();
      return options.json || !isatty(0) || !isatty(1) ? (await load()).printRows(options) : openScreen();
    });
  agents
    .command('stop <session>')
    .description("stop a session's work, by its id or title; with none running, take note of its failure or question")
    .action(async (session: string) => (await load()).stop(session));
  return agents;
}
