import { oneLine, sanitize } from '../base/sanitize.js';

export function print(text: string): void {
  process.stdout.write(`${sanitize(text)}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`hermes-tui: ${oneLine(message)}\n`);
}

/** Resolves with the path of the log, if that could be written. Loaded late, since a good run never needs it. */
export async function logError(error: unknown): Promise<string | undefined> {
  const [{ findHome }, { writeLog }] = await Promise.all([import('../config/home.js'), import('../config/log.js')]);
  const { log } = findHome();
  return writeLog(log, 'The client failed', error) ? log : undefined;
}
