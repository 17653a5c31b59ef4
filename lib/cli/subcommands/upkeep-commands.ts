// The subcommands that look after an installation.
import { Argument, type Command } from 'commander';
import { count } from '../options.js';
import type { Shell } from './completion.js';

export function addUpkeepCommands(program: Command, exitWith: (code: number) => void): void {
  program
    .command('doctor')
    .description('check the set-up and name a fix for each problem; exits 2 if one stands in the way; takes -m')
    .action(async () => exitWith(await (await import('../doctor/doctor.js')).doctor(program.opts())));
  program
    .command('logs')
    .description('print the end of the log')
    .option('-n, --lines <count>', 'how many', count, 50)
    .option('-f, --follow', 'go on printing what is added, until Ctrl+C')
    .action(async (options: { lines: number; follow?: boolean }) => (await import('./logs.js')).showLog(options));
  program
    .command('completion')
    .description('print a script that completes commands and options in bash, zsh or fish')
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .action(async (shell: Shell) => (await import('./completion.js')).printCompletion(program, shell));
}
