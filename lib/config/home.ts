import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { expandTilde } from '../base/paths.js';

export const PROFILE_NAME = /^[a-z0-9_-]{1,64}$/;

/** Where everything is kept. All under `own` is ours alone; the rest is shared with Hermes. */
export function homeAt(root: string) {
  const own = join(root, 'tui');
  const isProfile = basename(dirname(root)) === 'profiles';
  // What a command has left in a project is a danger to every profile.
  const shared = isProfile ? join(dirname(dirname(root)), 'tui') : own;
  return {
    root,
    config: join(root, 'config.yaml'),
    env: join(root, '.env'),
    memories: join(root, 'memories'),
    hermesSessions: join(root, 'state.db'),
    hermesJobs: join(root, 'cron', 'jobs.json'),
    own,
    sessions: join(own, 'sessions'),
    hermesIndex: join(own, 'hermes-sessions.cache'),
    profile: isProfile ? basename(root) : 'default',
    sockets: join(own, 'sockets'),
    rows: join(own, 'rows'),
    gatewaySocket: join(own, 'gateway.sock'),
    grants: join(own, 'grants.json'),
    offers: join(own, 'offers.json'),
    trust: join(own, 'trust.json'),
    arrivals: join(shared, 'arrivals.json'),
    baselines: join(shared, 'baselines'),
    installs: join(own, 'installs.json'),
    plugins: join(own, 'plugins'),
    hookConsent: join(own, 'hook-consent.json'),
    maskKey: join(own, 'mask-key.json'),
    pruning: join(own, 'pruning.json'),
    snapshots: join(own, 'snapshots'),
    decisions: join(own, 'decisions.jsonl'),
    checkpoints: join(own, 'checkpoints'),
    containers: join(own, 'containers'),
    cron: join(own, 'cron'),
    log: join(own, 'logs', 'agent.log'),
  };
}

export type Home = ReturnType<typeof homeAt>;

/** `-p` travels to the engine, and to any hermes-tui that a command starts, in this variable. */
export const PROFILE_VARIABLE = 'HERMES_TUI_PROFILE';

const givenHome = (env: NodeJS.ProcessEnv) => resolve(expandTilde(env.HERMES_HOME || '~/.hermes'));

/** The default profile's home, which holds the other profiles. */
export function hermesRoot(env: NodeJS.ProcessEnv = process.env): string {
  const given = givenHome(env);
  return basename(dirname(given)) === 'profiles' ? dirname(dirname(given)) : given;
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const [given, root] = [givenHome(env), hermesRoot(env)];
  const profile = env[PROFILE_VARIABLE] || (given === root ? activeProfile(root) : basename(given));
  return homeAt(profile && profile !== 'default' ? join(root, 'profiles', profile) : root);
}

export function activeProfile(root: string): string | undefined {
  try {
    const name = readFileSync(join(root, 'active_profile'), 'utf8').trim();
    return PROFILE_NAME.test(name) && name !== 'default' ? name : undefined;
  } catch {
    return undefined;
  }
}
