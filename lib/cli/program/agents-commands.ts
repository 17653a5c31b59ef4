// The list of sessions, from the shell.
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import type { OtherHost } from '../../client/all-sessions.js';
import type { ChatOptions } from '../chat/chat.js';
import type { HostOptions } from '../engines/ssh-host.js';
import { repeated } from '../options.js';

export function addAgentsCommands(
  program: Command,
  exitWith: (code: number) => void,
  openScreen: (hosts: OtherHost[]) => Promise<number>,
): Command {
  const load = () => import('../subcommands/agents.js');
  const agents = program
    .command('agents')
    .description('open the sessions screen; without a terminal, or with --json, list the sessions')
    .option('--ssh <host>', 'add the sessions of that host, through your own ssh; may be repeated', repeated)
    .option('--remote-command <program>', 'how those hosts start hermes-tui', 'hermes-tui')
    .action(async (own: HostOptions) => {
      const { json } = program.opts<ChatOptions>();
      if (json || !isatty(0) || !isatty(1)) return exitWith(await (await load()).printRows(json, own));
      exitWith(await openScreen(own.ssh ? (await import('../engines/ssh-host.js')).sshHosts(own) : []));
    });
  agents
    .command('stop <session>')
    .description("stop a session's work, by its id or title; with none running, take note of its failure or question")
    .action(async (session: string) => (await load()).stop(session, agents.opts()));
  return agents;
}
