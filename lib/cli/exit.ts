import { CommanderError } from 'commander';
import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { ConfigError } from '../config/config-error.js';
import { RequestError } from '../protocol/errors.js';
import { EXIT } from '../protocol/conventions.js';
import { codeOf, messageOf, UsageError } from '../base/errors.js';
import { oneLine } from '../base/sanitize.js';
import { logError } from './output.js';

/** Ends the process with the code that `work` gives, or with one line that says why it failed. */
export async function exitAfter(work: () => Promise<number>): Promise<void> {
  surviveDeadTerminal();
  let exitCode: number = EXIT.success;
  let lostOutput: string | undefined;
  // A reader that has had enough, as `head` has, or a terminal that has closed, is no failure: the work goes on.
  const noteFailure = (error: unknown) => {
    if (error && !['EPIPE', 'EIO', 'ERR_STREAM_DESTROYED'].includes(codeOf(error) ?? ''))
      lostOutput ??= messageOf(error);
  };
  process.stdout.on('error', noteFailure);
  process.stderr.on('error', () => {});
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
  process.stdout.write('', (error) => {
    noteFailure(error);
    if (!lostOutput || exitCode !== EXIT.success) process.exit(exitCode);
    process.stderr.write(`hermes-tui: The output was not written (${lostOutput}).\n`, () => process.exit(EXIT.failed));
  });
}

async function explain(error: unknown): Promise<string> {
  if (error instanceof UsageError || error instanceof ConfigError || error instanceof RequestError)
    return error.message;
  if (!(error instanceof CommanderError)) {
    const log = await logError(error);
    return log ? `${messageOf(error)} (details in ${log})` : messageOf(error);
  }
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
