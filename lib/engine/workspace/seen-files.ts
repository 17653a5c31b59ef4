import type { Encoding } from '../../base/decode.js';

/** What a conversation knows of a file from its last read. */
export interface SeenFile {
  /** The one that the read named, in which edits are then made. */
  encoding: Encoding | undefined;
}

/** By real path. A subagent has its own, since it has read nothing of what its parent has. */
export type SeenFiles = Map<string, SeenFile>;
