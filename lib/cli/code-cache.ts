// A cache file is one line that says what it was made for, then V8's data.
import { accessSync, closeSync, constants, fstatSync, fsyncSync, openSync } from 'node:fs';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface CacheKey {
  /** The program's own folder, then the home's. None is ever created. */
  folders: Iterable<string>;
  name: string;
  stamp: string;
}

const headerOf = ({ stamp }: CacheKey, isComplete: boolean) => Buffer.from(`${Number(isComplete)} ${stamp}\n`);

export function readCode(key: CacheKey): { code: Buffer; isComplete: boolean } | undefined {
  let incomplete: Buffer | undefined;
  for (const folder of key.folders) {
    const file = readTrusted(join(folder, key.name));
    const code = file && codeIn(file, headerOf(key, true));
    if (code) return { code, isComplete: true };
    incomplete ??= file && codeIn(file, headerOf(key, false));
  }
  return incomplete && { code: incomplete, isComplete: false };
}

function codeIn(file: Buffer, header: Buffer): Buffer | undefined {
  return header.equals(file.subarray(0, header.length)) ? file.subarray(header.length) : undefined;
}

/** It is code, so it counts only if nobody but this user, or root, can have written it. */
function readTrusted(path: string): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const { uid, mode } = fstatSync(descriptor);
    return [0, process.getuid?.()].includes(uid) && !(mode & 0o022) ? readFileSync(descriptor) : undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Never throws. V8 does not check the data, so the file gets its name only once it is whole and on disk. */
export function writeCode(key: CacheKey, code: Buffer, isComplete: boolean): void {
  const folder = [...key.folders].find(isWritable);
  if (!folder) return;
  const path = join(folder, key.name);
  const temporary = `${path}.${process.pid}`;
  try {
    const descriptor = openSync(temporary, 'wx', 0o644);
    try {
      writeFileSync(descriptor, Buffer.concat([headerOf(key, isComplete), code]));
      fsyncSync(descriptor);
      renameSync(temporary, path);
    } finally {
      closeSync(descriptor);
      rmSync(temporary, { force: true });
    }
  } catch {
    // The next run tries again.
  }
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
