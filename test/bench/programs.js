// How to run each program offline. A peer NAME is installed with npm in PEERS/NAME.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DUMMY_KEY, PROGRAM } from '../support/world.js';
import { LIVED_IN_CONFIG } from './lived-in.js';

const anthropic = (url) => ({ ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: url });

export const OURS = {
  name: 'hermes-tui',
  setUp: ({ url, node }) => ({
    command: [node, PROGRAM],
    env: anthropic(url),
    files: { '.hermes/config.yaml': LIVED_IN_CONFIG },
  }),
};

const PEERS = {
  claude: (bin, { url, project }) => ({
    command: [bin],
    env: {
      ...anthropic(url),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
    },
    files: {
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        theme: 'dark',
        customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
        projects: { [project]: { hasTrustDialogAccepted: true } },
      }),
    },
  }),
  codex: (bin, { url, project }) => ({
    command: [bin, '--no-daemon'],
    env: { MOCK_API_KEY: DUMMY_KEY },
    files: {
      '.codex/config.toml': [
        'model_provider = "mock"',
        'check_for_update_on_startup = false',
        'analytics.enabled = false',
        'feedback.enabled = false',
        'features.daemon_updates = false',
        '[model_providers.mock]',
        'name = "mock"',
        `base_url = "${url}/v1"`,
        'env_key = "MOCK_API_KEY"',
        'wire_api = "responses"',
        `[projects."${project}"]`,
        'trust_level = "trusted"',
      ].join('\n'),
    },
  }),
  pi: (bin, { url, node }, newerNode) => ({
    command: [newerNode ?? node, bin, '--provider', 'anthropic', '--model', 'claude-sonnet-4-6'],
    env: { ANTHROPIC_API_KEY: DUMMY_KEY, PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1' },
    files: { '.pi/agent/models.json': JSON.stringify({ providers: { anthropic: { baseUrl: url } } }) },
  }),
};

/** pi needs a newer Node than ours, and gets PEERS/pi/node/bin/node if that is there. */
export function peersIn(folder) {
  return Object.entries(PEERS).flatMap(([name, setUp]) => {
    const bin = join(folder, name, 'node_modules/.bin', name);
    const newerNode = [join(folder, name, 'node/bin/node')].find(existsSync);
    return existsSync(bin) ? [{ name, setUp: (place) => setUp(bin, place, newerNode) }] : [];
  });
}
