// Every kind of workspace, for the tests that hold in all of them.
import { join } from 'node:path';
import { NEEDS_PODMAN, startPodman } from './container.js';
import { addHost, NEEDS_BARE_HOST } from './host.js';
import { onLinux } from './sandbox.js';
import { writeFiles } from './scratch.js';

/**
 * `setUp` points a world at the place, before its engine starts. It resolves with `folder`, where the workspace's files
 * lie on this machine. `yaml` goes in the settings, and `params` let every call run.
 */
export const PLACES = {
  'this machine': { params: { yolo: true }, setUp: (_, world) => ({ folder: world.project }) },
  'the sandbox': {
    options: onLinux,
    yaml: 'approvals:\n  mode: smart\n  timeout: 5\n',
    isSandbox: true,
    setUp: (_, world) => ({ folder: world.project }),
  },
  'a host with only busybox and bash': {
    options: NEEDS_BARE_HOST,
    params: { yolo: true },
    setUp: async (t, world) => ({ folder: (await addHost(t, world, { isBare: true })).project }),
  },
  'a container with only busybox and bash': {
    options: NEEDS_PODMAN,
    params: { yolo: true },
    setUp(t, world) {
      Object.assign(world.env, startPodman(t).env);
      return { folder: join(world.hermesHome, 'tui/containers/workspace') };
    },
  },
};

export async function enter(t, world, place, files) {
  if (place.yaml) writeFiles(world.hermesHome, { 'config.yaml': place.yaml });
  const { folder } = await place.setUp(t, world);
  writeFiles(folder, files);
  return folder;
}
