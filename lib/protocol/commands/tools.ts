import { inEngine, REPORT, reportsOn } from './row.js';

export const TOOL_COMMANDS = [
  inEngine(
    'tools',
    '[list | enable|disable name...]',
    'List tools, or switch tools and toolsets for good',
    reportsOn('', 'list'),
  ),
  inEngine('plugins', '[reload]', 'List plugins and shell hooks, or load the plugins afresh', reportsOn('', 'list')),
  inEngine('toolsets', '', 'List toolsets, and which are on', REPORT),
  inEngine(
    'mcp',
    '[tools|log|reconnect server]',
    "Show the MCP servers, or one's tools or log, or restart one",
    reportsOn('', 'list', 'tools', 'log'),
  ),
  inEngine('reload-mcp', '[now]', 'Restart all MCP servers; now skips the question', { aliases: ['reload_mcp'] }),
];
