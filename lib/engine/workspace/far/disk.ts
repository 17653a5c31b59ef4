// The far side's files, for checkpoints.
import { dirname } from 'node:path';
import { digest } from '../../../base/digest.js';
import { isWithin } from '../../../base/paths.js';
import { FAR_ROOTS, type FarDisk, type FarEntry } from '../../store/checkpoints/far-disk.js';
import { parentsOf } from '../../store/checkpoints/paths.js';
import type { Content } from '../../store/checkpoints/recorder.js';
import { LINK } from '../../store/checkpoints/tree.js';
import { LinkLost } from '../files.js';
import type { Channel, FarFiles } from './files.js';
import { localPathOf } from './mounts.js';
import type { Transport } from './transport.js';
import { words } from './words.js';

const CHANGED = 'it changed meanwhile';

export function farDisk(transport: Transport, folder: string, files: FarFiles, channel: Channel): FarDisk {
  const mountedAt = localPathOf(transport.mounts, folder);
  const require = async (request: string) => {
    const { status, errors } = await channel.ask(request, { signal: new AbortController().signal });
    if (status !== 0) throw new Error(errors || CHANGED);
  };
  const isBlocked = async (path: string) => (await survey(files, [path]))[0]?.by !== undefined;
  return {
    name: transport.name,
    root: `${FAR_ROOTS}/${digest(transport.filesId ?? transport.id, 12)}`,
    folder,
    mountedAt,
    localPathOf: (path) => localPathOf(transport.mounts, path),
    run: (script, signal) => channel.ask(`(\n${script}\n)`, { signal }),

    async look(paths, largest, signal) {
      const entries = new Map<string, FarEntry>();
      for (const { path, by, kind, target } of await survey(files, paths)) {
        signal.throwIfAborted();
        if (by) entries.set(path, { kind: 'blocked', by });
        else if (target) entries.set(path, { kind: 'file', content: { mode: LINK, bytes: Buffer.from(target) } });
        else if (kind) entries.set(path, await read(files, path, kind === 'folder', largest, signal));
      }
      return entries;
    },

    async replace(path, from, to) {
      const named = words([path]);
      if (await isBlocked(path)) throw new Error('a link or file stands where its folder was');
      if (to && !from)
        await require(
          `make_folders ${words([dirname(path)])} && { [ ! -d ${named} ] || [ -L ${named} ] || rmdir ${named}; }`,
        );
      const [oldFile, newFile] = [from, to].map((side) => (side?.mode === LINK ? undefined : side));
      if (from && !oldFile)
        await require(`[ "$(readlink ${named})" = ${words([String(from.bytes)])} ] && rm -f ${named}`);
      if (oldFile ?? newFile) await swap(files, path, oldFile, newFile);
      if (to && !newFile) await require(`[ ! -e ${named} ] && ln -s -- ${words([String(to.bytes), path])}`);
      const above = parentsOf(path).filter((parent) => parent !== folder && isWithin(folder, parent));
      if (!to && above.length > 0) await channel.ask(`rmdir ${words(above.reverse())}`);
    },
  };
}

function survey(files: FarFiles, paths: string[]) {
  return files.look((view) =>
    paths.map((path) => {
      const by = parentsOf(path).find((parent) => view.kind(parent) !== 'folder');
      if (by) return { path, by: view.kind(by) ? by : undefined };
      return { path, kind: view.kind(path), target: view.readLink(path) };
    }),
  );
}

async function read(
  files: FarFiles,
  path: string,
  isFolder: boolean,
  largest: number,
  signal: AbortSignal,
): Promise<FarEntry> {
  try {
    if (isFolder) return { kind: 'folder', names: (await files.list(path)).map(({ name }) => name) };
    const file = await files.open(path, signal);
    if (file && file.size <= largest)
      return { kind: 'file', content: { mode: file.mode & 0o777, bytes: await file.readAll() } };
  } catch (error) {
    if (error instanceof LinkLost || signal.aborted) throw error;
  }
  return { kind: 'unreadable' };
}

function swap(files: FarFiles, path: string, from: Content | undefined, to: Content | undefined): Promise<void> {
  return files.hold(
    [path],
    async ([file]) => {
      const bytes = file?.read();
      if (!file || (bytes && from ? !bytes.equals(from.bytes) : bytes !== from?.bytes)) throw new Error(CHANGED);
      await (to ? file.write(to.bytes, { mode: to.mode }) : file.remove());
    },
    new AbortController().signal,
  );
}
