import type { Home } from '../../../../config/home.js';
import type { BoardView } from '../../../../protocol/shapes.js';
import type { Args } from '../../../../protocol/commands.js';
import type { Board, Boards } from '../store.js';

/** Who asks: a session, or the shell. */
export interface Asker {
  home: Home;
  cwd: string;
  /** How they spell the command, for examples. */
  prefix: string;
  warn: (message: string) => void;
  /** Starts cards, and says what it did. */
  dispatch(board: Board, order: Order): Promise<string>;
}

export interface Order {
  /** With none, the ready cards that are this profile's or nobody's. */
  ids: string[];
  max: number;
  /** It goes on as cards become ready, with at most `max` running. */
  follow?: boolean;
}

export interface Place {
  asker: Asker;
  boards: Boards;
  board: Board;
}

export interface Reply {
  output: string;
  board?: BoardView;
}

export type VerbHandlers = {
  [Verb in Args<'kanban'>['verb']]: (args: Args<'kanban', Verb>, place: Place) => string | Reply | Promise<string>;
};
