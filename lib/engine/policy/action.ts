/** A URL, and where a request for it goes. */
export interface Destination {
  url: string;
  /** A name or an address, in the form that `canonicalHost` gives. */
  host: string;
  /** Missing for the scheme's own. */
  port?: number;
  /** It is this machine, or another that the public internet cannot reach. */
  isPrivate: boolean;
}

/** What a tool call would do, in the terms that policy judges and the dialog shows. Paths are absolute, links resolved. */
export type Action =
  | { kind: 'read'; path: string }
  | { kind: 'write'; paths: string[]; diff: string }
  /** With `leaveSandbox`, the model asks to run this one command outside the sandbox. */
  | { kind: 'command'; command: string; cwd: string; leaveSandbox?: boolean }
  /** Typing into a background process. `process` is the command that started it. */
  | { kind: 'input'; text: string; process: string; sandboxed: boolean }
  /** A call to a tool that `provider` runs. `readOnly` is its own claim, and is set only if the user trusts it. */
  | { kind: 'external'; provider: string; arguments: string; readOnly: boolean }
  /** `detour` says how a running call came to want this. */
  | { kind: 'fetch'; destinations: Destination[]; detour?: string }
  /** Changes what later sessions are told. */
  | { kind: 'remember'; change: string }
  /** Changes nothing outside the session. `subject` is shown if a rule asks. */
  | { kind: 'inspect'; subject?: string };
