// A session's workspace may be renamed or moved between two sittings.
import { readFileSync } from 'node:fs';
import { writeAtomically } from '../../../base/atomic-write.js';
import { withLock } from '../../../base/lock.js';
import { RequestError } from '../../../protocol/errors.js';
import { parseSession, refuseNewerFormat } from './parse.js';
import { type Entry, newId, NO_FOLDER } from './records.js';
import { folderIdOf, sessionFile } from './session-log.js';

/** Only the first line changes, and the model is told. Throws `LockHeld` while the session is open. */
export function moveSession(folder: string, id: string, cwd: string): Promise<void> {
  const path = sessionFile(folder, id);
  const move = async () => {
    const bytes = readFileSync(path);
    const { header, version, entries } = parseSession(bytes);
    refuseNewerFormat(path, version);
    if (!header)
      throw new RequestError(
        'storage_unavailable',
        `Session ${id} names no folder; it goes on wherever you resume it.`,
      );
    if (header.cwd === cwd) return;
    const text = `[The workspace has moved from ${header.cwd} to ${cwd}, which is now the working folder. Use no old path.]`;
    const at = Date.now();
    const change: Entry = { id: newId(), parent: entries.at(-1)?.id ?? null, at, type: 'cwd', path: cwd };
    const note: Entry = { id: newId(), parent: change.id, at, type: 'note', text };
    // The folder in which it works is then another machine's, and has not moved.
    const isFar = entries.findLast((entry) => entry.type === 'place')?.place !== undefined;
    const told = isFar || header.cwd === NO_FOLDER ? [] : [change, note];
    const lineOf = (record: object) => Buffer.from(`${JSON.stringify(record)}\n`);
    const first = lineOf({ ...header, cwd, folder_id: folderIdOf(cwd) });
    const rest = bytes.subarray(bytes.indexOf(0x0a) + 1);
    const ending = Buffer.from(bytes.at(-1) === 0x0a ? '' : '\n');
    await writeAtomically(path, Buffer.concat([first, rest, ending, ...told.map(lineOf)]));
  };
  return withLock(`${path}.lock`, move, { patienceMs: 0 });
}
