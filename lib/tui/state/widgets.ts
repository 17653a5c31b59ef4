// The widgets, and what each of them keeps in the state.
import type { Result } from '../../protocol/methods.js';
import type { BoardView, Prompt, ToolItem } from '../../protocol/shapes.js';
import type { Action } from '../input/keymap.js';
import type { List } from '../paint/list.js';
import type { Block, Row } from '../paint/row.js';
import type { Draft } from './draft.js';

/** From the back to the front. */
export const WIDGET_NAMES = [
  'chat',
  'tools',
  'detail',
  'sessions',
  'tail',
  'review',
  'popup',
  'suggestions',
  'composer',
  'field',
  'search',
  'overlay',
  'command',
  'status',
] as const;

export type WidgetName = (typeof WIDGET_NAMES)[number];

/** Those that can have the focus. The composer has it unless another has taken it. */
export const FOCUS_NAMES = ['composer', 'popup', 'tools', 'search', 'overlay', 'command', 'field'] as const;

export type FocusName = (typeof FOCUS_NAMES)[number];

/** The top row of a pane that is scrolled back. Counting from the top holds it still while text arrives. */
export interface Anchor {
  block: number;
  part?: number;
  row: number;
}

export type Hit = Required<Anchor> & { offset: number };

export interface Search {
  kind: 'search';
  query: Draft;
  /** Where the chat was when the search began. Each new query starts from the foot of that view. */
  origin: Anchor | undefined;
  hit?: Hit;
  /** The last move passed an end of the chat. */
  hasWrapped?: boolean;
}

export interface ToolFocus {
  kind: 'tools';
  /** Of a call or a standing section, so that the selection stays put while calls arrive. */
  id: string | undefined;
  isZoomed: boolean;
  filter?: { query: Draft; isTyping: boolean };
  /** Once the user has scrolled the pane beside the list. Without a `top` it follows the end. */
  scrolled?: { top: Anchor | undefined };
}

export type CallDetail = Result<'tool.detail'>;

/** What can be copied of a call. */
export type CallPart = 'result' | 'command';

/** The call that the tool log has chosen, as it was when its details were last asked for. */
export interface ChosenCall {
  asked: ToolItem;
  isAwaited: boolean;
  detail?: CallDetail;
}

/** The keys that count only once they have proved not to be typing. */
export type AnswerKey =
  | 'allow'
  | 'deny'
  | 'allow-session'
  | 'allow-always'
  | 'offer-smart'
  | 'give-reason'
  | 'deny-rest'
  | 'edit-command'
  | 'search-request';

/** The rules or the mode that Enter would save, from `readyAt` on. `letter` brought them up. */
export interface RuleStage {
  kind: 'rule';
  choice: 'session' | 'always' | 'smart';
  byFolder?: boolean;
  letter: string;
  readyAt: number;
}

export interface FieldStage {
  /** `rest` is the reason for denying this call and all that follow it in the reply. The last two hold rules. */
  kind: 'reason' | 'rest' | 'edit' | 'session' | 'always';
  draft: Draft;
}

/** The grave reasons, when there are more than stay in view; or another call, which cannot be answered from here. */
export type ReadingStage = { kind: 'reasons' } | { kind: 'other'; id: string };

/** The proposed text of a file, or a long command, that has gone to the user's editor. */
export interface Rewrite {
  promptId: string;
  file?: { path: string; hunks?: number[] | undefined };
  text: string;
}

export interface Choosing {
  /** One past the last choice stands for the user's own words. */
  cursor?: number;
  ticked: readonly number[];
  /** Numbers that may yet turn out to be the start of a message. */
  typed: string;
  field?: Draft;
}

/** The prompt on show, and how far the user has got with it. */
export interface Dialog {
  prompt: Prompt;
  /** `arming` leaves the keys with the composer until typing rests; `composer` is the user's own choice. */
  focus: 'arming' | 'dialog' | 'composer';
  /** When it was first painted or last saw a key. Undefined until it is painted. */
  touchedAt?: number;
  /** An answer key that may yet turn out to be the start of a word. */
  held?: { letter: string; action: AnswerKey; at: number; isEarly?: boolean };
  /** Keys that moved about, and may yet turn out to be the start of a word. With them, what was left out before. */
  looked?: { letters: string; at: number; droppedHunks: ReadonlySet<number> } | undefined;
  /** The letter that allowed a destructive command, while Enter is awaited. */
  confirming?: string;
  /** Takes the place of the request until Enter or Esc. */
  stage?: RuleStage | FieldStage | ReadingStage;
  hasReadReasons?: boolean;
  /** `hits` are the blocks of the body that match, and `at` is an index into them. */
  search?: { query: Draft; hits: readonly number[]; at: number; from: number } | undefined;
  /** The hunk that the keys act on. A file without hunks counts as one. */
  hunk: number;
  droppedHunks: ReadonlySet<number>;
  secret: string;
  choosing?: Choosing;
  scroll: Anchor;
  stageScroll: Anchor;
}

export type Catalog = Pick<Result<'commands.catalog'>, 'pairs' | 'canon' | 'sub' | 'usage'>;

export interface Suggestion {
  /** Takes the place of what was typed. */
  text: string;
  label: string;
  detail?: string;
}

export interface Suggestions {
  kind: 'command' | 'argument' | 'file' | 'history';
  /** The part of the draft that is being completed. */
  from: number;
  to: number;
  query: string;
  items: readonly Suggestion[];
  selected: number;
  /** The user has moved in the list. */
  isChosen?: boolean;
}

export interface Pasted {
  text: string;
  breaks: number;
  /** Up to the last that is not empty. */
  lines: number;
}

export interface Composer {
  undo: readonly Draft[];
  redo: readonly Draft[];
  /** The last change, which the next of its kind may join in one step of undo. */
  run?: { kind: string; draft: Draft };
  /** The draft as it was handed back, with nothing of the user's in it. */
  returned?: Draft;
  /** The text behind each chip. */
  pastes: Readonly<Record<string, string>>;
  /** A paste without markers comes in parts. */
  pasting?: Pasted & { onto: Draft; result: Draft; at: number; label?: string };
  /** Oldest first. */
  history: readonly string[];
  /** How many of them this screen has added. */
  sentCount: number;
  browsing?: { index: number; shown: string; own: Draft };
  list?: Suggestions;
  catalog?: Catalog;
  files?: { query: string; paths: readonly string[]; truncated: boolean };
  /** `text` went to the editor. */
  editing?: { text: string; sends: boolean };
}

export type Choice =
  | { type: 'copy'; what: string; text: string; line: string }
  | { type: 'run'; line: string }
  | { type: 'insert'; text: string }
  | { type: 'action'; action: Action<'anywhere'> };

export interface Option {
  label: string;
  detail: string;
  /** At the right edge. */
  note?: string;
  current?: boolean;
  session?: { id: string; title: string };
  /** Where its conversation has the words of this query. */
  said?: { query: string; excerpt: string };
  choice: Choice;
}

export type Preview = { id: string; problem?: string } & Result<'session.preview'>;

export interface Picker {
  kind: 'picker';
  title: string;
  options: readonly Option[];
  query: Draft;
  /** Among the matches. */
  selected: number;
  source?: 'palette' | 'sessions';
  isLoading?: boolean;
  preview?: Preview;
  awaitsPreview?: boolean;
  /** The query that the conversations were last searched for. */
  searched?: string;
  stage?: { kind: 'rename'; id: string; draft: Draft } | { kind: 'delete'; id: string; label: string };
}

export interface LineLook {
  pattern?: RegExp | undefined;
  /** It holds the match that the search is at. */
  isCurrent?: boolean;
  /** Only its first row will be shown. */
  isCut?: boolean;
}

/** The body wraps under itself, beside the lead. */
export interface Line {
  lead: Row;
  body: Row;
  /** For a line that stretches to the width, in the place of `lead` and `body`. */
  draw?: (width: number) => Row;
  /** For a line that wraps itself and marks its own matches, likewise. */
  rows?: (width: number, look: LineLook) => Block;
  /** For searching. */
  text: string;
}

export interface Pager {
  kind: 'pager';
  title: string;
  lines: List<Line>;
  /** Undefined at the end. */
  top: Anchor | undefined;
  /** How many cells are cut off on the left. Undefined while lines wrap. */
  shift?: number;
  /** `hits` are the lines that match, and `at` is an index into them. */
  search?: { query: Draft; isTyping: boolean; hits: readonly number[]; at: number; from: number };
  /** The call on show. Its lines are renewed whenever it changes. */
  call?: ToolItem;
  /** The board on show, likewise, and the command that lists it. */
  board?: { line: string; view: BoardView; chosenId?: string | undefined };
}

export type Overlay = (Picker | Pager | Search | ToolFocus | { kind: 'agents' } | { kind: 'review' }) & {
  /** What closing this one goes back to. */
  under?: Overlay;
};

/** The command that has the keyboard. What is typed is never kept. */
export interface SteppedIn {
  id: string;
  /** When the last key came, or the command ended. */
  activeAt: number;
  /** The user may be in the middle of a line, or about to type one. */
  owesInput: boolean;
  wasWaiting: boolean;
  hasEnded: boolean;
}

export interface Point {
  column: number;
  row: number;
}

export interface Selection {
  pane: WidgetName;
  from: Point;
  to: Point;
  hasMoved: boolean;
  /** The chat is held still under the pointer, and follows new text again afterwards. */
  holdsChat: boolean;
}
