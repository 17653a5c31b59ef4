// What a view hands over to be painted.
import type { Row } from './row.js';
import type { Style } from './theme.js';

export interface Size {
  columns: number;
  rows: number;
}

export interface Rect {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Viewport {
  width: number;
  height: number;
}

export interface Area {
  rect: Rect;
  /** What is left inside the border. */
  viewport: Viewport;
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

/** Cells that a border and its padding take. */
export const CHROME = { width: 4, height: 2 };
