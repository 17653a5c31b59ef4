import { countOf } from '../base/amounts.js';
import { oneLine, sanitize } from '../base/sanitize.js';
import type { Left } from '../client/session-link.js';
import { describeKept } from '../protocol/kept.js';
import { unsentElsewhere } from './state/parking.js';
import { hasOwnDraft, resumeCommand } from './state/session.js';
import type { State } from './state/state.js';
import { needYou } from './views/work.js';

/** What stays on the main screen: any words that would otherwise be lost. */
export function farewell(state: State): string {
  const unsent = [
    ...state.outbox.filter(({ acknowledged }) => !acknowledged).map(({ text }) => text),
    ...(hasOwnDraft(state) ? [state.draft.text] : []),
    ...unsentElsewhere(state),
  ];
  const left = (state.session?.info.processes ?? []).map(({ command, kept }) =>
    kept ? `${describeKept(command, kept)}\n` : '',
  );
  return [...unsent.map((text) => `Not sent:\n${sanitize(text)}\n`), ...left].join('');
}

/** After a quit, once the engine has said what goes on in the session that was left. */
export function whatGoesOn(state: State, left: Left | undefined): string {
  return state.session?.info.demo ? '' : wayBack(state, left) + others(state);
}

function others({ agents: { rows = [] }, session }: State): string {
  const going = rows.filter((row) => row.id === row.session_id && row.id !== session?.id && row.state !== 'done');
  const counts = [
    ['needs_you', needYou],
    ['working', (count: number) => `${count} working`],
    ['to_review', (count: number) => `${count} to review`],
  ] as const;
  const parts = counts.flatMap(([name, words]) => {
    const { length } = going.filter((row) => row.state === name);
    return length > 0 ? words(length) : [];
  });
  return going.length > 0
    ? `${countOf(going.length, 'other session')}: ${parts.join(', ')}. To see them: hermes-tui agents\n`
    : '';
}

function wayBack(state: State, left: Left | undefined): string {
  const { session, remoteHost, isDetached } = state;
  const resume = resumeCommand(state);
  if (!session || (!resume && !left)) return '';
  const attach = `hermes-tui attach ${remoteHost ? `--ssh ${remoteHost} ` : ''}${oneLine(session.id)}`;
  const beside = left?.goes_on
    .filter(({ kind }) => kind !== 'turn')
    .map(({ kind, title }) => `  ${oneLine(`${kind}: ${title}`)}\n`);
  if (beside)
    return `Still running. To return: ${attach}\n${beside.join('')}To stop it: hermes-tui agents stop ${oneLine(session.id)}\n`;
  if (state.running && (isDetached || session.info.kept)) return `Still running. To return: ${attach}\n`;
  return isDetached || remoteHost ? `To return: ${attach}\n` : `To resume: ${resume}\n`;
}
