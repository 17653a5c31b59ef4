import { join } from 'node:path';
import { isWithin } from '../../../base/paths.js';
import type { Mount } from './transport.js';

/** Where a far path lies on this machine, if it does. */
export function localPathOf(mounts: readonly Mount[], path: string): string | undefined {
  const [mount] = mounts.filter(({ far }) => isWithin(far, path)).sort((a, b) => b.far.length - a.far.length);
  return mount && join(mount.local, path.slice(mount.far.length));
}

/** Each name that a path of this machine has there. */
export function farPathsOf(mounts: readonly Mount[], path: string): string[] {
  return mounts.flatMap(({ far, local }) => (isWithin(local, path) ? join(far, path.slice(local.length)) : []));
}

/** Whether a far workspace's folder is this folder of this machine. */
export function isMountedFrom({ far, folder }: { far?: { mounts: readonly Mount[] }; folder: string }, local: string) {
  return localPathOf(far?.mounts ?? [], folder) === local;
}
