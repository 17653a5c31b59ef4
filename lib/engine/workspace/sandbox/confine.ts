import { abortable } from '../../../base/waiting.js';
import type { Launch } from '../../process/launch.js';
import { inBubblewrap } from './bubblewrap.js';
import { prepareCaches } from './caches.js';
import { guardCleanInstall } from './clean-install.js';
import type { Confinement, SandboxRequest } from './confinement.js';
import { environmentInside } from './environment.js';
import { readPackageSettings } from './package-settings.js';
import { inSeatbelt } from './seatbelt.js';

export async function confine(launch: Launch, request: SandboxRequest, signal: AbortSignal): Promise<Confinement> {
  const settings = readPackageSettings(launch.env, request, request.sessionFolder);
  const admitting = request.network.admit(request.caller, settings);
  const dismiss = () => admitting.then(({ pass }) => pass.close()).catch(() => {});
  try {
    const { pass, ...network } = await abortable(admitting, signal);
    const spared = await guardCleanInstall({ ...request, cwd: launch.cwd }, pass, signal);
    const confinement = await (process.platform === 'darwin' ? inSeatbelt : inBubblewrap)(
      { ...launch, env: environmentInside(launch.env, request, network.proxy) },
      { ...request, readOnlyPaths: [...(request.readOnlyPaths ?? []), ...spared] },
      { ...network, files: settings.files, caches: prepareCaches(request, settings, launch.env) },
      signal,
    );
    return { ...confinement, release: () => dismiss().then(() => confinement.release()) };
  } catch (error) {
    void dismiss();
    throw error;
  }
}
