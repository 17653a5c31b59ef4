import type { Replacement } from '../../store/checkpoints/recorder.js';
import type { HeldFile } from '../../workspace/files.js';

/** Runs `write`, with what it replaces kept for /undo. Call with the files' locks held. */
export type KeepFiles = (replacements: Replacement[], write: () => Promise<void>) => Promise<void>;

/** For a write that the user makes. */
export const keepNothing: KeepFiles = (_, write) => write();

/** Without `bytes`, the file is to be removed. */
export function replacing(file: HeldFile, bytes: Buffer | undefined, mode = file.stats?.mode): Replacement {
  const old = file.read();
  const from = old && file.stats && { mode: file.stats.mode & 0o777, bytes: old };
  return { path: file.path, from, to: bytes && { mode: (mode ?? 0o666 & ~process.umask()) & 0o777, bytes } };
}
