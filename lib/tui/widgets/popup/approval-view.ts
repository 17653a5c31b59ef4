import { formatDuration } from '../../../base/duration.js';
import { reveal } from '../../../base/sanitize.js';
import type { ApprovalRequest } from '../../../protocol/shapes.js';
import { keyFor, keyPairFor } from '../../input/keymap.js';
import { joinFitting, joinRows, type Row } from '../../paint/row.js';
import { wrap } from '../../paint/wrap.js';
import { openPrompts, type State } from '../../state/state.js';
import type { AnswerKey, Dialog } from '../../state/widgets.js';
import { keyHint, paragraph } from '../../views/text.js';
import { withTilde } from '../../../base/paths.js';
import { keptHunks, offeredAnswers } from './answers.js';
import { fieldContent, ruleContent } from './approval-stages.js';
import { answerHint, reachHint, type PopupContent } from './content.js';
import { subjectBody } from './subject.js';

const WIDE = 50;

export const TITLES: Record<ApprovalRequest['action'], string> = {
  command: 'Run this command?',
  write: 'Make this edit?',
  read: 'Read this path?',
  input: 'Type this into a running program?',
  external: 'Call this tool?',
  fetch: 'Fetch this from the web?',
  remember: 'Change the saved memory?',
  inspect: 'Use this tool?',
};

const WORDS: Record<AnswerKey, string> = {
  allow: 'allow',
  deny: 'deny',
  'allow-session': 'session',
  'allow-always': 'always',
  'give-reason': 'reason',
  'edit-command': 'edit',
};

function title({ action, destructive, edited }: ApprovalRequest, width: number): Row {
  const question = edited && width >= WIDE ? 'Run your edited command?' : TITLES[action];
  if (!destructive) return [[question, 'attention']];
  const badge: Row = [[' destructive ', 'dangerBadge']];
  return width >= WIDE ? [[`${question} `, 'danger'], ...badge] : badge;
}

function contextRows(
  { description, asker, tool, cwd, destructive }: ApprovalRequest,
  home: string,
  width: number,
): Row[] {
  const reasons = reveal(description)
    .split('\n')
    .filter(Boolean)
    .flatMap((reason) =>
      wrap(reason, width - 2).map((text, row): Row => [
        [row > 0 ? '  ' : destructive ? '! ' : '• ', destructive ? 'danger' : 'warning'],
        [text, destructive ? 'bad' : 'plain'],
      ]),
    );
  return [...reasons, ...paragraph(reveal(`${asker} · ${tool} · in ${withTilde(cwd, home)}`), 'muted', width)];
}

function allowWords(dialog: Dialog, request: ApprovalRequest): string {
  const kept = keptHunks(dialog, request).length;
  const words = dialog.droppedHunks.length === 0 ? WORDS.allow : kept > 0 ? `apply ${kept}` : 'deny all';
  return request.destructive ? `then ${keyFor('confirm')} ${words}` : words;
}

function keys(dialog: Dialog, request: ApprovalRequest): Row[] {
  const stop = keyHint('interrupt', 'stop', 'strong');
  if (dialog.focus !== 'dialog') return [reachHint(), stop];
  const answers = offeredAnswers(dialog).map((key) =>
    answerHint(dialog, key, key === 'allow' ? allowWords(dialog, request) : WORDS[key]),
  );
  return [...(dialog.confirming ? [keyHint('confirm', 'to confirm', 'danger', 'danger')] : []), ...answers, stop];
}

function hunkControls(dialog: Dialog, request: ApprovalRequest, width: number): Row[] {
  if (!request.hunks) return [];
  const isWide = width >= WIDE;
  const kept = `${keptHunks(dialog, request).length} of ${request.hunks} ${isWide ? 'hunks ' : ''}kept`;
  const hints: Row[] = [
    [
      [keyPairFor('previous-hunk', 'next-hunk'), 'attention'],
      [isWide ? ' choose a hunk' : ' hunk', 'plain'],
    ],
    keyHint(
      'toggle-hunk',
      dialog.droppedHunks.includes(dialog.hunk) ? 'keep' : isWide ? 'leave out' : 'skip',
      'attention',
      'plain',
    ),
  ];
  return [
    joinFitting([[[kept, 'strong']], ...(dialog.focus === 'dialog' ? hints : [])], width, isWide ? '    ' : '  '),
  ];
}

export function approvalContent(state: State, dialog: Dialog, request: ApprovalRequest, width: number): PopupContent {
  const { stage, focus } = dialog;
  const style = request.destructive ? 'bad' : 'warning';
  const frame: Pick<PopupContent, 'corner' | 'borderStyle'> = {
    corner({ now }) {
      const leftMs = request.timeout_s * 1000 - (now - (dialog.touchedAt ?? now));
      const left = formatDuration(Math.ceil(leftMs / 1000) * 1000) + (width >= WIDE ? ' left' : '');
      const count = openPrompts(state).length;
      return joinRows(
        [[[`1 of ${count}`, count > 1 ? 'strong' : 'muted']], [[left, 'muted']]],
        width >= WIDE ? ' · ' : ' ',
      );
    },
    borderStyle: focus === 'dialog' ? style : 'muted',
  };
  if (stage) {
    const content =
      stage.kind === 'rule' ? ruleContent(stage, request, width) : fieldContent(state, stage, request, width);
    const away = { keys: [keyHint('switch-focus', 'to go on here', 'strong')], bodyCaret: undefined };
    return { ...frame, ...content, controls: [], ...(focus === 'dialog' ? {} : away) };
  }
  return {
    ...frame,
    ...subjectBody(dialog, request, width),
    title: title(request, width),
    context: contextRows(request, state.home, width),
    controls: hunkControls(dialog, request, width),
    keys: keys(dialog, request),
  };
}
