// Where a session's commands run and its files lie: on this machine, in its sandbox, or on the far side of a way in.
import type { Files } from '../policy/situation.js';
import type { Git, GitPlace } from '../process/git.js';
import type { PipedResult, runPiped } from '../process/piped.js';
import type { FarDisk } from '../store/checkpoints/far-disk.js';
import type { Mount } from './far/transport.js';
import type { FolderEntry, WorkspaceFiles } from './files.js';
import type { OnRecord, RipgrepRequest } from './ripgrep.js';
import type { CommandSpec, OpenedCommand } from './running-command.js';

/** What a workspace needs of its session. */
export interface WorkspaceParts {
  /** The session's folder on this machine. */
  launchFolder: string;
  warn: (text: string) => void;
  /** Tells of progress. */
  inform: (text: string) => void;
  /** Aborts at the session's next interrupt. */
  interrupted: () => AbortSignal;
  /** The far side has been reached. */
  onOpen: () => void;
}

export interface Workspace {
  /** Missing on this machine. */
  readonly far?: FarSide;
  /** Reaches the place. Rejects with the cause if it cannot. On the far side, the next three are known only then. */
  open(signal?: AbortSignal): Promise<void>;
  /** The session's folder, links resolved. */
  readonly folder: string;
  readonly home: string;
  readonly platform: string;
  readonly files: WorkspaceFiles;
  /** Lets `think` see the files without waiting. It may be run several times, so it must change nothing. */
  look<Outcome>(think: (files: Files) => Outcome): Promise<Outcome>;
  /** The user's variables there, as their start-up files leave them. */
  usersEnvironment(): Promise<NodeJS.ProcessEnv>;
  /** What commands get before anything carries over. `wanted` are the variables that loaded skills need. */
  environment(wanted: Iterable<string>): Promise<NodeJS.ProcessEnv>;
  /** Makes a command ready on a terminal, in the sandbox if `spec` asks for that. Nothing runs yet. */
  openCommand(spec: CommandSpec, signal: AbortSignal): Promise<OpenedCommand>;
  /** Gives `onRecord` what ripgrep finds, whether or not there is one there. */
  search(request: RipgrepRequest, onRecord: OnRecord): Promise<PipedResult>;
  /** The git that is there, with its program-running settings off. */
  git(place: GitPlace, lifetime: AbortSignal): Git;
  /** Never rejects. */
  close(): Promise<void>;
}

/** What only a host or a container has. */
export interface FarSide {
  /** For the user and the model, such as `ssh ann@build`. */
  readonly name: string;
  /** What a session stores of it. */
  readonly id: string;
  /** Known once it is open. */
  readonly mounts: readonly Mount[];
  /** For checkpoints. Known once it is open. */
  readonly disk: FarDisk;
  /** False before it is open, and from the loss of the link until the next call. */
  readonly isLinked: boolean;
  /** Where long output is kept there, which any call may read. */
  readonly outputFolder: string | undefined;
  /** As `runPiped`, but the output comes once the program has ended. Of the options, it takes `input` and `encoding`. */
  readonly run: typeof runPiped;
  /** Resolves with its path there. */
  saveOutput(text: string): Promise<string>;
  /** Each of the next three takes one exchange for all of its paths. A folder that is missing is empty. */
  listAll(folders: string[], signal?: AbortSignal): Promise<Map<string, FolderEntry[] | undefined>>;
  /** Leaves out what is no readable file of at most `largest` bytes. */
  readAll(paths: string[], largest: number, signal?: AbortSignal): Promise<Map<string, Buffer>>;
  /** Those that may have changed since this was last asked under that name. */
  changedAmong(paths: string[], name: string, signal?: AbortSignal): Promise<string[]>;
}
