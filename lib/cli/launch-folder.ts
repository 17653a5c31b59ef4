import { UsageError } from './usage-error.js';

export function launchFolder(): string {
  try {
    return process.cwd();
  } catch {
    throw new UsageError('The current folder no longer exists; change to another.');
  }
}
