// The one table of options and subcommands. Help and the man page derive from it.
import { Command } from 'commander';
import type { ChatOptions } from './chat.js';

export interface Actions {
  chat(options: ChatOptions): Promise<void>;
  man(): Promise<void>;
}

export function buildProgram(actions: Actions): Command {
  const program = new Command('hermes-tui')
    .description('A full-screen terminal AI agent that asks before it acts.')
    .option('-q, --query <prompt>', 'open the screen with this prompt; without a terminal, answer it and exit')
    .option('-z <prompt>', 'answer this prompt, print only the final text, and exit')
    .option('-Q, --quiet', 'with -q, answer and exit even on a terminal')
    .option('--oneshot', 'the same as --quiet')
    .option('--json', 'answer and exit, printing each event as a line of JSON')
    .option('-c, --continue [title]', "resume this folder's latest session, or the one with this title")
    .option('-r, --resume <session>', 'resume a session by id or title; "latest" is the latest in any folder')
    .option('-m, --model <model>', 'use this model for the session')
    .option('--yolo', 'run tools without asking')
    .option('--demo', 'watch a scripted model fix a bug in a temporary project; needs no key or network')
    .version(PACKAGE_VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print a summary of the options')
    .helpCommand(false)
    .configureOutput({ outputError: () => {} })
    .exitOverride();

  const chat = () => actions.chat(program.opts<ChatOptions>());
  program.action(chat);
  program.command('chat').description('the same as giving no command').action(chat);
  program
    .command('man')
    .description('open the manual')
    .action(() => actions.man());
  return program;
}
