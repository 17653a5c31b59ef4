import { sanitize } from '../text/sanitize.js';
import { hasOwnDraft, resumeCommand } from './state/session.js';
import type { State } from './state/state.js';

/** What stays on the main screen: any words that would otherwise be lost, and the way back. */
export function farewell(state: State, isNormalQuit: boolean): string {
  const unsent = [
    ...state.outbox.filter(({ acknowledged }) => !acknowledged).map(({ text }) => text),
    ...(hasOwnDraft(state) ? [state.draft.text] : []),
  ];
  const resume = isNormalQuit && resumeCommand(state);
  return [...unsent.map((text) => `Not sent:\n${sanitize(text)}\n`), resume ? `To resume: ${resume}\n` : ''].join('');
}
