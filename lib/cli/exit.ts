import { CommanderError } from 'commander';
import { ConfigError } from '../config/config-error.js';
import { RequestError } from '../protocol/errors.js';
import { EXIT } from '../protocol/exit-codes.js';
import { messageOf, UsageError } from '../base/errors.js';
import { oneLine } from '../base/sanitize.js';
import { surviveDeadTerminal } from './chat/dead-terminal.js';
import { logError } from './log-error.js';

/** Ends the process with the code that `work` gives, or with one line that says why it failed. */
export async function exitAfter(work: () => Promise<number>): Promise<void> {
  surviveDeadTerminal();
  let exitCode: number = EXIT.success;
  try {
    exitCode = await work();
  } catch (error) {
    // Commander also throws after printing help or the version.
    if (!(error instanceof CommanderError && error.exitCode === 0)) {
      process.stderr.write(`hermes-tui: ${oneLine(await explain(error))}\n`);
      exitCode = EXIT.failed;
    }
  }
  // Writes to a pipe can still be under way, and exiting would cut them short.
  process.stdout.on('error', () => process.exit(exitCode));
  process.stdout.write('', () => process.exit(exitCode));
}

async function explain(error: unknown): Promise<string> {
  if (error instanceof UsageError || error instanceof ConfigError || error instanceof RequestError)
    return error.message;
  if (!(error instanceof CommanderError)) return `${messageOf(error)} (details in ${await logError(error)})`;
  if (error.code === 'commander.help') return 'Give one of the commands above.';
  if (error.code === 'commander.excessArguments') {
    const [, subcommand] = /too many arguments for '(.*?)'/.exec(error.message) ?? [];
    return subcommand && subcommand !== 'chat'
      ? `Too many words for "${subcommand}"; put quotes around any that belong together, or see --help.`
      : 'Unknown command; give a prompt as -q "PROMPT", or see --help.';
  }
  return `${error.message.replace(/^error: /, '')}; see hermes-tui --help.`;
}
