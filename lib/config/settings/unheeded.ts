// Hermes Agent's settings that limit what is run or sent, and that hold nothing back here. Each is named at every start.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isMapping } from '../../base/json.js';
import type { Home } from '../home.js';
import { SETTINGS } from '../settings.js';

type Test = (value: unknown, valueOf: (key: string) => unknown) => boolean;
const isOff = (value: unknown) => /^(false|no|off|0)$/i.test(String(value));
const isSet = (value: unknown) => Boolean(Array.isArray(value) ? value.length : value) && !isOff(value);
const below =
  (usual: number): Test =>
  (value) =>
    Number(value) > 0 && Number(value) < usual;

/** When a setting is stricter than Hermes's default, and what holds here instead. */
const LIMITS: Record<string, [Test, string]> = {
  'security.tirith_fail_open': [isOff, 'no command is scanned by tirith'],
  'security.website_blocklist.shared_files': [
    (value, valueOf) => isSet(value) && isSet(valueOf('security.website_blocklist.enabled')),
    'the sites in those files are not blocked; list them under domains',
  ],
  'bedrock.guardrail.guardrail_identifier': [isSet, 'requests to Bedrock name no guardrail'],
  'approvals.smart_policy': [isSet, 'no model judges commands; write rules under approvals.ask or approvals.deny'],
  'terminal.home_mode': [(value) => value === 'profile', 'commands get your own HOME'],
  'skills.guard_agent_created': [
    isSet,
    "Hermes's scanner does not see new skills; skills.write_approval shows them to you",
  ],
  'model.max_tokens': [isSet, 'a reply may be as long as the model allows'],
  file_read_max_chars: [below(100_000), 'tool_output.max_bytes bounds a read'],
  'web.extract_char_limit': [below(15_000), 'tool_output.max_bytes bounds a page'],
  'delegation.child_timeout_seconds': [isSet, 'a subagent has no time limit; delegation.max_iterations bounds it'],
  'delegation.orchestrator_enabled': [isOff, 'only delegation.max_spawn_depth keeps subagents from starting others'],
  'delegation.inherit_mcp_toolsets': [isOff, 'subagents get the MCP tools'],
  'lsp.exclude_roots': [isSet, 'language servers run in every trusted folder'],
  max_concurrent_sessions: [isSet, 'any number of sessions may run'],
  'kanban.max_in_progress': [isSet, 'only the --max of a dispatch bounds how many cards run'],
  'kanban.max_in_progress_per_profile': [isSet, 'only the --max of a dispatch bounds how many cards run'],
};

const VARIABLES = { HERMES_MAX_TOKENS: 'a reply may be as long as the model allows' };

export interface UnheededLimit {
  /** The setting, variable, plugin or file. */
  name: string;
  instead: string;
}

export const describeUnheeded = ({ name, instead }: UnheededLimit) =>
  `Hermes Agent's ${name} does not hold here: ${instead}.`;

/** `root` is the parsed `config.yaml`. */
export function unheededLimits(root: unknown, env: NodeJS.ProcessEnv, home: Home): UnheededLimit[] {
  const valueOf = (key: string) =>
    key.split('.').reduce((value, name) => (isMapping(value) ? value[name] : undefined), root);
  const routing = valueOf('provider_routing');
  const managed = env.HERMES_MANAGED_DIR || '/etc/hermes';
  const found = [
    ...Object.entries(LIMITS).flatMap(([key, [limits, instead]]) =>
      limits(valueOf(key), valueOf) ? [[key, instead]] : [],
    ),
    ...Object.entries(VARIABLES).filter(([name]) => env[name]),
    ...Object.keys(isMapping(routing) ? routing : {})
      .map((name) => `provider_routing.${name}`)
      .filter((key) => !(key in SETTINGS) && valueOf(key) !== null)
      .map((key) => [key, 'OpenRouter is not told of it; move it to providers.openrouter.extra_body.provider']),
    ...[valueOf('plugins.enabled') ?? []]
      .flat()
      .filter((name) => typeof name === 'string')
      .filter((name) => guardsCalls(join(home.root, 'plugins', name, 'plugin.yaml')))
      .map((name) => [`plugin ${name}`, 'Python plugins do not run, so it checks no call']),
    ...['config.yaml', '.env']
      .map((name) => join(managed, name))
      .filter(existsSync)
      .map((path) => [path, 'what an administrator has set there is not read']),
  ];
  return found.map(([name = '', instead = '']) => ({ name, instead }));
}

function guardsCalls(manifest: string): boolean {
  try {
    return readFileSync(manifest, 'utf8').includes('pre_tool_call');
  } catch {
    return false;
  }
}
