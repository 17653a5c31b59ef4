import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { parseSession, refuseNewerFormat } from './parse.js';
import { currentBranch, type Entry } from './records.js';

const TAIL_BYTES = 64 * 1024;
export const QUICK_TO_OPEN_BYTES = 512 * 1024;

/** The end of a long session's conversation, whatever the size of its file. Empty for a short one. */
export function readTail(path: string): Entry[] {
  const descriptor = openSync(path, 'r');
  try {
    const { size } = fstatSync(descriptor);
    if (size < QUICK_TO_OPEN_BYTES) return [];
    const bytes = Buffer.alloc(TAIL_BYTES);
    readSync(descriptor, bytes, { position: 0 });
    refuseNewerFormat(path, parseSession(bytes.subarray(0, bytes.indexOf(0x0a) + 1)).version);
    readSync(descriptor, bytes, { position: size - TAIL_BYTES });
    const branch = currentBranch(parseSession(bytes.subarray(bytes.indexOf(0x0a) + 1)).entries);
    // Before an entry whose parent is out of sight may lie turns that were taken back.
    return branch.slice(branch.findLastIndex(({ parent }, index) => parent !== branch[index - 1]?.id));
  } finally {
    closeSync(descriptor);
  }
}
