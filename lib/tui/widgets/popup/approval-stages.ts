// What takes a request's place in the dialog: the rules to save, the field for a reason, or the command's editor.
import { reveal } from '../../../base/sanitize.js';
import { isPreset, PRESETS } from '../../../protocol/presets.js';
import type { ApprovalRequest } from '../../../protocol/shapes.js';
import { widthOf } from '../../paint/graphemes.js';
import { cachedByWidth, type Row } from '../../paint/row.js';
import { rowStarts, rowText } from '../../paint/wrap.js';
import { START } from '../../state/dialog.js';
import type { Draft } from '../../state/draft.js';
import type { State } from '../../state/state.js';
import type { FieldStage, RuleStage } from '../../state/widgets.js';
import { SMART_MODE } from '../../views/smart-mode.js';
import { keyHint, paragraph } from '../../views/text.js';
import { rowByRow, viewOf } from './body.js';
import { fieldWidth, PROMPT, type PopupContent } from './content.js';
import { rulesOnShow } from './offers.js';
import { callsAfter } from './queue.js';
import { BLANK, CONTINUED, lineRows, textSubject } from './subject.js';

type Content = Pick<PopupContent, 'title' | 'context' | 'body' | 'keys' | 'bodyCaret'>;

const backHint = (): Row => keyHint('back', 'back', 'strong');

const SCOPES = {
  session: { title: 'Allow this session?', lasts: 'until this session ends' },
  always: { title: 'Always allow here?', lasts: 'in this project, from now on' },
};

function smartContent(width: number): Content {
  return {
    title: [['Switch to smart mode?', 'attention']],
    context: [],
    body: rowByRow(SMART_MODE.flatMap((line) => paragraph(line, 'plain', width))),
    keys: [keyHint('confirm', 'save and run it there', 'attention', 'plain'), backHint()],
  };
}

function ruleRows(rule: string, width: number): Row[] {
  const preset = /^preset\((.*)\)$/.exec(rule)?.[1] ?? '';
  const meaning: Row = isPreset(preset) ? [[`  ${PRESETS[preset]}`, 'plain']] : [];
  return reveal(rule)
    .split('\n')
    .flatMap((line, index) => lineRows(index === 0 ? ['+ ', 'good'] : BLANK, [[line, 'strong'], ...meaning], width));
}

export function ruleContent(stage: RuleStage, request: ApprovalRequest, width: number): Content {
  if (stage.choice === 'smart') return smartContent(width);
  const { title, lasts } = SCOPES[stage.choice];
  const shown = rulesOnShow(stage, request);
  const rules = shown.flatMap((rule) => ruleRows(rule, width));
  const other = stage.byFolder
    ? keyHint('previous-hunk', 'only the file', 'strong')
    : keyHint('next-hunk', 'whole folder', 'strong');
  const [these, them] = shown.length === 1 ? ['this rule', 'it'] : ['these rules', 'them'];
  return {
    title: [[title, 'attention']],
    context: paragraph(`What matches ${these} runs unasked ${lasts}. /approvals revokes ${them}.`, 'plain', width),
    body: rowByRow(rules),
    keys: [
      keyHint('confirm', 'save and allow', 'attention', 'plain'),
      backHint(),
      ...(request.folder_rules ? [other] : []),
      keyHint('edit-command', 'edit', 'strong'),
    ],
  };
}

const startsOf = cachedByWidth(({ text }: Draft, width) => rowStarts(text, width));

export function fieldContent(
  state: State,
  { kind, draft }: FieldStage,
  request: ApprovalRequest,
  width: number,
): Content {
  const { text, caret } = draft;
  const starts = startsOf(draft, fieldWidth(state));
  const caretRow = starts.findLastIndex((start) => start <= caret);
  const bodyCaret = { row: caretRow, column: PROMPT[0].length + widthOf(text.slice(starts[caretRow], caret)) };
  const field = (at: (row: number) => Row) => rowByRow({ length: starts.length, at });
  const newline = keyHint('newline', 'new line', 'strong');
  if (kind === 'edit') {
    const gutter = (row: number) => (row === 0 ? PROMPT : text[(starts[row] ?? 0) - 1] === '\n' ? BLANK : CONTINUED);
    return {
      title: [['Edit the command', 'attention']],
      context: paragraph('Nothing runs yet: you decide again after the edit.', 'muted', width),
      body: field((row) => [gutter(row), [rowText(text, starts, row), 'plain']]),
      bodyCaret,
      keys: [keyHint('submit', 'review', 'attention', 'plain'), backHint(), newline],
    };
  }
  if (kind === 'session' || kind === 'always') {
    return {
      title: [['Edit the rule', 'attention']],
      context: paragraph(
        `One rule on each line; * stands for any text. They hold ${SCOPES[kind].lasts}.`,
        'muted',
        width,
      ),
      body: field((row) => [
        row === 0 || text[(starts[row] ?? 0) - 1] === '\n' ? ['+ ', 'good'] : CONTINUED,
        [rowText(text, starts, row), 'plain'],
      ]),
      bodyCaret,
      keys: [keyHint('submit', 'save and allow', 'attention', 'plain'), backHint(), newline],
    };
  }
  const reason = field((row) => [
    row === 0 ? ['› ', 'heading'] : BLANK,
    text ? [rowText(text, starts, row), 'plain'] : ['Say why, or what to do instead', 'muted'],
  ]);
  const later = kind === 'rest' ? callsAfter(request) : 0;
  return {
    title: [
      [later ? `Deny this call and the ${later === 1 ? 'next' : `next ${later}`}` : 'Deny with a reason', 'attention'],
    ],
    context: viewOf(textSubject(request, width).feed, START, 2).rows,
    body: reason,
    bodyCaret,
    keys: [keyHint('submit', later ? `deny all ${later + 1}` : 'deny', 'attention', 'plain'), backHint(), newline],
  };
}
