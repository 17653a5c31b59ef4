import { UsageError } from '../base/errors.js';

export function launchFolder(): string {
  try {
    return process.cwd();
  } catch {
    throw new UsageError('The current folder no longer exists; change to another.');
  }
}
