// What one command may not read, and what it may not change. Both kinds of sandbox enforce the same answer.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isFolder } from '../../../base/folders.js';
import { isWithin } from '../../../base/paths.js';
import { isCredentialName } from '../../../base/secrets/files.js';
import { usersCaches } from './caches.js';
import type { SandboxRequest } from './confinement.js';
import { findGitCode, topsAround } from './git/code.js';
import type { SettingsFile } from './package-settings.js';
import { credentialPaths, outermost, realPaths, sealedPaths } from './places.js';
import { Surroundings } from './surroundings.js';
import { type ProtectedEntry, type Survey, Surveyor } from './survey.js';

const MOST_REMEMBERED = 4;
/** Each takes a mount. Beyond these, their folders are kept whole. */
const MOST_KEPT = 200;

export interface Guarded {
  /** They exist, and their links are resolved. Nearest first. */
  hidden: string[];
  /** Those of them that would not be found again if their folder were renamed. */
  anchored: string[];
  /** In the workspace or not. */
  readOnly: string[];
  /** Also read-only, by a rule, but ordinary files of the project's. */
  kept: string[];
  entries: ProtectedEntry[];
  listings: Survey['listings'];
  /** The workspace's. */
  sockets: string[];
  bareRepositories: string[];
  /** Hooks, and settings of git's, among the project's files, whether or not they exist. */
  gitCode: string[];
  surveyAgain: () => Promise<Survey>;
}

/** The sessions of a project share what was found, until their rules differ. */
const searchers = new Map<string, { surveyor: Surveyor; surroundings: Surroundings }>();

function searchersFor({ workspace, userHome, hermesHome, rules }: SandboxRequest) {
  const places = { workspace, userHome, hermesHome };
  const key = JSON.stringify([places, rules.key]);
  const found = searchers.get(key) ?? {
    surveyor: new Surveyor(places, rules),
    surroundings: new Surroundings(places, rules),
  };
  searchers.delete(key);
  searchers.set(key, found);
  for (const oldest of searchers.keys()) if (searchers.size > MOST_REMEMBERED) searchers.delete(oldest);
  return found;
}

export async function findGuarded(
  request: SandboxRequest,
  files: SettingsFile[],
  signal: AbortSignal,
): Promise<Guarded> {
  const { rules, git, workspace } = request;
  const { surveyor, surroundings } = searchersFor(request);
  const around = await surroundings.find(signal);
  const { listings, entries, secrets, kept: ruled, sockets, bareRepositories } = await surveyor.survey(signal);
  const tops = entries.flatMap(({ path }) => (basename(path) === '.git' ? dirname(path) : []));
  const allGitCode = await findGitCode([...tops, ...topsAround(workspace)], request.userHome, signal);
  const gitCode = [...allGitCode, ...(request.hookScripts ?? [])].filter(
    (path) => isWithin(workspace, path) && path !== workspace,
  );
  // A link called .env may lead to a Python environment, which holds no secrets.
  const isLinkToFolder = (path: string) => isFolder(path) && realPaths([path])[0] !== path;
  const byName = [...new Set([...secrets, ...around])].filter((path) => rules.guard(path) || !isLinkToFolder(path));
  const withLogins = files.flatMap(({ path, standIn }) => (standIn ? path : []));
  const caches = usersCaches(request).filter((path) => !isWithin(path, request.workspace));
  const candidates = [...credentialPaths(request), ...withLogins, ...rules.paths, ...byName];
  const unshown = realPaths(candidates.filter((path) => !rules.shows(path) && !git?.mayRead(path)));
  const hidden = realPaths([
    ...sealedPaths(request),
    ...unshown.flatMap((path) => allBut(isWithin(path, request.workspace) ? [] : rules.shown, path)),
  ]);
  const wanted = ruled.map((path, index) => (index < MOST_KEPT || dirname(path) === workspace ? path : dirname(path)));
  const kept = outermost(realPaths(wanted)).filter((path) => isWithin(workspace, path) && !git?.mayWrite(path));
  const isKnownByName = (path: string) =>
    rules.guard(path) ? rules.guard(join(request.workspace, '*', basename(path))) : isCredentialName(basename(path));
  return {
    hidden,
    anchored: [
      ...hidden.filter((path) => isWithin(workspace, path) && !isKnownByName(path)),
      ...realPaths(gitCode),
      ...kept,
      // On a mount of its own, nothing can be moved into it.
      ...(git?.folders ?? []).map((folder) => join(folder, 'HEAD')),
    ],
    // To be shown a credential is not to be allowed to change it.
    readOnly: realPaths([...entries.map(({ path }) => path), ...secrets.filter(rules.shows), ...gitCode])
      .filter((path) => !git?.mayWrite(path))
      .concat(realPaths(caches)),
    kept,
    entries,
    listings,
    sockets,
    bareRepositories,
    gitCode,
    surveyAgain: () => surveyor.survey(),
  };
}

/** What to hide so that only `shown` is left of a folder, as when the user has shown `~/.aws/config`. */
function allBut(shown: string[], path: string): string[] {
  if (shown.includes(path)) return [];
  if (!shown.some((each) => isWithin(path, each) && existsSync(each))) return [path];
  return readdirSync(path).flatMap((name) => allBut(shown, join(path, name)));
}
