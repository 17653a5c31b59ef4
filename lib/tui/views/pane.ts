import type { Block, Row } from '../paint/row.js';
import { wrap } from '../paint/wrap.js';
import { keyFor, type Action } from '../input/keymap.js';
import type { Style } from '../paint/theme.js';
import type { Clock } from './time.js';

export interface Rect {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Area {
  rect: Rect;
  /** What is left inside the border. */
  viewport: { width: number; height: number };
}

export interface Border {
  style: Style;
  topLeft?: Row;
  topRight?: Row;
  bottomLeft?: Row;
  bottomRight?: Row;
}

/** What one box shows. */
export interface Pane {
  rect: Rect;
  border?: Border;
  rows: readonly Row[];
  /** Where the hardware cursor goes, counted from the first row's first cell. */
  caret?: { row: number; column: number };
}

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

/** Cells that a border and its padding take. */
export const CHROME = { width: 4, height: 2 };

export function keyHint(action: Action, words: string, keyStyle: Style = 'plain', wordStyle: Style = 'muted'): Row {
  return [
    [keyFor(action), keyStyle],
    [` ${words}`, wordStyle],
  ];
}

export function paragraph(text: string, style: Style, width: number): Row[] {
  return wrap(text, width).map((row) => [[row, style]]);
}

/** Wraps a line under its own indent or bullet. */
export function hanging(line: string, width: number): Row[] {
  const lead = /^ *(?:[-•*] |\d+\. )?/.exec(line)?.[0].slice(0, width >> 1) ?? '';
  const rows = wrap(line.slice(lead.length), width - lead.length);
  return rows.map((text, row) => [[(row === 0 ? lead : ' '.repeat(lead.length)) + text, 'plain']]);
}

export function shortenHome(path: string, home: string): string {
  return home.length > 1 && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}
