import { formatDuration } from '../../../base/duration.js';
import { shortPath } from '../../../base/paths.js';
import { oneLine, reveal } from '../../../base/sanitize.js';
import { worktreeHolding } from '../../../protocol/conventions.js';
import type { ApprovalRequest, ToolItem } from '../../../protocol/shapes.js';
import { keyFor } from '../../input/keymap.js';
import type { Viewport } from '../../paint/pane.js';
import { joinRows, type Row } from '../../paint/row.js';
import type { State } from '../../state/state.js';
import type { Dialog } from '../../state/widgets.js';
import { callTrace } from '../../views/call.js';
import { openDiff } from '../../views/diff/index.js';
import type { Feed } from '../../views/feed.js';
import { whereIs } from '../../views/place.js';
import { keyHint, paragraph } from '../../views/text.js';
import { fieldContent, ruleContent } from './approval-stages.js';
import { joinFeeds, rowByRow } from './body.js';
import { changeHints, changeSubject, changeSummary } from './change.js';
import { answerHint, oncePer, pairHint, reachHint, type PopupContent } from './content.js';
import { foundIn } from './matches.js';
import { offeredAnswers, type Answer } from './offers.js';
import { callsAfter, callsInLine, otherCall, placeInLine } from './queue.js';
import { graveReasons, placeReasons } from './reasons.js';
import { BLANK, lineRows, textSubject } from './subject.js';

const WIDE = 50;

type Content = Omit<PopupContent, 'corner' | 'borderStyle' | 'controls'>;

export const TITLES: Record<ApprovalRequest['action'], string> = {
  command: 'Run this command?',
  write: 'Make this edit?',
  read: 'Read this path?',
  input: 'Type this into a running program?',
  external: 'Call this tool?',
  fetch: 'Fetch this from the web?',
  publish: "Open the sandbox's port to this machine?",
  remember: 'Change the saved memory?',
  inspect: 'Use this tool?',
};

const WORDS: Record<Answer, string> = {
  allow: 'allow',
  deny: 'deny',
  'allow-session': 'session',
  'allow-always': 'always',
  'offer-smart': 'ask less: smart mode',
  'give-reason': 'reason',
  'deny-rest': 'deny rest',
  'edit-command': 'edit',
};

function title(dialog: Dialog, { action, destructive, edited }: ApprovalRequest, width: number): Row {
  const summary = changeSummary(dialog, width);
  if (width < WIDE && summary.length > 0) return [['Edit', 'attention'], ...summary, ['?', 'attention']];
  const asEdited = action === 'write' ? 'Make your own edit?' : 'Run your edited command?';
  const question = edited && width >= WIDE ? asEdited : TITLES[action];
  if (!destructive) return [[question, 'attention'], ...summary];
  const badge: Row = [[' destructive ', 'dangerBadge']];
  return width >= WIDE ? [[`${question} `, 'danger'], ...badge, ...summary] : badge;
}

/** A path that heads its own diff needs no second mention. */
const pathsWithoutDiff = oncePer((request: ApprovalRequest): string[] => {
  const { files } = openDiff(request, request.diff ?? '').parsed;
  return reveal(request.command)
    .split('\n')
    .filter((path, index) => path !== files[index]?.name && !path.endsWith(`/${files[index]?.name}`));
});

function pathsFeed(request: ApprovalRequest, width: number): Feed {
  const paths = pathsWithoutDiff(request);
  const rowsOf = (path?: string) => (path ? lineRows(BLANK, [[shortPath(path, request.cwd), 'strong']], width) : []);
  return { length: paths.length, at: (index) => rowsOf(paths[index]) };
}

/** The reasons may take half of the rows that the keys leave. */
function requestContent(state: State, dialog: Dialog, request: ApprovalRequest, { width, height }: Viewport): Content {
  const { asker, tool, cwd } = request;
  // Beside the list there is little room, and the pane above names the worktree.
  const isOwnWorktree = state.seat === 'beside' && cwd === state.session?.info.cwd && worktreeHolding(cwd) === cwd;
  const place =
    isOwnWorktree && !state.remoteHost && !request.place
      ? 'its worktree'
      : whereIs(request, state.remoteHost, state.home);
  const { pinned, rest, firstUnread } = placeReasons(request, width, Math.max(1, (height - 1) >> 1));
  const subject = request.diff
    ? changeSubject(dialog, width, (room) => pathsFeed(request, room))
    : textSubject(request, width, foundIn(dialog));
  return {
    title: title(dialog, request, width),
    reasons: pinned,
    firstUnread,
    context: [
      ...paragraph(reveal(`${asker} · ${tool} · in ${place}`), 'muted', width),
      ...(request.rule_problem ? paragraph(reveal(request.rule_problem), 'bad', width) : []),
    ],
    body: rest.length > 0 ? joinFeeds(joinFeeds(subject.feed, rowByRow([[]])), rest) : subject.feed,
    subject,
    wantsWords: true,
  };
}

function allowWords({ droppedHunks }: Dialog, { hunks = 0, destructive }: ApprovalRequest): string {
  const kept = hunks - droppedHunks.size;
  const words = droppedHunks.size === 0 ? WORDS.allow : kept > 0 ? `apply ${kept}` : 'deny all';
  return destructive ? `then ${keyFor('confirm')} ${words}` : words;
}

/** `unread` is what the key that allows does first. */
function keys({ seat }: State, dialog: Dialog, request: ApprovalRequest, unread?: string): Row[] {
  const last = dialog.stage
    ? keyHint('back', 'back', 'strong')
    : keyHint(seat ? 'stop-session' : 'interrupt', 'stop', 'strong');
  if (dialog.focus !== 'dialog') return [reachHint(), last];
  const allow = unread && !dialog.hasReadReasons ? unread : allowWords(dialog, request);
  const answers = offeredAnswers(dialog)
    .filter((key) => key !== 'offer-smart')
    .map((key) => answerHint(dialog, key, key === 'allow' ? allow : WORDS[key]));
  return [...(dialog.confirming ? [keyHint('confirm', 'to confirm', 'danger', 'danger')] : []), ...answers, last];
}

const callsHint = () => pairHint('previous-call', 'next-call', 'calls');

function reasonsContent(state: State, dialog: Dialog, request: ApprovalRequest, width: number): Content {
  const body = graveReasons(request, width);
  return {
    title: [['Before you allow it', 'danger'], ...changeSummary(dialog, width)],
    context: [],
    body,
    keys: keys(state, dialog, request),
    keysBeforeEnd: keys(state, dialog, request, 'read on'),
  };
}

function untoldContent(call: ToolItem | undefined, width: number): Content {
  const note = call?.state === 'queued' ? 'It is judged in its turn, and asks then if it has to.' : '';
  const rows = call ? [...callTrace(call, width), ...(note ? paragraph(note, 'muted', width) : [])] : [];
  return { title: [[oneLine(call?.name ?? 'a call that has gone'), 'strong']], context: [], body: rowByRow(rows) };
}

function otherContent(state: State, dialog: Dialog, own: ApprovalRequest, id: string, room: Viewport): Content {
  const { request, call } = otherCall(state, id);
  const unmoved = request && { ...dialog, prompt: request, hunk: -1, droppedHunks: new Set<number>() };
  const content = unmoved ? requestContent(state, unmoved, request, room) : untoldContent(call, room.width);
  const rest = callsAfter(own) > 0 ? [answerHint(dialog, 'deny-rest', WORDS['deny-rest'])] : [];
  return {
    ...content,
    title: [[' only looking ', 'infoBadge'], [' ', 'plain'], ...content.title],
    keys: [keyHint('back', 'back to answer', 'attention', 'plain'), callsHint(), ...rest],
  };
}

function stagedContent(state: State, dialog: Dialog, request: ApprovalRequest, room: Viewport): Content {
  const { stage, focus } = dialog;
  if (stage?.kind === 'other') return otherContent(state, dialog, request, stage.id, room);
  if (stage?.kind === 'reasons') return reasonsContent(state, dialog, request, room.width);
  if (stage && stage.kind !== 'rule') return fieldContent(state, stage, request, room.width);
  const content = requestContent(state, dialog, request, room);
  if (stage) return { ...ruleContent(stage, request, room.width), reasons: content.reasons };
  const others = callsInLine(state, request).length > 1 ? [callsHint()] : [];
  return {
    ...content,
    keys: keys(state, dialog, request, content.firstUnread === undefined ? undefined : 'read the warnings'),
    moves:
      focus === 'dialog'
        ? [
            ...(request.offers_smart ? [answerHint(dialog, 'offer-smart', WORDS['offer-smart'])] : []),
            ...others,
            ...changeHints(dialog, room.width),
          ]
        : [],
  };
}

export function approvalContent(state: State, dialog: Dialog, request: ApprovalRequest, room: Viewport): PopupContent {
  const { stage, focus } = dialog;
  const isWide = room.width >= WIDE;
  const other = stage?.kind === 'other' ? stage.id : undefined;
  const style = other ? 'accent' : request.destructive ? 'bad' : 'warning';
  const away = {
    keys: [keyHint('switch-focus', 'to go on here', 'strong')],
    keysBeforeEnd: undefined,
    bodyCaret: undefined,
  };
  return {
    ...stagedContent(state, dialog, request, room),
    ...(stage && focus !== 'dialog' && away),
    controls: [],
    borderStyle: focus === 'dialog' ? style : 'muted',
    corner({ now }) {
      const leftMs = request.timeout_s * 1000 - (now - (dialog.touchedAt ?? now));
      const left = formatDuration(Math.ceil(leftMs / 1000) * 1000) + (isWide ? ' left' : '');
      const limit: Row = request.timeout_s > 0 && !state.seat ? [[left, 'muted']] : [];
      return joinRows([placeInLine(state, request, other, isWide), limit], isWide ? ' · ' : ' ');
    },
  };
}
