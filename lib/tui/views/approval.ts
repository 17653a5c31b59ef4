import type { ApprovalChoice, ApprovalRequest } from '../../protocol/shapes.js';
import { reveal } from '../../text/sanitize.js';
import { cachedByWidth, joinFitting, joinRows, type Row, type Span } from '../cells/row.js';
import { wrap } from '../cells/wrap.js';
import { keyFor } from '../keymap.js';
import { openPrompts, type Dialog, type State } from '../state/state.js';
import type { Style } from '../theme.js';
import { diffStyle, isFileHeader, withoutFileHeader } from './diff.js';
import { keyHint, shortenHome, type PopupContent } from './pane.js';
import { formatSeconds } from './time.js';

const TITLES: Record<ApprovalRequest['action'], string> = {
  command: 'Run this command?',
  write: 'Make this edit?',
  read: 'Read this path?',
  input: 'Type this into a running program?',
  inspect: 'Use this tool?',
};

// Tells a wrapped row from a new line, which in a shell is a new command.
const CONTINUED: Span = ['↪ ', 'muted'];
const PROMPT: Span = ['$ ', 'muted'];
const BLANK: Span = ['  ', 'plain'];

function lineRows(gutter: Span, line: string, style: Style, width: number): Row[] {
  return wrap(line, width - 2).map((text, row) => [row === 0 ? gutter : CONTINUED, [text, style]]);
}

function diffRows(diff: string, width: number): Row[] {
  const lines = reveal(diff.replace(/\n$/, '')).split('\n');
  return lines.flatMap((line) => {
    const style = diffStyle(line);
    const isSigned = /^[-+ ]/.test(line) && !isFileHeader(line);
    return lineRows(isSigned ? [`${line[0]} `, style] : BLANK, isSigned ? line.slice(1) : line, style, width);
  });
}

const bodyRows = cachedByWidth(({ action, command, diff, cwd }: ApprovalRequest, width): Row[] => {
  const lines = command.split('\n');
  const subject = lines.flatMap((line, index) => {
    if (action === 'command') return lineRows(index === 0 ? PROMPT : BLANK, reveal(line), 'strong', width);
    return lineRows(BLANK, reveal(line.startsWith(`${cwd}/`) ? line.slice(cwd.length + 1) : line), 'strong', width);
  });
  if (!diff) return subject;
  // With one file, its header only repeats the path.
  return [...subject, ...diffRows(lines.length === 1 ? withoutFileHeader(diff) : diff, width)];
});

function contextRows(
  { description, asker, tool, cwd, destructive }: ApprovalRequest,
  home: string,
  width: number,
): Row[] {
  const rows = (text: string, style: Style) => wrap(reveal(text), width).map((row): Row => [[row, style]]);
  return [
    ...rows(description, destructive ? 'danger' : 'plain'),
    ...rows(`${asker} · ${tool} · in ${shortenHome(cwd, home)}`, 'muted'),
  ];
}

function controls({ focus, confirming, held }: Dialog, { destructive }: ApprovalRequest): Row[] {
  const stop = keyHint('interrupt', 'stop', 'strong');
  if (focus !== 'dialog') {
    return [keyHint('switch-focus', `to answer with ${keyFor('allow')} or ${keyFor('deny')}`, 'strong'), stop];
  }
  // The choice lights up at once, although it counts only a moment later.
  const lit = (choice: ApprovalChoice) => (held?.choice === choice ? 'attention' : 'plain');
  const allow = confirming
    ? keyHint('confirm', 'to confirm', 'danger', 'danger')
    : keyHint('allow', destructive ? `then ${keyFor('confirm')} allow` : 'allow', 'attention', lit('once'));
  return [allow, keyHint('deny', 'deny', 'attention', lit('deny')), stop];
}

export function approvalContent(state: State, dialog: Dialog, request: ApprovalRequest, width: number): PopupContent {
  const style = request.destructive ? 'bad' : 'warning';
  return {
    title: [[TITLES[request.action], request.destructive ? 'danger' : 'attention']],
    corner({ now }) {
      const leftMs = request.timeout_s * 1000 - (now - (dialog.touchedAt ?? now));
      const left = formatSeconds(Math.ceil(leftMs / 1000) * 1000) + (width >= 50 ? ' left' : '');
      const count = openPrompts(state).length;
      return joinRows(
        [[[`1 of ${count}`, count > 1 ? 'strong' : 'muted']], [[left, 'muted']]],
        width >= 50 ? ' · ' : ' ',
      );
    },
    borderStyle: dialog.focus === 'dialog' ? style : 'muted',
    context: contextRows(request, state.home, width),
    body: bodyRows(request, width),
    controls: [joinFitting(controls(dialog, request), width, width >= 50 ? '    ' : '  ')],
  };
}
