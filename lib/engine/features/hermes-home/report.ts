import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../../base/folders.js';
import { writeAtomically } from '../../../base/atomic-write.js';
import { ignoredKeys } from '../../../config/settings/ignored-keys.js';
import { readConfigText } from '../../../config/config-file.js';
import { providerEntries } from '../../../config/providers/provider-names.js';
import type { Config } from '../../../config/config.js';
import type { Mode } from '../../../protocol/values.js';
import type { ModelAccess } from '../../agent/model/access.js';
import type { Notify } from '../../agent/feed.js';

const MOST_NAMED = 8;
const READ_FILES = ['SOUL.md', 'memories', 'skills'];
const HERMES_ALONE = { 'state.db': "Hermes's sessions", 'auth.json': 'OAuth logins', cron: "Hermes's cron jobs" };

interface ReportParts {
  config: Config;
  model: ModelAccess;
  mode: Mode;
  notify: Notify;
}

/** A home that holds nothing of Hermes's own gets only the marker. */
export async function reportHome({ config, model, mode, notify }: ReportParts, marker: string): Promise<void> {
  const { home, settings } = config;
  const has = (name: string) => existsSync(join(home.root, name));
  const { route, keys } = model;
  const ignored = ignoredKeys(readConfigText(home.config).text);
  const more = ignored.length > MOST_NAMED ? ` and ${ignored.length - MOST_NAMED} more` : '';
  const left = [
    ...Object.entries(HERMES_ALONE).flatMap(([name, what]) => (has(name) ? what : [])),
    ...(ignored.length > 0 ? [`the settings ${ignored.slice(0, MOST_NAMED).join(', ')}${more}`] : []),
  ];
  if (left.length > 0) {
    const key = keys.known(route);
    const counts = {
      providers: providerEntries(config).size,
      'model aliases': Object.keys(settings.model_aliases).length,
      fallbacks: model.fallbacksAfter(route).length,
      'MCP servers': Object.keys(settings.mcp_servers ?? {}).length,
      'approval rules': settings.command_allowlist.length + settings['approvals.deny'].length,
    };
    const taken = [
      ...(route.problem ? [] : [`${route.model} (${route.provider})${key ? ' and its key' : ''}`]),
      `approvals in ${mode} mode`,
      ...Object.entries(counts).flatMap(([what, count]) => (count > 0 ? `${what} (${count})` : [])),
      ...READ_FILES.filter(has),
    ];
    if (route.problem) left.unshift(`the provider ${route.provider}`);
    const lines = [
      `Found a Hermes home at ${home.root}.`,
      `Picked up: ${taken.join('; ')}.`,
      `Not used: ${left.join('; ')}.`,
    ];
    notify('info', lines.join('\n'));
  }
  makePrivateFolder(home.own);
  await writeAtomically(marker, Buffer.from('{"version":1}\n'), 0o600);
}
