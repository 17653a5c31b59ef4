// The files of a workspace, as tools use them. Paths are absolute.
import type { FileKind } from '../policy/situation.js';

export type Kind = 'file' | 'folder' | 'named pipe' | 'socket' | 'device';

export interface FolderEntry {
  name: string;
  kind: FileKind;
}

export interface OpenFile {
  readonly size: number;
  readonly mode: number;
  /** May give fewer bytes, and gives none at the end. */
  read(position: number, length: number): Promise<Buffer>;
  readAll(): Promise<Buffer>;
  close(): Promise<void>;
}

/** A file that is being replaced. A write or a removal throws `FileChanged` unless it is still as `read` has it. */
export interface HeldFile {
  readonly path: string;
  /** Undefined: there is none. */
  readonly stats: { mode: number; nlink: number } | undefined;
  read(): Buffer | undefined;
  /** With `like`, it takes that file's owner and attributes, as one that was moved here. */
  write(bytes: Buffer, how?: { mode?: number; like?: HeldFile }): Promise<void>;
  remove(): void | Promise<void>;
}

export interface WorkspaceFiles {
  /** Where a path really leads, whether or not anything is there yet. */
  resolve(path: string): Promise<string>;
  /** Follows links. Undefined if nothing is there. */
  kindAt(path: string): Promise<Kind | undefined>;
  /** Follows no final link, and never rejects for a path's sake. */
  entryAt(path: string): Promise<FileKind | undefined>;
  isFolder(path: string): Promise<boolean>;
  isWritable(path: string): Promise<boolean>;
  list(folder: string): Promise<FolderEntry[]>;
  /** Undefined if nothing is there. Anything but a regular file is refused unopened: a pipe or a device could block. */
  open(path: string, signal?: AbortSignal): Promise<OpenFile | undefined>;
  /** If `work` throws `FileChanged`, it is run again. */
  hold<Outcome>(paths: string[], work: (files: HeldFile[]) => Promise<Outcome>, signal: AbortSignal): Promise<Outcome>;
  /** Resolves with the outermost folder that it had to make. */
  makeFolders(path: string): Promise<string | undefined>;
  /** False if it is not empty. */
  removeFolder(path: string): Promise<boolean>;
}

/** The write may or may not have been made. */
export class LinkLost extends Error {}

export function assertRegular(path: string, kind: Kind): void {
  if (kind === 'folder') throw new Error(`${path} is a folder. Give the path of a file.`);
  if (kind !== 'file') throw new Error(`${path} is a ${kind}, not a regular file.`);
}
