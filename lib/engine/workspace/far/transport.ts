// A way in to another place, such as a host or a container. All else that happens there is built on `launch`.
import type { Launch } from '../../process/launch.js';

export interface Mount {
  /** Absolute, on the far side. */
  far: string;
  /** Absolute, on this machine. */
  local: string;
  readOnly: boolean;
}

export interface Transport {
  /** For the user and the model, such as `ssh ann@build`. Known before `start`. */
  readonly name: string;
  /** Stored with a session, which is resumed only where this is the same. Known before `start`. */
  readonly id: string;
  /** The same for all sessions that see the same files, where `id` does not say that. Read after `start`. */
  readonly filesId?: string;
  /** For commands there, besides `terminal.env_passthrough`. They travel over the link. */
  readonly variables?: NodeJS.ProcessEnv;
  /** Where work starts. It may be relative to the far home, or begin with `~`. Read after `start`. */
  readonly folder: string;
  /** The far folders that are folders of this machine. Read after `start`. */
  readonly mounts: readonly Mount[];
  /** Called before the first `launch`, and again whenever the link was lost. Rejects with the cause, for the user. */
  start(signal: AbortSignal): Promise<void>;
  /**
   * The local program that runs `argv` there, word for word, and joins its standard streams to its own. With
   * `terminal`, it is started on a terminal, and must give `argv` one there and pass on every key. Its `env` is its
   * whole local environment, none of which may travel unless the user named it.
   */
  launch(argv: readonly string[], options: { terminal: boolean }): Launch;
  /** The session has closed. Never rejects. */
  close(): Promise<void>;
}
