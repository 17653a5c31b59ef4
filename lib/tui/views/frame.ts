import { basename } from 'node:path';
import { oneLine } from '../../text/sanitize.js';
import { isApprovalPending, type State } from '../state/state.js';
import { chatPane } from './chat.js';
import { composerPane } from './composer.js';
import { layOut } from './layout.js';
import type { Pane } from './pane.js';
import { popupPane } from './popup.js';
import { statusPane } from './status.js';
import type { Clock } from './time.js';
import { toolLogPane } from './tool-log.js';

/** From the back to the front. */
export const PANE_NAMES = ['chat', 'tools', 'popup', 'composer', 'status'] as const;

export interface Frame {
  panes: Record<(typeof PANE_NAMES)[number], Pane | undefined>;
  /** Of the terminal's window. */
  title: string;
}

export function frameOf(state: State, clock: Clock): Frame {
  const { chat, tools, popup, composer, status } = layOut(state);
  const folder = oneLine(basename(state.session?.info.cwd ?? ''));
  return {
    panes: {
      chat: chatPane(state, chat),
      tools: tools && toolLogPane(state, tools, clock),
      popup: popup && popupPane(popup, clock),
      composer: composerPane(state, composer),
      status: statusPane(state, status, clock),
    },
    title: [isApprovalPending(state) && 'approval pending', 'hermes-tui', folder].filter(Boolean).join(' · '),
  };
}
