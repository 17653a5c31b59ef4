// What the kinds of dialog share.
import { keyFor, keyPairFor, type Action } from '../../input/keymap.js';
import { CHROME } from '../../paint/pane.js';
import { cachedByWidth, type Row, type Span } from '../../paint/row.js';
import type { Style } from '../../paint/theme.js';
import type { Clock, State } from '../../state/state.js';
import type { AnswerKey, Dialog } from '../../state/widgets.js';
import type { ParsedDiff } from '../../views/diff/parse.js';
import type { Feed } from '../../views/feed.js';
import { keyHint } from '../../views/text.js';
import type { BodyView } from './body.js';

/** What is being judged, as lines that can be searched. */
export interface Subject {
  feed: Feed;
  /** The raw text of a block of the feed. */
  textAt(block: number): string;
  /** The block among whose rows this one is drawn. */
  drawnAt(block: number): number;
  /** Its files and hunks. They start at this block of the feed. */
  change?: { diff: ParsedDiff; start: number };
  /** Adds to the rows in view what does not scroll with them. */
  framed?(view: BodyView, height: number): Row[];
}

/** What one kind of dialog puts in the popup. */
export interface PopupContent {
  title: Row;
  corner?: (clock: Clock) => Row;
  borderStyle: Style;
  /** Always in view, above the body. */
  reasons?: readonly Row[];
  /** The first of the grave reasons that found no room there. */
  firstUnread?: number | undefined;
  /** Who asks and where. */
  context: readonly Row[];
  body: Feed;
  /** What the body starts with. */
  subject?: Subject;
  /** The model's last words belong beside it. */
  wantsWords?: boolean;
  /** Always in view, below the body. */
  controls: readonly Row[];
  /** Hints that follow the controls, the most needed first. */
  keys?: readonly Row[];
  /** In their place, until the end of the body is in view. */
  keysBeforeEnd?: readonly Row[];
  /** Hints for the lower border. */
  moves?: readonly Row[];
  /** These two are for a body with one row in each block. They are kept in view. */
  bodyCaret?: { row: number; column: number };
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

export function pairHint(back: Action, forth: Action, words: string, also = ''): Row {
  return [
    [keyPairFor(back, forth) + also, 'strong'],
    [` ${words}`, 'muted'],
  ];
}

/** A dialog is laid out anew for each key, so what goes over a whole request is kept with that request. */
export function oncePer<Source extends object, Value>(work: (source: Source) => Value): (source: Source) => Value {
  const cached = cachedByWidth(work);
  return (source) => cached(source, 0);
}
