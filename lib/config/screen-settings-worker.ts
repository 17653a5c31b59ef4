// Runs in a thread of its own, so that loading yaml and zod never holds up a key.
import { mkdir } from 'node:fs/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { writeAtomically } from '../base/atomic-write.js';
import { Config } from './config.js';
import type { ParseJob, SettingsCache } from './screen-settings.js';

const { home, stamp, cachePath, change, overrides } = workerData as ParseJob;
const config = new Config(home, process.env);
await config.refresh();
if (change) await (await import('./settings/save.js')).saveSetting(config, ...change);
const own = Object.entries(config.settings).filter(([key]) => key === 'keys' || key.startsWith('display.'));
// What is kept lacks this run's overrides, so the next start must not take it for current.
const cache: SettingsCache = {
  version: 1,
  stamp: overrides.length > 0 ? 'overridden' : stamp,
  settings: Object.fromEntries(own),
};
// A home that cannot be written only costs a parse at each start.
await mkdir(home.own, { recursive: true, mode: 0o700 })
  .then(() => writeAtomically(cachePath, JSON.stringify(cache), 0o600))
  .catch(() => {});
const changes = overrides.length > 0 ? await import('./settings/changes.js') : undefined;
parentPort?.postMessage({ ...cache.settings, ...changes?.changedSettings(config, overrides.map(changes.changeOf)) });
