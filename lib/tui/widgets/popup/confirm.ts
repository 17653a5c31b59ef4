import type { Question } from '../../../protocol/shapes.js';
import { oneLine, reveal } from '../../../base/sanitize.js';
import { cachedByWidth, type Row } from '../../paint/row.js';
import type { Dialog } from '../../state/state.js';
import { answerHint, reachHint } from './approval-view.js';
import { layOutDiff } from '../../views/diff.js';
import { hanging, keyHint, type PopupContent } from '../../views/pane.js';

const bodyRows = cachedByWidth(({ question, diff }: Question, width): Row[] => {
  const words = reveal(question.trimEnd())
    .split('\n')
    .flatMap((line) => hanging(line, width));
  return diff ? [...words, [], ...layOutDiff(diff, width).lines.map(({ row }) => row)] : words;
});

export function confirmContent(dialog: Dialog, question: Question, width: number): PopupContent {
  const hasFocus = dialog.focus === 'dialog';
  const answers = hasFocus ? [answerHint(dialog, 'allow', 'yes'), answerHint(dialog, 'deny', 'no')] : [reachHint()];
  return {
    title: [[oneLine(question.title), 'attention']],
    borderStyle: hasFocus ? 'warning' : 'muted',
    context: [],
    body: bodyRows(question, width),
    controls: [],
    keys: [...answers, keyHint('back', 'not now', 'strong')],
  };
}
