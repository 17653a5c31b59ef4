import { constants } from 'node:os';

export const EXIT = { success: 0, empty: 1, failed: 2, interrupted: 130 } as const;

export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function exitCodeFor(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}
