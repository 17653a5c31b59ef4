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
  /** Touches only the session's own state. */
  | { kind: 'inspect' };
