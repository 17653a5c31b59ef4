// Runs in a thread of its own, so that loading yaml and zod never holds up a key.
import { mkdir } from 'node:fs/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { writeAtomically } from '../base/atomic-write.js';
import { Config } from './config.js';
import type { ParseJob, SettingsCache } from './screen-settings.js';

const { home, stamp, cachePath, change } = workerData as ParseJob;
const config = new Config(home, process.env);
await config.refresh();
if (change) await (await import('./settings/save.js')).saveSetting(config, ...change);
const own = Object.entries(config.settings).filter(([key]) => key === 'keys' || key.startsWith('display.'));
const cache: SettingsCache = { version: 1, stamp, settings: Object.fromEntries(own) };
// A home that cannot be written only costs a parse at each start.
await mkdir(home.own, { recursive: true, mode: 0o700 })
  .then(() => writeAtomically(cachePath, JSON.stringify(cache), 0o600))
  .catch(() => {});
parentPort?.postMessage(cache.settings);
