import { oneLine, sanitize } from '../base/sanitize.js';

export function print(text: string): void {
  process.stdout.write(`${sanitize(text)}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`hermes-tui: ${oneLine(message)}\n`);
}
