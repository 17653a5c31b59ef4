// Which workspace `terminal.backend` gives a session. What a host or a container needs loads only once one is named.
import type { Config } from '../../config/config.js';
import type { Transport } from './far/transport.js';
import { localWorkspace } from './local/workspace.js';
import type { Workspace, WorkspaceParts } from './workspace.js';

export type Backend = (parts: WorkspaceParts) => Workspace;

export async function loadBackend(config: Config): Promise<Backend> {
  const wayIn = await loadWayIn(config);
  if (!wayIn) return ({ launchFolder, warn }) => localWorkspace(launchFolder, config, warn);
  const { FarWorkspace } = await import('./far/workspace.js');
  return (parts) => new FarWorkspace(wayIn(parts), config, parts);
}

async function loadWayIn(config: Config): Promise<((parts: WorkspaceParts) => Transport) | undefined> {
  switch (config.settings['terminal.backend']) {
    case 'local':
      return undefined;
    case 'ssh': {
      const { SshTransport } = await import('./far/ssh.js');
      return () => new SshTransport(config);
    }
    case 'docker': {
      const { ContainerTransport } = await import('./far/container/transport.js');
      return (parts) => new ContainerTransport(config, parts);
    }
  }
}
