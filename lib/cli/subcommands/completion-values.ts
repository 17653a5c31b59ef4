// The values that shell completion offers. They change with the home, so the scripts ask for them at each Tab.
import type { Command } from 'commander';
import { findHome } from '../../config/home.js';
import { profileNames } from '../../config/profiles.js';
import { KNOWN_PROVIDERS } from '../../config/providers/known-providers.js';
import { modelsOf, providerEntries } from '../../config/providers/provider-names.js';
import { SETTINGS } from '../../config/settings.js';
import { CLAUDE_MODELS } from '../../engine/models/catalog/catalog.js';
import { listSessions } from '../../engine/store/sessions/archive.js';
import { REASONING_LEVELS } from '../../protocol/conventions.js';
import { loadConfig } from './config.js';
import { manualPages } from './man.js';

const MOST_SESSIONS = 50;

type Value = [value: string | undefined, description?: string];
const bare = (values: Iterable<string | undefined>) => Array.from(values, (value): Value => [value]);

const SOURCES = {
  sessions: () =>
    listSessions(findHome().sessions, { limit: MOST_SESSIONS, runs: false }).map(({ session_id, title }): Value => [
      session_id,
      title,
    ]),
  async models() {
    const config = await loadConfig();
    const { 'model.default': usual, model_aliases: aliases, fallback_providers: fallbacks } = config.settings;
    const own = [...providerEntries(config).values()].flatMap(modelsOf);
    return bare([usual, ...Object.keys(aliases), ...own, ...fallbacks.map(({ model }) => model), ...CLAUDE_MODELS]);
  },
  providers: async () =>
    bare([...providerEntries(await loadConfig()).keys(), ...KNOWN_PROVIDERS.map(({ name }) => name)]),
  servers: async () => bare(Object.keys((await loadConfig()).settings.mcp_servers)),
  settings: () => Object.entries(SETTINGS).map(([key, { summary }]): Value => [key, summary]),
  profiles: () => bare(profileNames()),
  levels: () => bare(REASONING_LEVELS),
  pages: () => bare(manualPages().keys()),
  commands: (program) => program.commands.map((command): Value => [command.name(), command.description()]),
} satisfies Record<string, (program: Command) => Value[] | Promise<Value[]>>;

export type ValueKind = keyof typeof SOURCES;

/** One a line, with a tab before its description. */
export async function valuesOf(kind: string, program: Command): Promise<string[]> {
  const values = Object.hasOwn(SOURCES, kind) ? await SOURCES[kind as ValueKind](program) : [];
  // bash expands what it is offered.
  const safe = values.filter(([value]) => value && /^[\w@%+:,./-]+$/.test(value));
  const described = new Map(safe.map(([value, description = '']) => [value, description.replace(/\p{Cc}/gu, ' ')]));
  return Array.from(described, (fields) => fields.join('\t'));
}
