import { isApprovalPending, type Size, type State } from '../../state/state.js';
import { paragraph, type Pane } from '../../views/pane.js';

const SMALLEST: Size = { columns: 40, rows: 10 };

export function isTooSmall({ columns, rows }: Size): boolean {
  return columns < SMALLEST.columns || rows < SMALLEST.rows;
}

/** Takes the whole terminal. */
export function tooSmallPane(state: State): Pane {
  const { columns: width, rows: height } = state.size;
  const waiting = isApprovalPending(state) ? 'An approval waits.' : 'A question waits.';
  const rows = [
    ...paragraph(`Too small: ${width}x${height}`, 'strong', width),
    ...(state.dialog ? paragraph(waiting, 'attention', width) : []),
    ...paragraph(`Make the window at least ${SMALLEST.columns}x${SMALLEST.rows}, or use --plain.`, 'plain', width),
  ];
  return { rect: { left: 0, top: 0, width, height }, rows };
}
