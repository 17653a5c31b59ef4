import { choice, many, optional, phrase, word } from '../../base/grammar/parameters.js';
import { type Family, yes } from './spec.js';

const names = { names: many(word('NAME')) };
const server = { server: phrase('SERVER') };

export const TOOLS = {
  tools: {
    summary: 'Choose what the model can use',
    verbs: {
      list: { summary: 'List the tools, and which are on', aliases: [''], reports: true },
      enable: {
        summary: "Switch on tools, toolsets or an MCP server's toolset, mcp-SERVER",
        args: names,
        example: 'web',
      },
      disable: { summary: 'Switch them off, for good', args: names, example: 'web' },
    },
  },
  plugins: {
    summary: 'List plugins and shell hooks, or load the plugins afresh',
    verbs: {
      list: { summary: 'List plugins and shell hooks', aliases: [''], reports: true },
      reload: { summary: 'Load the plugins afresh' },
    },
  },
  toolsets: { summary: 'List toolsets, and which are on', reports: true },
  mcp: {
    summary: "Show the MCP servers, or one's tools or log, or restart one",
    verbs: {
      list: { summary: 'Show the servers and their states', aliases: [''], reports: true },
      tools: { summary: 'List its tools', args: server, reports: true },
      log: { summary: 'Show the end of its log', args: server, reports: true },
      reconnect: { summary: 'Restart it', args: server },
    },
  },
  'reload-mcp': {
    summary: 'Restart all MCP servers; now skips the question',
    aliases: ['reload_mcp'],
    args: { now: optional(choice(['now'])) },
    flags: { yes },
  },
} satisfies Family;
