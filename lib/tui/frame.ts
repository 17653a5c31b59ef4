import { basename } from 'node:path';
import { oneLine } from '../base/sanitize.js';
import { isApprovalPending, type State } from './state/state.js';
import { chatPane } from './widgets/chat/view.js';
import { commandPane } from './widgets/step-in/view.js';
import { composerPane } from './widgets/composer/view.js';
import { layOut } from './layout.js';
import { overlaid } from './views/overlays.js';
import type { Pane } from './views/pane.js';
import { popupPane } from './widgets/popup/view.js';
import { withSelection } from './views/selection.js';
import { statusPane } from './widgets/status/view.js';
import { suggestionsPane } from './widgets/composer/suggestions-view.js';
import type { Clock } from './views/time.js';
import { isTooSmall, tooSmallPane } from './widgets/status/too-small.js';
import { toolLogPane } from './widgets/tool-log/view.js';

/** From the back to the front. */
export const PANE_NAMES = [
  'chat',
  'tools',
  'popup',
  'suggestions',
  'composer',
  'overlay',
  'command',
  'status',
] as const;

export interface Frame {
  panes: Partial<Record<(typeof PANE_NAMES)[number], Pane>>;
  /** Of the terminal's window. */
  title: string;
}

export function frameOf(state: State, clock: Clock): Frame {
  const { chat, tools, popup, composer, status } = layOut(state);
  const folder = oneLine(basename(state.session?.info.cwd ?? ''));
  const panes = state.steppedIn
    ? { command: commandPane(state, state.steppedIn, { ...status, top: 0, height: status.top }) }
    : {
        chat: chatPane(state, chat),
        tools: tools && toolLogPane(state, tools, clock),
        popup: popup && popupPane(popup, clock),
        suggestions: suggestionsPane(state, composer),
        composer: composerPane(state, composer),
      };
  return {
    panes: isTooSmall(state.size)
      ? { status: tooSmallPane(state) }
      : {
          ...withSelection(overlaid(state, panes), state.selection),
          status: statusPane(state, status, clock, tools !== undefined),
        },
    title: [isApprovalPending(state) && 'approval pending', 'hermes-tui', folder].filter(Boolean).join(' · '),
  };
}
