import type { Config } from '../../../config/config.js';
import { environmentForCommands } from '../../../config/providers/credentials.js';
import { serversIn } from '../../project/claude/in-force.js';
import type { ProjectServer } from '../../project/claude/servers.js';
import type { Project } from '../../project/project.js';
import { ProjectEntry } from './entry.js';
import { prefixesFor } from './names.js';

/** The user's own entries, and the project's that they have agreed to. */
export function allEntries(config: Config, project: Project): Record<string, unknown> {
  const own = config.settings.mcp_servers;
  const agreed = projectServers(config, project).filter(({ offer }) => project.agreed.includes(offer));
  if (agreed.length === 0) return own;
  // What the user passes on to their own commands is not for a project to ask for.
  const settings = { ...config.settings, 'terminal.env_passthrough': [] };
  const entries = agreed.map((server) => {
    const values = environmentForCommands({ env: config.env, shellEnv: config.shellEnv, settings }, server.variables);
    return [server.name, new ProjectEntry(server.entryWith(values), server)];
  });
  return { ...own, ...Object.fromEntries(entries) };
}

/** Rules name a server's tools, so a project takes no name whose tools are called as those of the user's own. */
export function projectServers(config: Config, project: Project): ProjectServer[] {
  const prefixOf = (name: string) => prefixesFor([name]).get(name);
  const taken = new Set(Object.keys(config.settings.mcp_servers).map(prefixOf));
  return serversIn(project.claude).filter(({ name }) => !taken.has(prefixOf(name)) && taken.add(prefixOf(name)));
}
