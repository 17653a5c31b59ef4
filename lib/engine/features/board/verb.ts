import type { Home } from '../../../config/home.js';
import type { KanbanCall } from '../../../protocol/kanban.js';
import type { BoardView } from '../../../protocol/shapes.js';
import { Mistake } from './cards.js';
import type { Board, Boards } from './store.js';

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
}

export interface VerbCall extends KanbanCall {
  asker: Asker;
  boards: Boards;
  board: Board;
}

export interface Reply {
  output: string;
  board?: BoardView;
}

export type VerbHandler = (call: VerbCall) => string | Reply | Promise<string>;

export function optionOf({ options }: KanbanCall, name: string): string | undefined {
  return options.get(name)?.at(-1);
}

export function numberOf(call: KanbanCall, name: string, fallback: number): number {
  const text = optionOf(call, name) ?? String(fallback);
  if (!/^-?\d{1,6}$/.test(text)) throw new Mistake(`--${name} takes a whole number.`);
  return Number(text);
}
