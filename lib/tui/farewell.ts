import { oneLine, sanitize } from '../base/sanitize.js';
import { describeKept } from '../protocol/kept.js';
import { hasOwnDraft, resumeCommand } from './state/session.js';
import type { State } from './state/state.js';

/** What stays on the main screen: any words that would otherwise be lost, and the way back. */
export function farewell(state: State, isNormalQuit: boolean): string {
  const unsent = [
    ...state.outbox.filter(({ acknowledged }) => !acknowledged).map(({ text }) => text),
    ...(hasOwnDraft(state) ? [state.draft.text] : []),
  ];
  const left = (state.session?.info.processes ?? []).map(({ command, kept }) =>
    kept ? `${describeKept(command, kept)}\n` : '',
  );
  return [...unsent.map((text) => `Not sent:\n${sanitize(text)}\n`), ...left, isNormalQuit ? wayBack(state) : ''].join(
    '',
  );
}

function wayBack(state: State): string {
  const { session, remoteHost, running, isDetached } = state;
  const resume = resumeCommand(state);
  if (!session || !resume) return '';
  const attach = `hermes-tui attach ${remoteHost ? `--ssh ${remoteHost} ` : ''}${oneLine(session.id)}`;
  if (running && (isDetached || session.info.kept)) return `Still running. To return: ${attach}\n`;
  return isDetached || remoteHost ? `To return: ${attach}\n` : `To resume: ${resume}\n`;
}
