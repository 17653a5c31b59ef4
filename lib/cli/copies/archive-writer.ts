// A header needs its file's size, so each file waits on the disk before it is packed, but only one at a time.
import { createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as tar from 'tar';

export class ArchiveWriter {
  private readonly pack: tar.Pack;
  private readonly written: Promise<void>;
  private onPacked = () => {};

  /** `top` is the archive's one folder. */
  constructor(
    file: string,
    private readonly staging: string,
    private readonly top: string,
  ) {
    this.pack = new tar.Pack({
      cwd: staging,
      gzip: true,
      strict: true,
      maxReadSize: 1024 ** 2,
      onWriteEntry: (entry) => void entry.on('end', () => this.onPacked()),
    });
    this.written = pipeline(this.pack, createWriteStream(file));
    // The next call reports it.
    this.written.catch(() => {});
  }

  placeFor(path: string): string {
    return join(this.staging, this.top, path);
  }

  /** Packs the file that is at `placeFor(path)`, and removes it. */
  async add(path: string): Promise<void> {
    await new Promise<void>((resolve, reject) => {
      this.onPacked = resolve;
      this.written.catch(reject);
      this.pack.add(join(this.top, path));
    });
    await rm(this.placeFor(path));
  }

  end(): Promise<void> {
    this.pack.end();
    return this.written;
  }
}
