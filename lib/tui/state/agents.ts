// What the screen keeps of the user's other sessions, and what it asks of their engines.
import type { HostState, PlacedRow } from '../../client/all-sessions.js';
import type { Review as Reviewed } from '../../protocol/changes.js';
import type { Attachment, Mode } from '../../protocol/shapes.js';
import type { Draft } from './draft.js';
import type { Anchor } from './widgets.js';

export type Work = PlacedRow;

/** The row that a key was pressed on. It may have moved or gone by the time that the key's work is done. */
export type Target = Pick<Work, 'id' | 'session_id' | 'title'>;

/** Without a line it is about the whole file. */
export interface Comment {
  path: string;
  line?: number;
  side?: 'old' | 'new';
  quote?: string;
  text: string;
}

export interface Review {
  target: Target;
  changes?: Reviewed;
  /** Among the entries of the diff. */
  cursor: number;
  top: Anchor;
  query?: string;
}

/** Takes the place of the field for a new task, and gets every key. */
export type Field = { draft: Draft } & (
  | { kind: 'reply' | 'rename'; target: Target }
  | { kind: 'comment'; target: Target; about: Omit<Comment, 'text'> }
  | { kind: 'search' }
);

export type AgentsRequest =
  | { what: 'refresh' }
  | { what: 'card'; line: string }
  | { what: 'start'; text: string; cwd: string; mode: Mode }
  | { what: 'reply'; target: Target; text: string; inputId: string }
  | { what: 'rename'; target: Target; title: string }
  | { what: 'comment'; target: Target; comments: Comment[] }
  | { what: 'merge'; target: Target; revision?: string }
  | { what: 'stop' | 'review' | 'discard' | 'restore'; target: Target };

/** `Guest` is the state of a whole screen, so that the chosen session's request gets the same dialog and rules. */
export interface Agents<Guest> {
  /** Undefined until the engines have answered. */
  rows?: readonly Work[];
  project?: string;
  hosts?: readonly HostState[];
  /** What plain mode calls each row. A number is never given to another. */
  numbers: { of: Readonly<Record<string, number>>; last: number };
  showsAll?: boolean;
  query?: string;
  chosenId?: string;
  /** A task that was just started, and is chosen once it has a row. */
  awaitedId?: string;
  /** The chosen session. Its draft is the new task. */
  guest?: Guest;
  followed?: Pick<Work, 'id' | 'session_id'>;
  field?: Field;
  /** When a request or a question of this screen's own was last answered. */
  answeredAt?: number;
  /** Enter sends the request, and any other key drops it. */
  confirming?: { request: AgentsRequest; question: string };
  notice?: { text: string; level: 'info' | 'warning' | 'error' };
  review?: Review;
  /** Not yet sent, by session. */
  comments: Readonly<Record<string, readonly Comment[]>>;
  /** The latest last. */
  discarded: readonly Target[];
  /** Tasks whose engine has not yet answered. */
  starting: readonly string[];
}

export const NO_AGENTS = { numbers: { of: {}, last: 0 }, comments: {}, discarded: [], starting: [] };

/** What waits for the user's return to a session. */
export interface Parked {
  text: string;
  attachments: readonly Attachment[];
  /** The entry at the top of the chat, since the screen's own notes do not come back. */
  place?: Omit<Anchor, 'block'> & { id: string; role: string };
}

export function placeOfComment({ path, line, side }: Omit<Comment, 'text'>): string {
  return `${path}${line ? `:${line}` : ''}${side === 'old' ? ' (removed)' : ''}`;
}
