// The files of a host or a container, as far as checkpoints need them.

/** A journal names a far file by its path under this, where no file of this machine can be. */
export const FAR_ROOTS = '/dev/null';

export type FarEntry =
  | { kind: 'file'; content: FarContent }
  | { kind: 'folder'; names: string[] }
  /** A link or a file stands where this folder above it should. */
  | { kind: 'blocked'; by: string }
  | { kind: 'unreadable' };

interface FarContent {
  mode: number;
  bytes: Buffer;
}

/** Paths are the far side's own, and text. */
export interface FarDisk {
  readonly name: string;
  /** The folder of `FAR_ROOTS` that stands for its `/`. */
  readonly root: string;
  /** The session's. */
  readonly folder: string;
  /** Where that folder is on this machine, if it is mounted. */
  readonly mountedAt: string | undefined;
  localPathOf(path: string): string | undefined;
  /** Follows no link. Leaves out what is not there. */
  look(paths: string[], largest: number, signal: AbortSignal): Promise<Map<string, FarEntry>>;
  /** Rejects, having changed nothing, unless the file is still `from`. */
  replace(path: string, from: FarContent | undefined, to: FarContent | undefined): Promise<void>;
  /** In a bash of its own. */
  run(script: string, signal: AbortSignal): Promise<{ output: Buffer; status: number; errors: string }>;
}
