// The engine process: wires the parts together and serves the client that started it.
import { Socket } from 'node:net';
import { homedir } from 'node:os';
import { format } from 'node:util';
import { Config } from '../config/config.js';
import { findHome } from '../config/home.js';
import { openLog } from '../config/log.js';
import { checkRules } from '../engine/agent/gather-rules.js';
import { endAllChildren } from '../engine/exec/children.js';
import { Host } from '../engine/gateway/host.js';
import { serve } from '../engine/gateway/serve.js';
import { ENDING_SIGNALS, EXIT } from '../protocol/exit-codes.js';
import { extensionsFor } from './extensions.js';

const CLIENT_DESCRIPTOR = 3;
const SHUTDOWN_PATIENCE_MS = 2500;

const demo = process.argv.includes('--demo') ? (await import('./demo.js')).setUpDemo() : undefined;
const home = demo?.home ?? findHome();
const debugLog = openLog(home.log);

// Libraries warn on the console, which leads nowhere here.
for (const level of ['log', 'info', 'warn', 'error', 'debug'] as const) {
  Object.assign(console, { [level]: (...parts: unknown[]) => debugLog(format(...parts)) });
}
process.on('unhandledRejection', (error) => debugLog('Unhandled rejection', error));
process.on('uncaughtException', (error) => {
  // The log is on disk and the reaper ends the children, so the client can resume on a new engine.
  debugLog('The engine crashed', error);
  process.exit(EXIT.failed);
});

const config = new Config(home, { ...process.env }, checkRules);
const ignoresRules = process.argv.includes('--ignore-rules');
const host = new Host(
  { config, debugLog, demoModel: demo?.model, ignoresRules },
  extensionsFor,
  demo?.project ?? startFolder(),
);
const signalled = new Promise((resolve) => ENDING_SIGNALS.forEach((signal) => process.on(signal, resolve)));
await Promise.race([serve(new Socket({ fd: CLIENT_DESCRIPTOR }), host), signalled]);

setTimeout(() => process.exit(EXIT.failed), SHUTDOWN_PATIENCE_MS);
await host.closeAll();
await endAllChildren();
process.exit(EXIT.success);

function startFolder(): string {
  try {
    return process.cwd();
  } catch {
    return homedir();
  }
}
