// The screen's own settings, always from the home on this machine. Parsing config.yaml would delay the first frame, so
// that is drawn from a cache, which a worker thread renews once the file has changed.
import { promises, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Home } from './home.js';
import type { SettingKey, Settings } from './settings.js';

/** A key is absent where no config.yaml has been read, so whoever uses one supplies its default. */
export type ScreenSettings = Partial<Pick<Settings, Extract<SettingKey, `display.${string}` | 'keys'>>>;

export interface SettingsCache {
  version: 1;
  /** Stands for the state of the files that the settings came from. */
  stamp: string;
  settings: ScreenSettings;
}

export interface ParseJob {
  home: Home;
  stamp: string;
  cachePath: string;
  /** `KEY=VALUE`, for this run only. */
  overrides: string[];
  /** Written to config.yaml first. */
  change?: [key: keyof ScreenSettings, value: string];
}

const PARSER = new URL('./screen-settings-worker.js', import.meta.url);

async function stampOf(path: string): Promise<string> {
  const stats = await promises.stat(path).catch(() => undefined);
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : '';
}

function readCache(path: string): SettingsCache {
  try {
    const cache = JSON.parse(readFileSync(path, 'utf8')) as SettingsCache;
    if (cache.version === 1 && cache.settings instanceof Object) return cache;
  } catch {
    // It is made again.
  }
  return { version: 1, stamp: '', settings: {} };
}

export class ScreenSettingsSource {
  private readonly cachePath: string;
  private cache: SettingsCache;

  private overrides: string[];

  constructor(
    private readonly home: Home,
    assignments: string[] = [],
  ) {
    this.overrides = assignments.filter((each) => /^(display|keys)\b/.test(each));
    this.cachePath = join(home.own, 'screen-settings.json');
    this.cache = readCache(this.cachePath);
  }

  get current(): ScreenSettings {
    return this.cache.settings;
  }

  /** Resolves with whether `current` was renewed. A broken file rejects, once, and the last good values stay. */
  async refresh(): Promise<boolean> {
    // The program's own file is among them, since a new release may read more keys.
    const stamps = await Promise.all([this.home.config, this.home.env, fileURLToPath(PARSER)].map(stampOf));
    const stamp = (stamps[0] ? stamps.join(' ') : '') + this.overrides.join();
    if (stamp === this.cache.stamp) return false;
    this.cache = { ...this.cache, stamp };
    const settings = stamp ? await this.parse(stamp) : {};
    if (this.cache.stamp === stamp) this.cache = { ...this.cache, settings };
    return true;
  }

  async save(key: keyof ScreenSettings, value: string): Promise<void> {
    this.overrides = this.overrides.filter((each) => !each.startsWith(`${key}=`));
    // The cache gets a stamp that no files have, so the next start draws from it and then checks it.
    await this.parse('saved', [key, value]);
  }

  private async parse(stamp: string, change?: ParseJob['change']): Promise<ScreenSettings> {
    const { Worker } = await import('node:worker_threads');
    const workerData: ParseJob = {
      home: this.home,
      stamp,
      cachePath: this.cachePath,
      change,
      overrides: this.overrides,
    };
    return new Promise((resolve, reject) =>
      new Worker(PARSER, { workerData }).on('message', resolve).on('error', reject),
    );
  }
}
