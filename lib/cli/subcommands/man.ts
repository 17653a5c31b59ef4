// The manual from the shell: `man [PAGE]` and `help [COMMAND]`.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { UsageError } from '../../base/errors.js';
import { helpFor, parseInvocation } from '../../protocol/commands.js';
import { HABITS } from '../../protocol/commands/habits.js';
import { print } from '../output.js';

const FOLDER = fileURLToPath(new URL('../man', import.meta.url));

/** Each page's file by its short name, such as `config` or `security`. The main page's is empty. */
export function manualPages(): Map<string, string> {
  return new Map(readdirSync(FOLDER).map((file) => [file.replace(/^hermes-tui-?|\.\d$/g, ''), join(FOLDER, file)]));
}

/** Opens the page by path, so that it works whether or not the install put it on the MANPATH. */
export function openManual(name = ''): void {
  const pages = manualPages();
  const page = pages.get(name.toLowerCase().replace(/^hermes-tui-?/, ''));
  if (!page)
    throw new UsageError(`There is no page "${name}". There are: ${[...pages.keys()].filter(Boolean).join(', ')}.`);
  const viewers = [
    ['man', page],
    ['mandoc', ...(process.stdout.isTTY ? ['-a'] : []), page],
  ];
  for (const [viewer = '', ...args] of viewers) {
    const { status, signal } = spawnSync(viewer, args, { stdio: ['inherit', 'inherit', 'ignore'] });
    if (status === 0 || signal) return;
  }
  throw new UsageError(`Neither man nor mandoc could show ${page}; install one of them, or see --help.`);
}

/** For a subcommand, else for a slash command, else the guide of that name. */
export function showHelp(program: Command, words: string[]): void {
  const below = (parent: Command | undefined, word: string) =>
    parent?.commands.find((child) => [child.name(), ...child.aliases()].includes(word));
  const subcommand = words.reduce<Command | undefined>(below, program);
  if (subcommand) return print(subcommand.helpInformation().trimEnd());
  const [first = ''] = words;
  const { command } = parseInvocation(HABITS.get(first.replace(/^\//, ''))?.leadsTo ?? first);
  if (command && !below(program, first))
    return print(`/${command.name}, in a session: ${command.summary}\n${helpFor(command.name)}`);
  if (words.length === 1 && manualPages().has(first)) return openManual(first);
  throw new UsageError(`There is no command "${words.join(' ')}"; see hermes-tui help.`);
}
