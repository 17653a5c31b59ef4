// Checks what a sandboxed command has left in the workspace: when it ends, or after its engine was killed.
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { messageOf } from '../../../base/errors.js';
import { withLock } from '../../../base/lock.js';
import { announceSelf } from '../../../base/presence.js';
import { reaperIdentity, runAtExitIfLeft } from '../../process/children.js';
import type { Arrivals } from '../../store/arrivals.js';
import { type Baseline, baselineFile, readBaseline, writeBaseline } from '../../store/baselines.js';
import type { Confinement, SandboxRequest } from './confinement.js';
import { checkCode, codeBefore, holdBack } from './disarm.js';
import { changedSinceGit } from './git/replaced.js';
import type { Guarded } from './guarded.js';
import { checkNewEntries } from './new-entries.js';
import type { Places } from './places.js';
import { NO_RULES, type Survey, Surveyor } from './survey.js';

const AFTER_KILL = fileURLToPath(new URL('after-kill.js', import.meta.url));

let commands = 0;

/** Call as a command starts. Throws if that cannot be put on record. */
export function watchWorkspace(
  request: Places & Pick<SandboxRequest, 'sessionFolder' | 'arrivals' | 'leftByGit'>,
  guarded: Pick<Guarded, 'entries' | 'gitCode' | 'bareRepositories' | 'surveyAgain'>,
  names?: Baseline['names'],
): Pick<Confinement, 'release' | 'noteLeftByGit'> {
  const { workspace, userHome, hermesHome, sessionFolder, arrivals } = request;
  const { home } = arrivals;
  const baseline: Baseline = {
    version: 1,
    reaper: reaperIdentity(),
    workspace,
    userHome,
    hermesHome,
    sessionFolder,
    names,
    entries: guarded.entries,
    ...codeBefore(request, guarded),
    leftByGit: {},
  };
  const owner = announceSelf();
  const file = baselineFile(home, owner, commands++);
  const noteLeftByGit = () => (baseline.leftByGit = Object.fromEntries(request.leftByGit ?? []));
  runAtExitIfLeft(`${home.baselines}/${owner}.`, [process.execPath, AFTER_KILL, home.root, owner]);
  writeBaseline(home, file, baseline);
  return {
    noteLeftByGit() {
      if (Object.keys(noteLeftByGit()).length > 0) writeBaseline(home, file, baseline);
    },
    async release() {
      noteLeftByGit();
      const notices = await check(baseline, guarded.surveyAgain, arrivals);
      try {
        rmSync(file, { force: true });
      } catch {
        // It is checked once more at exit.
      }
      return notices;
    },
  };
}

/** For a command whose engine has gone. What there is to tell stays in the file. */
export async function checkAbandoned(file: string, arrivals: Arrivals): Promise<void> {
  await withLock(`${file}.lock`, async () => {
    const baseline = readBaseline(file);
    if (!baseline || baseline.notices) return;
    const survey = () => new Surveyor(baseline, NO_RULES).survey();
    const notices = [
      ...(await holdBack(changedSinceGit(baseline.leftByGit), { ...baseline, arrivals })),
      ...(await check(baseline, survey, arrivals)),
    ];
    if (notices.length > 0) writeBaseline(arrivals.home, file, { ...baseline, notices });
    else rmSync(file);
  });
}

async function check(baseline: Baseline, surveyAgain: () => Promise<Survey>, arrivals: Arrivals): Promise<string[]> {
  const notices: string[] = [];
  try {
    const survey = await surveyAgain();
    notices.push(...(await checkCode(baseline, survey, arrivals)));
    notices.push(...(await checkNewEntries(baseline, survey, arrivals)));
  } catch (error) {
    notices.push(`What a sandboxed command left in the workspace could not be checked. ${messageOf(error)}`);
  }
  return notices;
}
