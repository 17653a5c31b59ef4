import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder } from '../../../base/folders.js';
import { writeAtomically } from '../../../base/atomic-write.js';
import { countOf } from '../../../base/amounts.js';
import { messageOf } from '../../../base/errors.js';
import { isRecord, jsonIn } from '../../../base/json.js';
import type { Home } from '../../../config/home.js';
import { textOf } from '../../secrets/credentials.js';
import { readHermesJobs } from '../../store/hermes/cron-jobs.js';
import { ignoredKeys } from '../../../config/settings/ignored-keys.js';
import { readConfigText } from '../../../config/config-file.js';
import { providerEntries } from '../../../config/providers/provider-names.js';
import type { Config } from '../../../config/config.js';
import type { Mode } from '../../../protocol/values.js';
import type { ModelAccess } from '../../agent/model/access.js';
import type { Notify } from '../../agent/feed.js';

const MOST_NAMED = 8;
const READ_FILES = ['SOUL.md', 'memories', 'skills'];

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
    ...(hasLogins(join(home.root, 'auth.json')) ? ['OAuth logins'] : []),
    ...(ignored.length > 0 ? [`the settings ${ignored.slice(0, MOST_NAMED).join(', ')}${more}`] : []),
  ];
  const offers = [
    ...(existsSync(home.hermesSessions) ? ["/resume lists Hermes's sessions, and goes on in a copy."] : []),
    ...cronOffer(home),
  ];
  if (left.length > 0 || offers.length > 0) {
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
      ...(left.length > 0 ? [`Not used: ${left.join('; ')}.`] : []),
      ...offers,
    ];
    notify('info', lines.join('\n'));
  }
  makePrivateFolder(home.own);
  await writeAtomically(marker, Buffer.from('{"version":1}\n'), 0o600);
}

/** Hermes writes the file for plain keys too. */
function hasLogins(path: string): boolean {
  const stored = jsonIn(textOf(path));
  return isRecord(stored) && Object.keys(stored.providers ?? {}).length > 0;
}

function cronOffer(home: Home): string[] {
  try {
    const { length } = readHermesJobs(home);
    return length > 0 ? [`/cron import copies its ${countOf(length, 'cron job')}, paused.`] : [];
  } catch (error) {
    return [messageOf(error)];
  }
}
