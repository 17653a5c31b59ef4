// The one table of options and subcommands. Help and the man page derive from it.
import { Command, InvalidArgumentError } from 'commander';
import type { ChatOptions } from './chat.js';

/** An action that has an exit code other than 0 gives it to `exitWith`. All but the chat load when they are used. */
export function buildProgram(
  chat: (options: ChatOptions) => Promise<number>,
  exitWith: (code: number) => void,
): Command {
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
    .option('-t, --toolsets <names>', 'offer only these toolsets, parted by commas', names)
    .option('--yolo', 'run tools without asking')
    .option('--ignore-rules', 'leave out context files, SOUL.md and memory')
    .option('--demo', 'watch a scripted model fix a bug in a temporary project; needs no key or network')
    .version(PACKAGE_VERSION, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print a summary of the options')
    .helpCommand(false)
    .configureOutput({ outputError: () => {} })
    .exitOverride();

  const startChat = async () => exitWith(await chat(program.opts<ChatOptions>()));
  program.action(startChat);
  program.command('chat').description('the same as giving no command').action(startChat);
  program
    .command('man')
    .description('open the manual')
    .action(async () => (await import('./man.js')).openManual());

  const approvals = program.command('approvals').description('explain and review decisions');
  approvals
    .command('test <command>')
    .description(
      'explain the verdict on a command in this folder, running nothing; exits 0 for allow, 2 for ask, 3 for deny',
    )
    .action(async (command: string) =>
      exitWith(await (await import('./approvals.js')).testCommand(command, program.opts())),
    );
  approvals
    .command('log')
    .description('show the latest decisions, with who made each and under which rule; takes --json')
    .option('-n, --lines <count>', 'how many', count, 50)
    .action(async ({ lines }: { lines: number }) =>
      (await import('./approvals.js')).showDecisions(lines, program.opts()),
    );

  const trust = program.command('trust').description('review the folders that you trust');
  trust
    .command('list')
    .description('list the folders that you have trusted or refused')
    .action(async () => (await import('./trust.js')).list());
  trust
    .command('revoke [folder]')
    .description('forget your answer for a folder, by default this one')
    .action(async (folder?: string) => (await import('./trust.js')).revoke(folder));

  const tools = program.command('tools').description('choose what the model can use');
  tools
    .command('list')
    .description('list the built-in tools, and which are on')
    .action(async () => (await import('./tools.js')).list());
  for (const verb of ['enable', 'disable'] as const) {
    tools
      .command(`${verb} <names...>`)
      .description(`${verb} tools, toolsets or an MCP server's toolset, mcp-SERVER`)
      .action(async (chosen: string[]) => (await import('./tools.js')).change(verb, chosen));
  }
  return program;
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0');
  return Number(text);
}

function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}
