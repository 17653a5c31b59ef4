/** What a tool call would do, in the terms that policy judges and the dialog shows. Paths are absolute, links resolved. */
export type Action =
  | { kind: 'read'; path: string }
  | { kind: 'write'; paths: string[]; diff: string }
  | { kind: 'command'; command: string; cwd: string };
