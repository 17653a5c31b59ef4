import { oneLine, reveal } from '../../../base/sanitize.js';
import type { Question } from '../../../protocol/shapes.js';
import { keyPairFor } from '../../input/keymap.js';
import { widthOf } from '../../paint/graphemes.js';
import { cachedByWidth, joinRows, type Row } from '../../paint/row.js';
import { rowStarts, rowText, wrap } from '../../paint/wrap.js';
import { NOTHING_CHOSEN, takesOwnWords } from '../../state/dialog.js';
import type { Draft } from '../../state/draft.js';
import { openPrompts, type State } from '../../state/state.js';
import type { Choosing, Dialog } from '../../state/widgets.js';
import { hanging, keyHint } from '../../views/text.js';
import { oneBlock, rowByRow } from './body.js';
import { changeHints, changeSubject, changeSummary } from './change.js';
import { answerHint, fieldWidth, reachHint, type PopupContent } from './content.js';

const OWN_WORDS = 'Something else…';

const questionRows = cachedByWidth(({ question }: Question, width): Row[] => {
  return reveal(question.trimEnd())
    .split('\n')
    .flatMap((line) => hanging(line, width));
});

function choiceRows(question: Question, { cursor, ticked }: Choosing, width: number): Row[][] {
  const { choices = [], multi_select } = question;
  const labels = choices.length > 0 && takesOwnWords(question) ? [...choices, OWN_WORDS] : choices;
  return labels.map((label, index) => {
    const isOwn = index === choices.length;
    const box = !multi_select || isOwn ? '' : ticked.includes(index) ? '[x] ' : '[ ] ';
    const lead: Row = [
      [index === cursor ? '› ' : '  ', 'heading'],
      [index < 9 ? `${index + 1} ` : '  ', 'attention'],
      [box, ticked.includes(index) ? 'good' : 'muted'],
    ];
    const indent = ' '.repeat(4 + box.length);
    return wrap(reveal(label), Math.max(1, width - indent.length)).map((text, row): Row => [
      ...(row === 0 ? lead : [[indent, 'plain'] as const]),
      [text, index === cursor ? 'heading' : isOwn ? 'muted' : 'plain'],
    ]);
  });
}

function withField(above: Row[], { text, caret }: Draft, width: number): Pick<PopupContent, 'body' | 'bodyCaret'> {
  const starts = rowStarts(text, width);
  const caretRow = starts.findLastIndex((start) => start <= caret);
  const rows = starts.map((_, row): Row => [
    [row === 0 ? '› ' : '  ', 'heading'],
    text ? [rowText(text, starts, row), 'plain'] : ['Your answer', 'muted'],
  ]);
  return {
    body: rowByRow([...above, ...rows]),
    bodyCaret: { row: above.length + caretRow, column: 2 + widthOf(text.slice(starts[caretRow], caret)) },
  };
}

/** There the arrows, Enter and Esc are the list's, until a choice has been made. */
function keysBesideList(focus: Dialog['focus'], choosing: Choosing | undefined, question: Question): Row[] {
  const { length } = question.choices ?? [];
  const ownWords = takesOwnWords(question) ? [keyHint('reply', 'write an answer', 'attention', 'plain')] : [];
  if (focus !== 'dialog') return [keyHint('switch-focus', 'to answer', 'strong')];
  if (choosing?.cursor !== undefined)
    return [keyHint('answer', 'answer', 'attention', 'plain'), keyHint('dismiss', 'back', 'strong')];
  const numbers: Row = [
    [length > 1 ? `1-${Math.min(length, 9)}` : '1', 'attention'],
    [' choose', 'plain'],
  ];
  return length > 0 ? [numbers, ...ownWords] : ownWords;
}

function keys(state: State, { focus, choosing }: Dialog, question: Question): Row[] {
  const { choices, multi_select, topic } = question;
  const enter = (words: string) => keyHint('answer', words, 'attention', 'plain');
  const skip = keyHint('dismiss', choosing?.field || topic ? 'back' : 'skip', 'strong');
  if (state.seat === 'beside' && !choosing?.field) return keysBesideList(focus, choosing, question);
  if (focus !== 'dialog') return [keyHint('switch-focus', 'to answer', 'strong'), skip];
  if (choosing?.field)
    return [keyHint('submit', 'answer', 'attention', 'plain'), skip, keyHint('newline', 'new line', 'strong')];
  if (!choices?.length) return [enter(state.draft.text && !topic ? 'answer from the draft' : 'write an answer'), skip];
  const arrows: Row = [
    [keyPairFor('previous-choice', 'next-choice'), 'attention'],
    [' choose', 'plain'],
  ];
  return [arrows, ...(multi_select ? [keyHint('tick', 'tick', 'attention', 'plain')] : []), enter('answer'), skip];
}

export function clarifyContent(state: State, dialog: Dialog, question: Question, width: number): PopupContent {
  const { focus, choosing = NOTHING_CHOSEN } = dialog;
  const count = openPrompts(state).length;
  const frame: Omit<PopupContent, 'body'> = {
    title: [[oneLine(question.title), 'attention']],
    corner: () => (count > 1 ? [[`1 of ${count}`, 'strong']] : []),
    borderStyle: focus === 'dialog' ? 'warning' : 'muted',
    context: [],
    controls: [],
    keys: [
      ...keys(state, dialog, question),
      ...(question.topic && !state.seat ? [keyHint('demo', 'try the demo', 'strong')] : []),
    ],
  };
  const asked = questionRows(question, width);
  const above = state.size.rows < 16 ? asked : [...asked, []];
  if (choosing.field) {
    const { body, bodyCaret } = withField(above, choosing.field, fieldWidth(state));
    return { ...frame, body, bodyCaret: focus === 'dialog' ? bodyCaret : undefined };
  }
  const choices = choiceRows(question, choosing, width);
  if (choices.length === 0) return { ...frame, body: rowByRow(asked) };
  const { cursor } = choosing;
  const focusRow = cursor === undefined ? undefined : above.length + choices.slice(0, cursor).flat().length;
  return { ...frame, body: rowByRow([...above, ...choices.flat()]), focusRow };
}

export function confirmContent(dialog: Dialog, question: Question, width: number, seat?: State['seat']): PopupContent {
  const hasFocus = dialog.focus === 'dialog';
  const answers = hasFocus ? [answerHint(dialog, 'allow', 'yes'), answerHint(dialog, 'deny', 'no')] : [reachHint()];
  const lead = (room: number) => oneBlock([...questionRows(question, room), []]);
  const subject = question.diff ? changeSubject(dialog, width, lead) : undefined;
  return {
    title: joinRows([[[oneLine(question.title), 'attention']], changeSummary(dialog, width)], ' ·'),
    borderStyle: hasFocus ? 'warning' : 'muted',
    context: [],
    body: subject?.feed ?? rowByRow(questionRows(question, width)),
    subject,
    controls: [],
    keys: [...answers, ...(seat === 'beside' ? [] : [keyHint('back', 'not now', 'strong')])],
    moves: hasFocus ? changeHints(dialog, width) : [],
  };
}
