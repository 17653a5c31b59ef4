import { oneLine, sanitize } from '../../../base/sanitize.js';
import type { Question } from '../../../protocol/shapes.js';
import { keyPairFor } from '../../input/keymap.js';
import { widthOf } from '../../paint/graphemes.js';
import { joinFitting, type Row } from '../../paint/row.js';
import { wrap } from '../../paint/wrap.js';
import { asksForApiKey } from '../../state/dialog.js';
import type { State } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';
import { keyHint } from '../../views/text.js';
import { rowByRow } from './body.js';
import type { PopupContent } from './content.js';

/** In as many columns as fit, to be read downwards. */
function choiceRows(choices: readonly string[], cursor: number | undefined, width: number): Row[] {
  const labels = choices.map(oneLine);
  const columnWidth = Math.max(0, ...labels.map(widthOf)) + 3;
  const height = Math.ceil(labels.length / Math.max(1, Math.floor((width + 1) / columnWidth)));
  const rows = Array.from({ length: height }, (): Row[number][] => []);
  for (const [index, label] of labels.entries()) {
    const gap = ' '.repeat(index + height < labels.length ? columnWidth - 2 - widthOf(label) : 0);
    rows[index % height]?.push(index === cursor ? [`› ${label}${gap}`, 'heading'] : [`  ${label}${gap}`, 'plain']);
  }
  return rows;
}

export function secretContent(
  { secret, focus, choosing }: Dialog,
  question: Question,
  width: number,
  seat?: State['seat'],
): PopupContent {
  const isApiKey = asksForApiKey(question);
  const label = isApiKey ? 'Key: ' : 'Value: ';
  const hasFocus = focus === 'dialog';
  const mask = '•'.repeat(Math.max(0, Math.min(secret.length, width - label.length - 1)));
  const field: Row = [[label, 'heading'], mask ? [mask, 'plain'] : ['paste or type it; it stays hidden', 'muted']];
  const isWide = width >= 50;
  const cursor = choosing?.cursor;
  const asked = wrap(sanitize(question.question), width).map((text): Row => [[text, 'plain']]);
  const choices = choiceRows(question.choices ?? [], cursor, width);
  const arrows: Row = [
    [keyPairFor('previous-choice', 'next-choice'), 'heading'],
    [' choose', 'plain'],
  ];
  const keys = [
    ...(hasFocus && choices.length > 0 ? [arrows] : []),
    hasFocus
      ? keyHint('save', choices.length > 0 ? 'go on' : 'save', 'heading', 'plain')
      : keyHint('switch-focus', 'to answer', 'heading', 'plain'),
    ...(isApiKey && !seat ? [keyHint('demo', isWide ? 'try the demo' : 'demo', 'heading', 'plain')] : []),
    ...(seat === 'beside' ? [] : [keyHint('decline', isWide ? 'not now' : 'skip', 'strong')]),
  ];
  return {
    title: [[oneLine(question.title), 'heading']],
    borderStyle: hasFocus ? 'accent' : 'muted',
    context: [],
    body: rowByRow([...asked, ...(choices.length > 0 ? [[], ...choices] : [])]),
    focusRow: cursor === undefined ? undefined : asked.length + 1 + (cursor % choices.length),
    controls: [field, ...(isWide ? [[]] : []), joinFitting(keys, width, isWide ? '    ' : '  ')],
    caretColumn: hasFocus ? label.length + mask.length : undefined,
  };
}
