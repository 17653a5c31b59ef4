// What the kinds of dialog share.
import { keyFor } from '../../input/keymap.js';
import { CHROME } from '../../paint/pane.js';
import type { Block, Row, Span } from '../../paint/row.js';
import type { Style } from '../../paint/theme.js';
import type { Clock, State } from '../../state/state.js';
import type { AnswerKey, Dialog } from '../../state/widgets.js';
import { keyHint } from '../../views/text.js';

/** What one kind of dialog puts in the popup. */
export interface PopupContent {
  title: Row;
  corner?: (clock: Clock) => Row;
  borderStyle: Style;
  /** Who asks, where and why. */
  context: readonly Row[];
  body: Block;
  /** Always in view. */
  controls: readonly Row[];
  /** Hints that follow the controls, the most needed first. */
  keys?: readonly Row[];
  /** The row of the body at which each hunk starts, when they can be chosen. */
  hunkStarts?: readonly number[];
  /** Kept in view. */
  bodyCaret?: { row: number; column: number };
  /** Kept in view, without the cursor. */
  focusRow?: number;
  /** In the first row of the controls. */
  caretColumn?: number;
}

export const PROMPT: Span = ['$ ', 'muted'];

/** One cell is kept for the caret at the end of a full row. */
export function fieldWidth({ size }: State): number {
  return Math.max(1, size.columns - CHROME.width - PROMPT[0].length - 1);
}

export const reachHint = (): Row =>
  keyHint('switch-focus', `to answer with ${keyFor('allow')} or ${keyFor('deny')}`, 'strong');

/** The choice lights up at once, although it counts only a moment later. */
export function answerHint({ held }: Dialog, key: AnswerKey, words: string): Row {
  return keyHint(key, words, 'attention', held?.action === key ? 'attention' : 'plain');
}
