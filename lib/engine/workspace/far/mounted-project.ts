// A command in a container writes to this machine through the project's mount, so what it leaves is checked as after a
// sandboxed one.
import { homedir } from 'node:os';
import { basename } from 'node:path';
import { isFolder } from '../../../base/folders.js';
import type { Arrivals } from '../../store/arrivals.js';
import { watchWorkspace } from '../sandbox/aftermath.js';
import { findGitCode, topsAround } from '../sandbox/git/code.js';
import type { Places } from '../sandbox/places.js';
import { NO_RULES, Surveyor } from '../sandbox/survey.js';
import type { Mount } from './transport.js';

export class MountedProject {
  private readonly places: Places;
  private readonly surveyor: Surveyor;

  constructor(
    workspace: string,
    private readonly arrivals: Arrivals,
  ) {
    this.places = { workspace, userHome: homedir(), hermesHome: arrivals.home.root };
    this.surveyor = new Surveyor(this.places, NO_RULES);
  }

  /** Call as a command starts, and the result once it has ended. That resolves with what to tell. */
  async watch(mounts: readonly Mount[], signal: AbortSignal): Promise<() => Promise<string[]>> {
    const { places, arrivals, surveyor } = this;
    // A repository with a mount of its own is read-only, or writable by the user's word. Any other may be changed.
    const isOpen = (path: string) =>
      basename(path) === '.git' && isFolder(path) && !mounts.some(({ local }) => local === path);
    const before = await surveyor.survey(signal);
    const open = before.entries.map(({ path }) => path).filter(isOpen);
    const surveyAgain = async () => {
      const after = await surveyor.survey();
      return { ...after, bareRepositories: [...after.bareRepositories, ...open.filter(isFolder)] };
    };
    const gitCode = await findGitCode(topsAround(places.workspace), places.userHome, signal);
    const guarded = { ...before, bareRepositories: [...before.bareRepositories, ...open], gitCode, surveyAgain };
    return watchWorkspace({ ...places, sessionFolder: places.hermesHome, arrivals }, guarded, { reserved: [] }).release;
  }
}
