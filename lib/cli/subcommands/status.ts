import { countOf } from '../../base/amounts.js';
import { columns } from '../../base/columns.js';
import { redact } from '../../base/secrets/redact.js';
import type { Config } from '../../config/config.js';
import { findApiKey } from '../../config/providers/credentials.js';
import { resolveRoute, type Route } from '../../config/providers/resolve-route.js';
import type { ModelSpec } from '../../config/settings/model-kinds.js';
import { listSessions } from '../../engine/store/sessions/archive.js';
import { liveEngines } from '../engines/live.js';
import { print } from '../output.js';
import { loadConfig } from './config.js';

export async function showStatus({ model, provider }: ModelSpec): Promise<void> {
  const [config, engines] = await Promise.all([loadConfig(), liveEngines()]);
  const { home, settings } = config;
  const route = resolveRoute(config, { model, provider });
  const live = engines.flatMap(({ sessions }) => sessions);
  const rows = [
    ['Version', PACKAGE_VERSION],
    ['Profile', home.profile],
    ['Settings', home.config],
    ['Variables', home.env],
    ['Model', route.problem ?? `${route.model} (${route.provider})`],
    ['Key', keySource(config, route)],
    ['Approvals', settings['approvals.mode']],
    ['MCP', countOf(Object.keys(settings.mcp_servers).length, 'server')],
    ['Sessions', `${listSessions(home.sessions).length} stored, ${live.length} open`],
    ['Gateway', engines.some(({ kind }) => kind === 'gateway') ? 'running' : 'not running'],
  ];
  print(redact(columns(rows)));
}

function keySource(config: Config, { key, cloud }: Route): string {
  if (key.command) return 'from a command of yours';
  const lacking = cloud ? 'none; your cloud login is used' : 'none; "hermes-tui setup" saves one';
  return findApiKey(config, key)?.source ?? lacking;
}
