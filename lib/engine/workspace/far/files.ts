import { dirname } from 'node:path';
import { FileChanged } from '../../../base/locked-file.js';
import { namesOf } from '../../policy/glob.js';
import type { Files } from '../../policy/situation.js';
import {
  assertRegular,
  type FolderEntry,
  type HeldFile,
  type Kind,
  type OpenFile,
  type WorkspaceFiles,
} from '../files.js';
import type { Asking } from './link.js';
import { LARGEST_REPLY, type Reply } from './shell.js';
import { exactRecordsIn, FarView, listingsIn, recordsIn } from './view.js';
import { words } from './words.js';

const MIB = 1024 * 1024;
/** A file that can be edited comes in one piece, and so in one version. */
const PIECE_MIB = 17;
const MOST_LINKS = 40;
const MOST_ENTRIES = 1_000_000;
const MOST_TRIES = 20;
const IS_ANOTHER = 75;
const KINDS: Partial<Record<string, Kind>> = { f: 'file', d: 'folder', p: 'named pipe', s: 'socket', c: 'device' };

export interface Channel {
  ask(request: string, asking?: Asking): Promise<Reply>;
  /** That of the link over which the last answer came. */
  parting(): string;
}

type FarFile = OpenFile & { nlink: number };

export class FarFiles implements WorkspaceFiles {
  constructor(private readonly channel: Channel) {}

  look<Outcome>(think: (files: Files) => Outcome): Promise<Outcome> {
    return new FarView().settle(think, (request) => this.outputOf(request));
  }

  resolve(path: string): Promise<string> {
    return this.look((files) => realPathIn(files, path));
  }

  async kindAt(path: string): Promise<Kind | undefined> {
    return KINDS[String(await this.outputOf(`kind_of ${words([path])}; printf %s "$kind"`))];
  }

  entryAt(path: string) {
    return this.look((files) => files.kind(path));
  }

  async isFolder(path: string): Promise<boolean> {
    return (await this.kindAt(path)) === 'folder';
  }

  async isWritable(path: string): Promise<boolean> {
    return (await this.channel.ask(`[ -w ${words([path])} ]`)).status === 0;
  }

  async list(folder: string): Promise<FolderEntry[]> {
    const named = words([folder]);
    const { status, output } = await this.channel.ask(
      `[ -d ${named} ] && [ -r ${named} ] && entries ${MOST_ENTRIES} ${named}`,
    );
    const [entries] = listingsIn(recordsIn(output));
    if (status !== 0 || !entries) throw new Error(`${folder} cannot be listed.`);
    return entries;
  }

  async listAll(folders: string[], signal?: AbortSignal): Promise<Map<string, FolderEntry[] | undefined>> {
    const output = await this.outputOf(`entries ${words([MOST_ENTRIES, ...folders])}`, { signal });
    const listings = listingsIn(exactRecordsIn(output));
    return new Map(folders.map((folder, at) => [folder, listings[at]]));
  }

  async readAll(paths: string[], largest: number, signal?: AbortSignal): Promise<Map<string, Buffer>> {
    const files = new Map<string, Buffer>();
    if (paths.length === 0) return files;
    const output = await this.outputOf(`contents ${words([largest, ...paths])}`, { signal });
    if (output[0] === 0) return files;
    const parting = this.channel.parting();
    let start = output.indexOf('\0\0') + 2;
    for (const path of exactRecordsIn(output.subarray(0, start - 1))) {
      const end = output.indexOf(parting, start);
      if (end < 0) throw new Error(`The far side gave no whole answer about ${path}.`);
      files.set(path, output.subarray(start, end));
      start = end + parting.length;
    }
    return files;
  }

  async changedAmong(paths: string[], name: string, signal?: AbortSignal): Promise<string[]> {
    return exactRecordsIn(await this.outputOf(`changed ${words([name, ...paths])}`, { signal }));
  }

  async open(path: string, signal?: AbortSignal): Promise<FarFile | undefined> {
    const fetch = async (piece: number) => {
      const request = `opening ${words([path, piece * PIECE_MIB, PIECE_MIB])}`;
      const output = await this.outputOf(request, { signal }, `Cannot read ${path}`);
      const end = output.indexOf(0);
      const kind = KINDS[output.toString('latin1', 0, 1)];
      return { piece, kind, listing: output.toString('utf8', 1, end), bytes: output.subarray(end + 1) };
    };
    let held = await fetch(0);
    if (!held.kind) return undefined;
    assertRegular(path, held.kind);
    const [letters = '', nlink, , , size] = held.listing.split(/ +/);
    const read = async (position: number, length: number) => {
      const piece = Math.floor(position / (PIECE_MIB * MIB));
      if (piece !== held.piece) held = await fetch(piece);
      if (held.kind !== 'file') throw new Error(`${path} went away while it was read.`);
      return held.bytes.subarray(position - piece * PIECE_MIB * MIB).subarray(0, length);
    };
    return {
      size: Number(size),
      mode: modeIn(letters),
      nlink: Number(nlink),
      read,
      async readAll() {
        const pieces = [await read(0, Infinity)];
        while (pieces.at(-1)?.length === PIECE_MIB * MIB) {
          const position = pieces.length * PIECE_MIB * MIB;
          if (Math.max(position, Number(size) || 0) > LARGEST_REPLY) throw new Error(`${path} is too large to fetch.`);
          pieces.push(await read(position, Infinity));
        }
        return Buffer.concat(pieces);
      },
      close: async () => {},
    };
  }

  /** Nothing is locked meanwhile: the far side compares each file with what was read, as it replaces it. */
  async hold<Outcome>(paths: string[], work: (files: HeldFile[]) => Promise<Outcome>, signal: AbortSignal) {
    for (let tries = 1; ; tries++) {
      try {
        return await work(await Promise.all(paths.map((path) => this.take(path, signal))));
      } catch (error) {
        if (!(error instanceof FileChanged) || tries === MOST_TRIES) throw error;
      }
    }
  }

  async makeFolders(path: string): Promise<string | undefined> {
    return String(await this.outputOf(`make_folders ${words([path])}`)) || undefined;
  }

  async removeFolder(path: string): Promise<boolean> {
    return (await this.channel.ask(`rmdir ${words([path])}`)).status === 0;
  }

  private async take(path: string, signal: AbortSignal): Promise<HeldFile> {
    const opened = await this.open(path, signal);
    let bytes = await opened?.readAll();
    const replace = async (next: Buffer | undefined, ...how: string[]) => {
      const input = Buffer.concat([bytes ?? [], next ?? []].flat());
      const request = `replace ${words([path, bytes?.length ?? -1, next?.length ?? -1, ...how])}`;
      // It is not cancelled, so that what became of it is known.
      const { status, errors } = await this.channel.ask(request, { input, signal: new AbortController().signal });
      if (status === IS_ANOTHER) throw new FileChanged(path);
      if (status !== 0) throw new Error(causeIn(errors));
      bytes = next;
    };
    return {
      path,
      stats: opened,
      read: () => bytes,
      write: (next, { mode, like } = {}) => replace(next, mode?.toString(8) ?? '', like?.path ?? ''),
      remove: () => replace(undefined),
    };
  }

  private async outputOf(request: string, asking?: Asking, failure?: string): Promise<Buffer> {
    const { output, status, errors } = await this.channel.ask(request, asking);
    if (status !== 0) throw new Error([failure, causeIn(errors)].filter(Boolean).join(': '));
    return output;
  }
}

/** Tools begin a complaint with their own name, and that of a file of ours. */
const causeIn = (errors: string) => errors.split('\n')[0]?.split(': ').at(-1) || 'it failed there';

/** From the likes of `-rwsr-xr-x`. */
function modeIn(letters: string): number {
  const bit = (at: number, pattern: RegExp, value: number) => (pattern.test(letters[at] ?? '') ? value : 0);
  const plain = Array.from({ length: 9 }, (_, at) => bit(at + 1, /[rwxst]/, 0o400 >> at));
  return [...plain, bit(3, /s/i, 0o4000), bit(6, /s/i, 0o2000), bit(9, /t/i, 0o1000)].reduce((sum, one) => sum + one);
}

/** Follows links as the kernel does, whether or not anything is there yet. */
export function realPathIn(files: Files, path: string): string {
  const pending = namesOf(path).reverse();
  let reached = '/';
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (files.kind(reached) === 'file') throw new Error(`${path} cannot exist: part of it is a file, not a folder.`);
    if (name === '.') continue;
    const next = name === '..' ? dirname(reached) : `${reached === '/' ? '' : reached}/${name}`;
    const target = files.readLink(next);
    if (target && links++ === MOST_LINKS) throw new Error(`${path} is a loop of symbolic links.`);
    if (target) pending.push(...namesOf(target).reverse());
    if (!target) reached = next;
    else if (target.startsWith('/')) reached = '/';
  }
  return reached;
}
