import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readSync, statSync, watch } from 'node:fs';
import { dirname } from 'node:path';
import { makePrivateFolder } from '../../base/folders.js';
import { findHome } from '../../config/home.js';
import { codeOf } from '../../base/errors.js';
import { print, warn } from '../output.js';

export async function showLog({ lines, follow }: { lines: number; follow?: boolean }): Promise<void> {
  const path = findHome().log;
  const tail = new Tail(path);
  if (follow) makePrivateFolder(dirname(path));
  // The folder is watched, since a full log is renamed and a new one takes its place.
  const watcher = follow ? watch(dirname(path), () => show(tail.read())) : undefined;
  const latest = tail.read().slice(-lines);
  if (latest.length === 0) warn(`Nothing is logged yet in ${path}.`);
  show(latest);
  if (!watcher) return;
  process.stdout.on('error', () => watcher.close());
  await once(watcher, 'close');
}

function show(lines: string[]): void {
  if (lines.length > 0) print(lines.join('\n'));
}

/** Gives each whole line of a file once, across rotations. */
class Tail {
  private file: number | undefined;
  private position = 0;

  constructor(private readonly path: string) {}

  read(): string[] {
    const lines = this.rest();
    const current = statSync(this.path, { throwIfNoEntry: false });
    if (!current || (this.file !== undefined && fstatSync(this.file).ino === current.ino)) return lines;
    try {
      const next = openSync(this.path, 'r');
      if (this.file !== undefined) closeSync(this.file);
      [this.file, this.position] = [next, 0];
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') throw error;
    }
    return [...lines, ...this.rest()];
  }

  private rest(): string[] {
    if (this.file === undefined) return [];
    const { size } = fstatSync(this.file);
    if (size < this.position) this.position = 0;
    const bytes = Buffer.alloc(size - this.position);
    readSync(this.file, bytes, { position: this.position });
    const end = bytes.lastIndexOf('\n') + 1;
    this.position += end;
    return bytes.toString('utf8', 0, end).split('\n').slice(0, -1);
  }
}
