import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';

/** Node resets its terminal as it exits, and aborts if that has hung up. It skips a descriptor that is closed. */
export function surviveDeadTerminal(): void {
  const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
}
