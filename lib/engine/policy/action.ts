/** A URL, and where a request for it goes. */
export interface Destination {
  url: string;
  /** A name or an address, in the form that `canonicalHost` gives. */
  host: string;
  /** Missing for the scheme's own. */
  port?: number;
  /** It is this machine, or another that the public internet cannot reach. */
  isPrivate: boolean;
  /** A sandboxed command wants it, and it is a common package registry or one that the user has configured. */
  isRegistry?: boolean;
}

/** What a tool call would do, in the terms that policy judges and the dialog shows. Paths are absolute, links resolved. */
export type Action =
  /** With `skipsGuarded`, the tool itself leaves out the files below the folder that a rule guards. */
  | { kind: 'read'; path: string; skipsGuarded?: boolean }
  /** The content of the `moved` files can afterwards be read under another name. */
  | { kind: 'write'; paths: string[]; diff: string; moved?: string[] }
  /** With `leaveSandbox`, the model asks to run this one command outside the sandbox, and with `unhide` to show it files. With `keep`, it outlives the program. */
  | { kind: 'command'; command: string; cwd: string; leaveSandbox?: boolean; unhide?: string[]; keep?: boolean }
  /** Typing into a background process. `process` is the command that started it. */
  | { kind: 'input'; text: string; process: string; sandboxed: boolean }
  /** A call to a tool that `provider` runs. `readOnly` is its own claim, and is set only if the user trusts it. */
  | { kind: 'external'; provider: string; arguments: string; readOnly: boolean }
  /** `detour` says how a running call came to want this. */
  | { kind: 'fetch'; destinations: Destination[]; detour?: string }
  /** Lets the user's machine connect to these ports of the sandbox. */
  | { kind: 'publish'; ports: number[] }
  /** Changes what later sessions are told. With `forgets`, it removes or replaces something. */
  | { kind: 'remember'; change: string; forgets?: boolean }
  /** Changes nothing outside the session. `subject` is shown if it asks. `secret` is one that it shows to the model. */
  | { kind: 'inspect'; subject?: string; secret?: { path?: string } };
