import type { Session } from '../agent/session/session.js';
import type { Config } from '../../config/config.js';
import { saveSetting } from '../../config/settings/save.js';
import { badArguments } from '../../protocol/errors.js';
import type { Args } from '../../protocol/commands.js';
import { clipEnd } from '../../base/clip.js';
import { columns } from '../../base/columns.js';
import { oneLine } from '../../base/sanitize.js';
import type { OfferedTool } from '../agent/toolbox/tool.js';
import { enabledTools, namesTool } from '../agent/toolbox/toolsets.js';
import type { CommandHandler } from './command.js';

const onOrOff = (isOn: boolean) => (isOn ? 'on' : 'off');

export const tools: CommandHandler<'tools'> = ({ session, args }) => runTools(session, args);

/** For /tools and `hermes-tui tools` alike. */
export async function runTools(session: Session, args: Args<'tools'>): Promise<string> {
  if (args.verb === 'list') return listTools(session.tools.all(), session.tools.enabled);
  const names = args.names.flatMap((name) => name.split(',').filter(Boolean));
  return switchTools(session.services.config, session.tools.all(), args.verb, names);
}

export const toolsets: CommandHandler<'toolsets'> = ({ session }) => {
  const all = session.tools.all();
  const { enabled } = session.tools;
  const rows = [...new Set(all.map(({ toolset }) => toolset))].sort().map((toolset) => {
    const members = all.filter((tool) => tool.toolset === toolset);
    const names = clipEnd(members.map(({ name }) => name).join(', '), 80);
    return [onOrOff(members.some((tool) => enabled.includes(tool))), toolset, String(members.length), names];
  });
  return columns(rows);
};

export function listTools(all: OfferedTool[], enabled: OfferedTool[]): string {
  const firstSentence = (text: string) => clipEnd(oneLine(text).replace(/(?<=\.) .*/, ''), 70);
  return columns(
    all.map((tool) => [onOrOff(enabled.includes(tool)), tool.toolset, tool.name, firstSentence(tool.description)]),
  );
}

async function switchTools(
  config: Config,
  all: OfferedTool[],
  verb: 'enable' | 'disable',
  names: string[],
): Promise<string> {
  const disabled = config.saved.settings['agent.disabled_toolsets'];
  const toolsOf = (name: string) => all.filter((tool) => namesTool(name, tool));
  // A server that is not connected has no tools to match.
  const unknown = names.find(
    (name) => toolsOf(name).length === 0 && !/^mcp[-_]/.test(name) && !disabled.includes(name),
  );
  if (unknown) throw badArguments(`There is no tool or toolset "${unknown}". Name one from the list, or mcp-SERVER.`);

  if (verb === 'disable') {
    await saveSetting(config, 'agent.disabled_toolsets', [...new Set([...disabled, ...names])]);
    return `Switched off: ${names.join(', ')}`;
  }
  // Enabling one tool of a disabled toolset leaves the others of that set off.
  const wanted = names.flatMap(toolsOf);
  const stillDisabled = disabled.flatMap((name) => {
    if (names.includes(name)) return [];
    const others = toolsOf(name).filter((tool) => !wanted.includes(tool));
    return others.length === toolsOf(name).length ? [name] : others.map((tool) => tool.name);
  });
  if (String(stillDisabled) !== String(disabled)) await saveSetting(config, 'agent.disabled_toolsets', stillDisabled);
  const enabled = enabledTools(all, config.saved.settings, undefined);
  const missing = names.filter((name) => toolsOf(name).some((tool) => !enabled.includes(tool)));
  if (missing.length > 0)
    await saveSetting(config, 'platform_toolsets.cli', [...config.saved.settings['platform_toolsets.cli'], ...missing]);
  return `Switched on: ${names.join(', ')}`;
}
