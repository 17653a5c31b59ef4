import { dirname } from 'node:path';
import { abortable } from '../../../base/waiting.js';
import type { Launch } from '../../process/launch.js';
import { inBubblewrap } from './bubblewrap.js';
import { prepareCaches } from './caches.js';
import { guardCleanInstall, modulesAtRisk } from './clean-install.js';
import type { Confinement, SandboxRequest } from './confinement.js';
import { environmentInside } from './environment.js';
import { readPackageSettings } from './package-settings.js';
import { inSeatbelt } from './seatbelt.js';
import { keepSpares } from './spare-modules.js';

export async function confine(launch: Launch, request: SandboxRequest, signal: AbortSignal): Promise<Confinement> {
  const settings = readPackageSettings(launch.env, request, request.sessionFolder);
  const admitting = request.network.admit(request.caller, settings);
  const dismiss = () => admitting.then(({ pass }) => pass.close()).catch(() => {});
  try {
    const { pass, ...network } = await abortable(admitting, signal);
    const spared = await guardCleanInstall({ ...request, cwd: launch.cwd }, pass, signal);
    const caches = prepareCaches(request, settings, launch.env);
    const confinement = await (process.platform === 'darwin' ? inSeatbelt : inBubblewrap)(
      { ...launch, env: environmentInside(launch.env, request, network.proxy) },
      { ...request, readOnlyPaths: [...(request.readOnlyPaths ?? []), ...spared] },
      { ...network, files: settings.files, caches },
      signal,
    );
    // Not sooner, or the spare's links would pass for a package store's.
    const atRisk = modulesAtRisk(request.command, launch.cwd);
    const putBack = await keepSpares(atRisk, request, dirname(caches.folder), signal).catch(async (error: unknown) => {
      await confinement.release();
      throw error;
    });
    const release = async () => {
      await dismiss();
      return [...(await putBack()), ...(await confinement.release())];
    };
    return { ...confinement, release };
  } catch (error) {
    void dismiss();
    throw error;
  }
}
