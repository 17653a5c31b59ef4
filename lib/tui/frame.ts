// What every widget shows, each in the place that the layout gives it.
import { basename } from 'node:path';
import { oneLine } from '../base/sanitize.js';
import { agents } from './agents/index.js';
import { layOut } from './layout.js';
import type { Border, Pane, Rect } from './paint/pane.js';
import { isApprovalPending, isOnSessions, othersWanting, type Clock, type State } from './state/state.js';
import type { WidgetName } from './state/widgets.js';
import { withSelection } from './views/selection.js';
import { needYou } from './views/work.js';
import { searchPane } from './widgets/chat/search-view.js';
import { chatPane } from './widgets/chat/view.js';
import { suggestionsPane } from './widgets/composer/suggestions-view.js';
import { composerPane } from './widgets/composer/view.js';
import { pagerPane } from './widgets/overlays/pager-view.js';
import { pickerPane } from './widgets/overlays/picker-view.js';
import { dialogs } from './widgets/popup/index.js';
import { isTooSmall, statusPane, tooSmallPane } from './widgets/status/view.js';
import { commandPane } from './widgets/step-in/view.js';
import { emptyToolLog, toolLog } from './widgets/tool-log/index.js';

export interface Frame {
  panes: Partial<Record<WidgetName, Pane>>;
  /** Of the terminal's window. */
  title: string;
}

function overlayPane(state: State, rect: Rect): Pane | undefined {
  const { overlay } = state;
  if (overlay?.kind === 'picker') return pickerPane(state, overlay, rect);
  return overlay?.kind === 'pager' ? pagerPane(state, overlay, rect) : undefined;
}

/** While the tool log has the focus, the composer's border shows the log's keys. */
function withToolLogHints(state: State, composer: Pane): Pane {
  if (state.overlay?.kind !== 'tools' || !toolLog) return composer;
  const border: Border = {
    ...toolLog.toolLogHints(state, state.overlay, composer.rect.width),
    style: 'muted',
    topLeft: undefined,
  };
  return { ...composer, border };
}

function panesOf(state: State, clock: Clock): Frame['panes'] {
  const { chat, tools, detail, popup, suggestions, composer, search, overlay, command, status } = layOut(state);
  if (isTooSmall(state.size)) return { status: tooSmallPane(state, status) };
  if (isOnSessions(state))
    return { ...agents?.agentsPanes(state, clock), status: statusPane(state, status, clock, []) };
  return {
    chat: chat.isCovered ? undefined : chatPane(state, chat),
    tools: tools && (toolLog?.toolLogPane(state, tools, clock, detail !== undefined) ?? emptyToolLog(tools)),
    detail: detail && toolLog?.detailPane(state, detail, !composer),
    popup: popup && dialogs?.popupPane(popup, clock),
    suggestions: suggestions && suggestionsPane(state, suggestions),
    composer: composer && withToolLogHints(state, composerPane(state, composer)),
    search: search && state.overlay?.kind === 'search' ? searchPane(state, state.overlay, search) : undefined,
    overlay: overlay && overlayPane(state, overlay),
    command: command && state.steppedIn && commandPane(state, state.steppedIn, command),
    status: statusPane(state, status, clock, (!tools && toolLog?.standingMarks(state)) || []),
  };
}

export function frameOf(state: State, clock: Clock): Frame {
  const { selection, session } = state;
  const panes = panesOf(state, clock);
  const selected = selection?.hasMoved && panes[selection.pane];
  const folder = oneLine(basename(session?.info.cwd ?? ''));
  const { length: wanting } = othersWanting(state);
  return {
    panes: selected ? { ...panes, [selection.pane]: withSelection(selected, selection) } : panes,
    title: [isApprovalPending(state) && 'approval pending', wanting > 0 && needYou(wanting), 'hermes-tui', folder]
      .filter(Boolean)
      .join(' · '),
  };
}
