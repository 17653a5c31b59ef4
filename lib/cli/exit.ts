import { CommanderError } from 'commander';
import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { ConfigError } from '../config/config-error.js';
import { RequestError } from '../protocol/errors.js';
import { EXIT } from '../protocol/conventions.js';
import { messageOf, UsageError } from '../base/errors.js';
import { oneLine } from '../base/sanitize.js';
import { logError } from './output.js';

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
  return `${error.message.replace(/^error: /, '')}; see hermes-tui --help.`;
}

/** Node resets its terminal as it exits, and aborts if that has hung up. It skips a descriptor that is closed. */
function surviveDeadTerminal(): void {
  const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
}
