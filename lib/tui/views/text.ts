import { keyFor, type Action } from '../input/keymap.js';
import type { Row } from '../paint/row.js';
import type { Style } from '../paint/theme.js';
import { wrap, wrapWords } from '../paint/wrap.js';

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
  const rows = wrapWords([[line.slice(lead.length), 'plain']], width - lead.length);
  return rows.map((words, row) => [[row === 0 ? lead : ' '.repeat(lead.length), 'plain'], ...words]);
}
