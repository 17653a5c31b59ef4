// Which risks the sandbox takes care of, so that they need no question.
import { basename } from 'node:path';
import { isWithin } from '../../base/paths.js';
import { mayHoldSecrets } from '../../base/secrets/files.js';
import { callOf } from './local-git.js';
import type { Verdict } from './situation.js';
import type { Risk, Survey } from './survey.js';

export const CONTAINED_BY_SANDBOX = new Set<Risk['kind']>(['program', 'write', 'unresolved']);

/** The sandbox has its own, or none, so a command would get another answer than the one that it is after. */
const DIFFERS_INSIDE = /^\/(proc|sys|dev|run|(private\/)?tmp)(\/|$)/;
const tempEntryOf = (path = '') => /^(\/private)?\/tmp\/[^/]+/.exec(path)?.[0];

export const isLocalGit = ({ kind, command }: Risk) => kind === 'repository' && command?.git !== undefined;

export function gitCallsOf({ commands }: Survey): Verdict['git'] {
  const own = commands.filter(({ git }) => git !== undefined);
  if (own.every(({ git }) => git === 'compares')) return undefined;
  return { calls: own.map(({ args }) => callOf(args)), maySign: own.some(({ git }) => git === 'commits') };
}

export function isContained({ kind, path }: Risk, { places, situation }: Survey): boolean {
  // No checkpoint holds an added folder, so the sandbox keeps it read-only.
  if (kind === 'write') return path === undefined || places.inWorkspace(path) || places.inTempFolder(path);
  if (kind !== 'outside-read' && kind !== 'outside-write') return CONTAINED_BY_SANDBOX.has(kind);
  // What the host's temp folder does not have can only be meant for the sandbox's own.
  const entry = tempEntryOf(path);
  if (entry === undefined || !places.kind(entry)) return entry !== undefined;
  // Where both have the name, it is the sandbox's that earlier commands and the file tools have used.
  const { tempFolder, shownInTmp } = situation;
  return (
    tempFolder !== undefined &&
    !shownInTmp?.has(entry) &&
    places.kind(tempFolder + entry.slice('/tmp'.length)) !== undefined
  );
}

/** A read outside the workspace of something that the sandbox shows to every script anyway. */
export function isInSight({ kind, path }: Risk, { places }: Survey): boolean {
  if (kind !== 'outside-read' || path === undefined) return false;
  if (mayHoldSecrets(basename(path)) || places.isShellStartup(path)) return false;
  const entry = tempEntryOf(path);
  return entry ? [places.workspace, places.userHome].some((own) => isWithin(entry, own)) : !DIFFERS_INSIDE.test(path);
}
