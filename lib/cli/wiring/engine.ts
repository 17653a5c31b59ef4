// Wires an engine together, for a private engine process and for the gateway alike.
import { homedir } from 'node:os';
import { format } from 'node:util';
import * as z from 'zod';
import { meetOthersIn } from '../../base/presence.js';
import { Config } from '../../config/config.js';
import { findHome, hermesRoot, homeAt } from '../../config/home.js';
import { openLog } from '../../config/log.js';
import { checkRules } from '../../engine/agent/approvals/gather-rules.js';
import { Scheduler } from '../../engine/features/cron/index.js';
import { endAllChildren } from '../../engine/process/children.js';
import { Host } from '../../engine/gateway/host.js';
import { ENDING_SIGNALS, EXIT } from '../../protocol/conventions.js';
import type { setUpDemo } from './demo.js';
import { featuresOf, runnerOf } from './features.js';
import { warmUp } from './warm-up.js';

// zod would generate code for each schema on first use, and most are used a few times. Busy ones ask for it.
z.config({ jitless: true });

const SHUTDOWN_PATIENCE_MS = 2500;

const schedulers = new WeakMap<Host, Scheduler>();

export function makeHost(kind: Host['kind'], demo?: ReturnType<typeof setUpDemo>): Host {
  const home = demo?.home ?? findHome();
  const debugLog = openLog(home.log);
  // The profiles share their boards.
  meetOthersIn((demo?.home ?? homeAt(hermesRoot())).sockets);

  // Libraries warn on the console, which leads nowhere here.
  for (const level of ['log', 'info', 'warn', 'error', 'debug'] as const) {
    Object.assign(console, { [level]: (...parts: unknown[]) => debugLog(format(...parts)) });
  }
  process.on('unhandledRejection', (error) => debugLog('Unhandled rejection', error));
  process.on('uncaughtException', (error) => {
    // The log is on disk and the reaper ends the children, so a client can resume on a new engine.
    debugLog('The engine crashed', error);
    process.exit(EXIT.failed);
  });

  const config = new Config(home, { ...process.env }, checkRules);
  const host: Host = new Host(
    kind,
    { config, debugLog, demoModel: demo?.model },
    (session) => [...featuresOf(session, host, scheduler), ...(kind === 'private' ? [warmUp(session)] : [])],
    demo?.project ?? startFolder(),
  );
  const scheduler: Scheduler = new Scheduler(host.services, {
    work: host.work,
    runInNewSession: runnerOf(host),
    screens: () => host.sessions.flatMap(({ feed, notify }) => (feed.hasAttendant ? notify : [])),
    isGateway: kind === 'gateway',
    isDraining: () => host.isDraining,
  });
  schedulers.set(host, scheduler);
  host.on('change', () => scheduler.noticeViewers());
  return host;
}

export function schedulerOf(host: Host): Scheduler | undefined {
  return schedulers.get(host);
}

export function nextEndingSignal(): Promise<unknown> {
  return new Promise((resolve) => ENDING_SIGNALS.forEach((signal) => process.on(signal, resolve)));
}

export async function shutDown(host: Host): Promise<never> {
  setTimeout(() => process.exit(EXIT.failed), SHUTDOWN_PATIENCE_MS);
  await Promise.all([schedulerOf(host)?.retire(), host.closeAll()]);
  await endAllChildren();
  process.exit(EXIT.success);
}

function startFolder(): string {
  try {
    return process.cwd();
  } catch {
    return homedir();
  }
}
