// What each widget of the sessions screen shows.
import { countOf } from '../../base/amounts.js';
import { withTilde } from '../../base/paths.js';
import { oneLine } from '../../base/sanitize.js';
import { CHROME, type Area, type Pane } from '../paint/pane.js';
import { clipRow, joinFitting, rowWidth, type Row } from '../paint/row.js';
import type { Work } from '../state/agents.js';
import type { Clock, State } from '../state/state.js';
import type { WidgetName } from '../state/widgets.js';
import { keyHint } from '../views/text.js';
import { titleOf } from '../views/work.js';
import { chatPane } from '../widgets/chat/view.js';
import { dialogs } from '../widgets/popup/index.js';
import { commentsFor } from './acts.js';
import { footPane } from './foot.js';
import { guestOf } from './guest.js';
import { listPane } from './list-view.js';
import { listPlaces, reviewPlaces } from './places.js';
import { filesPane, reviewPane } from './review-view.js';
import { chosenRow } from './rows.js';

const WIDTH_FOR_TITLE = 24;

/** What the row's state calls for. */
function nextSteps(state: State, row: Work): Row[] {
  const { length } = commentsFor(state, row);
  if (row.away) return [[['its host is away', 'warning']]];
  if (row.wants?.prompt_id)
    return state.agents.guest?.dialog ? [keyHint('enlarge-request', 'to see its request', 'attention', 'plain')] : [];
  return [
    ...(row.wants ? [keyHint('reply', 'reply', 'attention', 'plain')] : []),
    ...(row.changes?.files && row.state !== 'working'
      ? [keyHint('review', 'review', 'attention', 'plain'), keyHint('merge', 'merge', 'attention', 'plain')]
      : []),
    ...(length > 0 ? [[[countOf(length, 'unsent comment'), 'warning'] as const]] : []),
    ...(state.parked[row.session_id]?.text ? [[['has a draft', 'muted'] as const]] : []),
  ];
}

const placeOf = ({ host, place, branch, cwd }: Work, home: string) =>
  [host, place, branch ?? (place ? '' : host ? cwd : withTilde(cwd, home))].filter(Boolean).join(' · ');

function tailPane(state: State, row: Work, area: Area, hasPopup: boolean): Pane {
  const guest = guestOf(state);
  const { border, rows } = chatPane(guest, area);
  const title: Row = [[titleOf(row), 'strong']];
  const room = area.rect.width - 2 * CHROME.width - Math.min(rowWidth(title), WIDTH_FOR_TITLE);
  return {
    rect: area.rect,
    border: {
      style: 'muted',
      topLeft: title,
      topRight: clipRow([[oneLine(placeOf(row, state.home)), 'muted']], room),
      bottomLeft: hasPopup ? undefined : joinFitting(nextSteps(state, row), area.rect.width - CHROME.width - 2),
      bottomRight: border?.bottomRight,
    },
    rows: guest.transcript.entries.length + guest.queued.length > 0 ? rows : [],
  };
}

export function agentsPanes(state: State, clock: Clock): Partial<Record<WidgetName, Pane>> {
  const { review } = state.agents;
  if (state.overlay?.kind === 'review' && review) {
    const { files, diff, foot } = reviewPlaces(state);
    return {
      sessions: files && filesPane(state, review, files),
      review: reviewPane(state, review, diff),
      field: footPane(state, foot),
    };
  }
  const { list, tail, popup, foot } = listPlaces(state);
  const row = chosenRow(state);
  const request = popup && dialogs?.popupPane(popup, clock);
  const hasTail = tail.viewport.height > 0;
  return {
    sessions: list && listPane(state, list, clock),
    tail: row && hasTail ? tailPane(state, row, tail, popup !== undefined) : undefined,
    // Whose request it is must always be in view.
    popup:
      request?.border && row && !hasTail && !list
        ? {
            ...request,
            border: {
              ...request.border,
              topLeft: [...(request.border.topLeft ?? []), [` · ${titleOf(row)}`, 'plain']],
            },
          }
        : request,
    field: footPane(state, foot),
  };
}
