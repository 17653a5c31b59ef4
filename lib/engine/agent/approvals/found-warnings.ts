// What a session says at its start of files that do not hold as they were written.
import { reveal } from '../../../base/sanitize.js';
import type { Found } from '../../project/found.js';
import type { Permissions } from './permissions.js';

const MOST_OF_SETTINGS = 30;
const MOST_OF_OTHERS = 5;

export function warningsOfFound({ project, refusedBypass, isSafeMode }: Permissions, isAttended: boolean): string[] {
  const { found } = project;
  const problems = found.filter(({ state, isMinor }) => state === 'not_understood' && !isMinor);
  // No number of broken commands may push a restriction out.
  const named = [
    ...problems.filter(({ kind }) => kind === 'settings').slice(0, MOST_OF_SETTINGS),
    ...problems.filter(({ kind }) => kind !== 'settings').slice(0, MOST_OF_OTHERS),
  ];
  const more = problems.length - named.length;
  // Where somebody is there, the trust question says so.
  const waiting = found.filter(
    ({ state, kind }) => !isAttended && !isSafeMode && state === 'waits' && (kind === 'hooks' || kind === 'servers'),
  );
  return [
    ...(refusedBypass ? [refusedBypass] : []),
    ...named.map(describeProblem),
    ...(more > 0 ? [`${more} more things are not understood; /context lists them.`] : []),
    ...waiting.map(({ path, kind }) =>
      reveal(`${path}: its ${kind} wait for trust, and do not run. "hermes-tui doctor" says how to give it.`),
    ),
  ];
}

export const describeProblem = ({ path, line, reason }: Pick<Found, 'path' | 'line' | 'reason'>) =>
  reveal(`${path}${line ? `, line ${line}` : ''}: ${reason}.`);
