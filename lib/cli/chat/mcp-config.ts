import { join } from 'node:path';
import { UsageError } from '../../base/errors.js';
import { ConfigError } from '../../config/config-error.js';
import { readJsonDocument } from '../../engine/project/claude/json-file.js';
import { readServers } from '../../engine/project/claude/servers.js';
import { launchFolder } from '../options.js';
import { warn } from '../output.js';
import { loadConfig } from '../subcommands/config.js';

/** As entries of `mcp_servers`. Naming a file is trusting it, and wherever it lies its servers start in this folder. */
export async function readMcpConfig(paths: string[]): Promise<Record<string, object>> {
  const { env } = await loadConfig();
  const here = launchFolder();
  const entries = paths.flatMap((path) => {
    const document = readJsonDocument(path);
    if (!document)
      throw new UsageError(
        `--mcp-config needs a file, and ${path.includes('{') ? 'was given JSON' : `there is no ${path}`}.`,
      );
    const { servers, problems } = readServers({ ...document, path: join(here, '.mcp.json') }, [], here);
    const isWhole = servers.length > 0 && servers.length === Object.keys(document.value.mcpServers ?? {}).length;
    for (const { line, reason } of problems) {
      if (!isWhole) throw new ConfigError(path, line, problems.map((each) => each.reason).join('; '));
      warn(`${path}, line ${line}: ${reason}`);
    }
    return servers.map(({ name, entryWith }) => [name, entryWith(env)] as const);
  });
  return Object.fromEntries(entries);
}
