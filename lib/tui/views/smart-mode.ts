/** What the user is told before switching to it from a request. */
export const SMART_MODE = [
  'Commands run unasked in a sandbox, which hides your credentials and lets them change only this project.',
  'Edits in the project are made unasked too, and /undo takes either back.',
  'What is destructive, publishes or leaves the sandbox still asks. /approvals manual switches back.',
];
