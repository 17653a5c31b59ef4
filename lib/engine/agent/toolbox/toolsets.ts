import type { Settings } from '../../../config/settings.js';
import { declaredServerNames } from '../../project/claude/server-names.js';
import type { OfferedTool } from './tool.js';

const EVERYTHING = ['hermes-cli', 'all', '*'];
const COMPOSITES: Record<string, string[]> = {
  coding: ['terminal', 'file', 'web', 'todo', 'memory', 'clarify', 'delegation', 'session_search', 'skills'],
  debugging: ['file', 'terminal', 'web'],
  safe: ['web'],
};

/** A name is a tool's, a toolset's, a composite's, or that of the MCP server behind a toolset. */
export function namesTool(name: string, tool: OfferedTool): boolean {
  if (EVERYTHING.includes(name) || name === tool.name || `mcp-${name}` === tool.toolset) return true;
  return (
    name === tool.toolset || (Object.hasOwn(COMPOSITES, name) && COMPOSITES[name]?.includes(tool.toolset)) === true
  );
}

/** Whether a name may stand for tools of these MCP servers, which need not have connected yet. */
export function reachesServer(name: string, servers: string[]): boolean {
  const isToolName = servers.length > 0 && name.startsWith('mcp__');
  return EVERYTHING.includes(name) || isToolName || servers.some((server) => [server, `mcp-${server}`].includes(name));
}

/** Says what is wrong with a list from `-t`, if anything. */
export function faultInToolsets(
  names: string[],
  tools: OfferedTool[],
  settings: Settings,
  workspace: string,
): string | undefined {
  const servers = [...Object.keys(settings.mcp_servers), ...declaredServerNames(workspace)];
  const known = new Set([...tools.map(({ toolset }) => toolset), ...Object.keys(COMPOSITES), ...servers, 'all']);
  const isKnown = (name: string) =>
    known.has(name) || name === 'no_mcp' || reachesServer(name, servers) || tools.some((tool) => tool.name === name);
  const unknown = names.find((name) => !isKnown(name));
  return unknown && `There is no toolset, tool or MCP server "${unknown}". Choose from: ${[...known].join(', ')}.`;
}

/** `chosen` is the session's own list, from `-t`, and leaves out all that it does not name. */
export function enabledTools(
  tools: OfferedTool[],
  settings: Settings,
  chosen: string[] | undefined,
  source?: string,
): OfferedTool[] {
  const isIn = (names: string[], tool: OfferedTool) => names.some((name) => namesTool(name, tool));
  const wanted =
    chosen ?? (source === 'cron' ? settings['platform_toolsets.cron'] : undefined) ?? settings['platform_toolsets.cli'];
  // Hermes saves lists of its built-in toolsets, which were never meant to switch servers and plugins off.
  const takesAllExternal =
    !chosen && !wanted.includes('no_mcp') && !tools.some((tool) => tool.isExternal && isIn(wanted, tool));
  return tools.filter(
    (tool) =>
      ((tool.isExternal && takesAllExternal) || isIn(wanted, tool)) && !isIn(settings['agent.disabled_toolsets'], tool),
  );
}
