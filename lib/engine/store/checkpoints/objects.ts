// Contents by their hash, in the form of git's loose objects. Any number of engines may add to them at once.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { deflate, deflateSync, inflateSync } from 'node:zlib';
import { codeOf } from '../../../base/errors.js';

/** From this size on, compressing would hold up the engine. */
const LARGE = 256 * 1024;
const FAST = { level: 1 };

const headerOf = (bytes: Buffer) => Buffer.from(`blob ${bytes.length}\0`);
export const hashOf = (bytes: Buffer) => createHash('sha1').update(headerOf(bytes)).update(bytes).digest('hex');

export class Objects {
  /** Written by this engine, and not yet reported. */
  addedBytes = 0;

  constructor(readonly folder: string) {}

  pathOf(hash: string): string {
    return join(this.folder, hash.slice(0, 2), hash.slice(2));
  }

  /** On disk. A power cut may leave an empty file, which counts as none. */
  sizeOf(hash: string): number {
    return statSync(this.pathOf(hash), { throwIfNoEntry: false })?.size ?? 0;
  }

  async put(bytes: Buffer): Promise<string> {
    const hash = hashOf(bytes);
    if (this.sizeOf(hash) > 0) return hash;
    const whole = Buffer.concat([headerOf(bytes), bytes]);
    const packed = whole.length > LARGE ? await promisify(deflate)(whole, FAST) : deflateSync(whole, FAST);
    const path = this.pathOf(hash);
    const temporary = `${path}.${Math.random().toString(36).slice(2)}`;
    try {
      writeWithFolder(temporary, packed);
      renameSync(temporary, path);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
    this.addedBytes += packed.length;
    return hash;
  }

  get(hash: string): Buffer {
    try {
      const whole = inflateSync(readFileSync(this.pathOf(hash)));
      return whole.subarray(whole.indexOf(0) + 1);
    } catch (cause) {
      throw new Error(`the store is damaged; delete ${dirname(this.folder)} to start afresh`, { cause });
    }
  }
}

function writeWithFolder(path: string, bytes: Buffer): void {
  try {
    writeFileSync(path, bytes);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, bytes);
  }
}
