// What the composer keeps besides its draft.
import type { Result } from '../../protocol/methods.js';
import type { Draft } from './draft.js';
import type { State } from './state.js';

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

export interface Composer {
  undo: readonly Draft[];
  redo: readonly Draft[];
  /** The last change, which the next of its kind may join in one step of undo. */
  run?: { kind: string; draft: Draft };
  /** The text behind each chip. */
  pastes: Readonly<Record<string, string>>;
  /** A paste without markers comes in parts. */
  pasting?: { text: string; onto: Draft; result: Draft; at: number; label?: string };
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

export const EMPTY_COMPOSER: Composer = { undo: [], redo: [], pastes: {}, history: [], sentCount: 0 };

export type ComposerEvent =
  | { type: 'history_loaded'; entries: string[] }
  | { type: 'draft_restored'; text: string; pastes: Composer['pastes'] }
  | { type: 'catalog_loaded'; catalog: Catalog }
  | { type: 'files_found'; query: string; paths: string[]; truncated: boolean }
  | { type: 'editor_closed'; text: string }
  | { type: 'editor_failed'; message: string };

export function withComposer(state: State, change: Partial<Composer>): State {
  return { ...state, composer: { ...state.composer, ...change } };
}

export function withText(draft: Draft, text: string): Draft {
  return { ...draft, text, caret: text.length };
}
