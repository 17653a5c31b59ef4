// A config.yaml of some 500 lines, as a user of Hermes Agent has: its saved defaults, and a year of their own changes.
import { stringify } from 'yaml';

const named = (names, make) => Object.fromEntries(names.split(' ').map((name) => [name, make(name)]));

const OWN = {
  agent: {
    max_turns: 90,
    personalities: named('concise reviewer teacher planner', (name) => `Answer as a ${name} would. `.repeat(6).trim()),
  },
  terminal: { backend: 'local', cwd: '.', timeout: 180, env_passthrough: ['NODE_OPTIONS', 'CARGO_HOME'] },
  compression: { enabled: true, threshold: 0.5, target_ratio: 0.2, protect_last_n: 20 },
  display: { skin: 'dark', tool_progress: 'all', show_reasoning: true, bell_on_complete: false },
  keys: { composer: { 'open-editor': ['Ctrl+G', 'F2'] } },
  memory: { memory_enabled: true, user_profile_enabled: true, memory_char_limit: 2200, user_char_limit: 1375 },
  approvals: { mode: 'manual', timeout: 300, deny: ['git push --force*', 'terraform destroy*', 'read(*.pem)'] },
  command_allowlist: [
    'npm test',
    'npm run lint',
    'npm run build',
    'cargo test',
    'cargo clippy',
    'pytest',
    'make check',
  ],
  quick_commands: named('status branches stashes', (name) => ({ type: 'exec', command: `git ${name}` })),
  mcp_servers: named('issues database browser', (name) => ({
    command: 'npx',
    args: ['-y', `mcp-${name}`],
    env: { LOG_LEVEL: 'warn' },
    enabled: false,
  })),
};

const SAVED_DEFAULTS = {
  auxiliary: named('vision web_extract compression session_search skills_hub approval mcp title_generation', () => ({
    provider: 'auto',
    model: '',
    base_url: '',
    api_key: '',
    timeout: 120,
    extra_body: {},
  })),
  platform_toolsets: named('telegram discord slack signal whatsapp matrix', (name) => [`hermes-${name}`]),
  ...named('telegram discord slack signal whatsapp matrix mattermost dashboard streaming human_delay', () => ({
    ...named('enabled require_mention auto_thread reactions history_backfill', () => false),
    ...named('allowed_channels free_response_channels reply_prefix home_channel', () => ''),
    ...named('limits retries buffering', () => ({ window_seconds: 60, most: 20, backoff: 1.5, overrides: [] })),
  })),
};

export const LIVED_IN_CONFIG = Object.entries({ _config_version: 50, ...OWN, ...SAVED_DEFAULTS })
  .map(([name, value]) => `# Settings for ${name}; the manual lists the others.\n${stringify({ [name]: value })}`)
  .join('\n');
