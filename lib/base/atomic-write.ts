import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/**
 * Readers see the old content or the new, never a part. A link is written through, and an existing file keeps its
 * owner and, unless `mode` is given, its permissions.
 */
export async function writeAtomically(path: string, content: string | Buffer, mode?: number): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  const wantedMode = mode ?? (existing && existing.mode & 0o7777);
  const temporary = join(dirname(target), `.hermes-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    const file = await open(temporary, 'wx', wantedMode);
    try {
      await file.writeFile(content);
      // Only root may give a file away; for anyone else it is already theirs.
      if (existing) await file.chown(existing.uid, existing.gid).catch(() => {});
      if (wantedMode !== undefined) await file.chmod(wantedMode);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}
