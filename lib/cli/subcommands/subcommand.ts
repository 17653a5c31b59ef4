// What the subcommands that work without an engine process have in common.
import { Config } from '../../config/config.js';
import { findHome } from '../../config/home.js';
import { checkRules } from '../../engine/agent/approvals/gather-rules.js';

export async function loadConfig(): Promise<Config> {
  const config = new Config(findHome(), process.env, checkRules);
  await config.refresh();
  return config;
}

export { print, warn } from '../output.js';
