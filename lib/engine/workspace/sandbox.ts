import { join } from 'node:path';
import { mayGiveSecret } from '../../base/secrets/names.js';
import { holdsSecret } from '../../base/secrets/redact.js';
import type { Launch } from '../process/launch.js';
import { inBubblewrap } from './sandbox/bubblewrap.js';
import type { Confinement, SandboxRequest } from './sandbox/confinement.js';
import { probe } from './sandbox/probe.js';
import { inSeatbelt } from './sandbox/seatbelt.js';

/** Addresses of services that cannot be reached from inside. */
const HOST_SERVICE = /^(TMUX|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|DISPLAY|WAYLAND_DISPLAY)$/;

let problem: Promise<string | undefined> | undefined;

/** Why this machine has no sandbox, if it has none. */
export function sandboxProblem(): Promise<string | undefined> {
  return (problem ??= probe());
}

export async function sandboxAvailable(): Promise<boolean> {
  return (await sandboxProblem()) === undefined;
}

export function confine(launch: Launch, request: SandboxRequest, signal: AbortSignal): Promise<Confinement> {
  const enclose = process.platform === 'darwin' ? inSeatbelt : inBubblewrap;
  return enclose({ ...launch, env: environmentInside(launch.env, request) }, request, signal);
}

function environmentInside(env: NodeJS.ProcessEnv, { tempFolder, passthrough }: SandboxRequest): NodeJS.ProcessEnv {
  const kept = Object.entries(env).flatMap(([name, value = '']) => {
    if (passthrough.includes(name)) return [[name, value]];
    if (mayGiveSecret(name) || HOST_SERVICE.test(name)) return [];
    if (!holdsSecret(value) || name === 'PATH') return [[name, value]];
    return name.startsWith('GIT_CONFIG_VALUE_') ? [[name, '']] : [];
  });
  const temporary = { TMPDIR: tempFolder, TMP: tempFolder, TEMP: tempFolder };
  // Go refuses to build without a cache that it can write.
  return { ...Object.fromEntries(kept), ...temporary, GOCACHE: join(tempFolder, 'go-build') } as NodeJS.ProcessEnv;
}
