import { enabledTools } from '../engine/agent/toolsets.js';
import { listTools, switchTools } from '../engine/commands/tools.js';
import { BUILT_IN_TOOLS } from '../engine/tools/index.js';
import { loadConfig, print } from './subcommand.js';

export async function list(): Promise<void> {
  print(listTools(BUILT_IN_TOOLS, enabledTools(BUILT_IN_TOOLS, (await loadConfig()).settings, undefined)));
}

export async function change(verb: 'enable' | 'disable', names: string[]): Promise<void> {
  print(await switchTools(await loadConfig(), BUILT_IN_TOOLS, verb, names));
}
