import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

const PROFILE_NAME = /^[a-z0-9_-]{1,64}$/;

/** Where everything is kept. `config` and `env` are shared with Hermes; all under `own` is ours alone. */
export function homeAt(root: string) {
  const own = join(root, 'tui');
  return {
    root,
    config: join(root, 'config.yaml'),
    env: join(root, '.env'),
    memories: join(root, 'memories'),
    own,
    sessions: join(own, 'sessions'),
    profile: basename(dirname(root)) === 'profiles' ? basename(root) : 'default',
    sockets: join(own, 'sockets'),
    gatewaySocket: join(own, 'gateway.sock'),
    grants: join(own, 'grants.json'),
    trust: join(own, 'trust.json'),
    plugins: join(own, 'plugins'),
    hookConsent: join(own, 'hook-consent.json'),
    decisions: join(own, 'decisions.jsonl'),
    checkpoints: join(own, 'checkpoints'),
    log: join(own, 'logs', 'agent.log'),
  };
}

export type Home = ReturnType<typeof homeAt>;

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const root = resolve(expandTilde(env.HERMES_HOME || '~/.hermes'));
  const profile = basename(dirname(root)) === 'profiles' ? undefined : activeProfile(root);
  return homeAt(profile ? join(root, 'profiles', profile) : root);
}

export function expandTilde(path: string): string {
  return path === '~' || path.startsWith('~/') ? homedir() + path.slice(1) : path;
}

function activeProfile(root: string): string | undefined {
  try {
    const name = readFileSync(join(root, 'active_profile'), 'utf8').trim();
    return PROFILE_NAME.test(name) && name !== 'default' ? name : undefined;
  } catch {
    return undefined;
  }
}
