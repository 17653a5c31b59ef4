import { badArguments } from '../../../protocol/errors.js';
import { countOf } from '../../../base/amounts.js';
import { columns } from '../../../base/columns.js';
import type { SessionServers } from './session-servers.js';
import type { Report } from './pool.js';
import { projectServers } from './project-servers.js';
import { type CommandCall, type CommandHandler, confirm } from '../../commands/command.js';

const LOG_LINES = 100;

export const NO_SERVERS = 'No MCP server is configured. Add one with: hermes-tui mcp add NAME -- COMMAND';

export const mcp: CommandHandler<'mcp', SessionServers> = async (call, servers) => {
  const { session, args } = call;
  await servers.sync();
  if (args.verb === 'list') return overview(call, servers);

  const { verb, server: name } = args;
  const report = servers.reports.find((each) => each.name === name);
  if (!report) throw badArguments(`No enabled MCP server is called "${name}"; /mcp lists them.`);
  if (verb === 'reconnect') return restart(call, servers, (each) => each === name);
  if (verb === 'log') return report.log?.text.trimEnd().split('\n').slice(-LOG_LINES).join('\n') || 'Its log is empty.';
  const { listTools } = await import('../../commands/tools.js');
  const own = servers.tools().filter(({ toolset }) => toolset === `mcp-${name}`);
  return listTools(own, session.tools.enabled) || `${name} offers no tools now.`;
};

const reloadMcp: CommandHandler<'reload-mcp', SessionServers> = async (call, servers) => {
  const { now, yes } = call.args;
  const isAnyRunning = servers.reports.some(({ state }) => state === 'connected');
  const question = {
    title: 'Restart the MCP servers?',
    question: 'They lose what they hold in memory, also for other sessions in this folder.',
  };
  if (isAnyRunning && !yes && !now && !(await confirm(call, question))) return 'Nothing was restarted.';
  return restart(call, servers, () => true);
};
export { reloadMcp as 'reload-mcp' };

async function restart(
  call: CommandCall,
  servers: SessionServers,
  chooses: (name: string) => boolean,
): Promise<string> {
  await servers.sync(chooses);
  await servers.ready(call.signal);
  return overview(call, servers);
}

function overview({ session }: CommandCall, { reports }: SessionServers): string {
  const { config } = session.services;
  const brought = projectServers(config, session.permissions.project).map(({ name }) => name);
  const rows = [...Object.keys(config.settings.mcp_servers), ...brought].map((name) => {
    const report = reports.find((each) => each.name === name);
    return report ? describeServer(report) : [name, brought.includes(name) ? 'not trusted' : 'off'];
  });
  return columns(rows) || NO_SERVERS;
}

export function describeServer({ name, state, tools, problem }: Report): string[] {
  const count = state === 'connecting' && tools === 0 ? '' : countOf(tools, 'tool');
  return [name, state.replace('_', ' '), problem ?? count];
}
