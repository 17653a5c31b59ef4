// The one table of the options that a chat takes. Help and the man page derive from it.
import { Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../base/errors.js';
import { PROFILE_VARIABLE } from '../config/home.js';
import { REASONING_LEVELS } from '../protocol/conventions.js';

export function chatOptions(): Command {
  return new Command('hermes-tui')
    .description('A full-screen terminal AI agent that asks before it acts.')
    .option('-q, --query <prompt>', 'open the screen with this prompt; without a terminal, answer it and exit')
    .option('-z <prompt>', 'answer this prompt, print only the final text, and exit')
    .option('-Q, --quiet', 'with -q, answer and exit even on a terminal')
    .option('--oneshot', 'the same as --quiet')
    .option('--json', 'answer and exit, printing each event as a line of JSON')
    .option('--bg <task>', "start this task in the background, in a new worktree, and print the session's id")
    .option('-c, --continue [title]', 'resume the latest session of this folder or its worktrees, or one by title')
    .option('-r, --resume [session]', 'pick a session, or resume one by id or title; "latest" is that of any folder')
    .option('-m, --model <model>', 'use this model for the session')
    .option('--provider <name>', 'use this provider for the session')
    .option('--reasoning <level>', `how hard the model thinks: ${REASONING_LEVELS.join(', ')}`, level)
    .option('--max-turns <count>', 'stop a turn after this many rounds of tool calls; 0 is unlimited', cap)
    .option('--image <path>', 'attach this image to the first message; may be repeated', repeated)
    .option('-t, --toolsets <names>', 'offer only these toolsets, parted by commas', names)
    .option('-s, --skills <names>', 'start with these skills or bundles loaded, parted by commas', names)
    .option('-p, --profile <name>', 'use this profile')
    .option('-w, --worktree [name]', 'start in a new git worktree, with this name or one after the prompt')
    .option('--add-dir <folder>', 'count this folder as part of the workspace; may be repeated', repeated)
    .option('--yolo', 'run tools without asking')
    .option('--ignore-rules', 'leave out context files, SOUL.md and memory')
    .option(
      '--safe-mode',
      'to find a fault: as --ignore-rules, and with no plugins, hooks, MCP servers or own commands',
    )
    .option('--checkpoints', 'take checkpoints even if the settings switch them off')
    .option('--accept-hooks', 'run shell hooks without asking for consent')
    .option('--cli, --plain', 'work line by line, for screen readers and dumb terminals; also for attach')
    .option('--tui', 'open the full screen, as is usual')
    .option('--demo', 'watch a scripted model fix a bug in a temporary project; needs no key or network')
    .configureOutput({ outputError: () => {} })
    .exitOverride();
}

export async function useProfile(name: string | undefined): Promise<void> {
  if (name === undefined) return;
  (await import('./named-profile.js')).requireProfile(name);
  process.env[PROFILE_VARIABLE] = name;
}

/** One word is a command, known or mistyped. Some scripts, from Thai upwards, put no spaces between words. */
export const isPrompt = (word: string) => /\S\s+\S|[\u0e00-\uffff]/.test(word);

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0');
  return Number(text);
}

export function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

function cap(text: string): number {
  return /^(0|-1|none|unlimited)$/i.test(text) ? 0 : count(text);
}

function level(text: string): string {
  const found = REASONING_LEVELS.find((name) => name === text.toLowerCase());
  if (!found) throw new InvalidArgumentError(`It must be one of ${REASONING_LEVELS.join(', ')}`);
  return found;
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function launchFolder(): string {
  try {
    return process.cwd();
  } catch {
    throw new UsageError('The current folder no longer exists; change to another.');
  }
}
