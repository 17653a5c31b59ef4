import { join } from 'node:path';
import { stampOf } from '../../../base/stamp.js';
import type { Brought } from '../found.js';
import { type JsonDocument, readJsonDocument } from './json-file.js';
import type { ClaudePlace } from './places.js';

/** What one of Claude Code's folders holds. It is only ever read. */
export class ClaudeFolder {
  /** `settings.json`, then `settings.local.json`, as far as they exist. */
  settings: JsonDocument[] = [];
  private fromSettings: Brought[] = [];
  private stamp: string | undefined;

  constructor(readonly place: ClaudePlace) {}

  /** Each kind of file adds its entries here. */
  get brought(): Brought[] {
    return [...this.fromSettings];
  }

  /** Runs before every call is judged, so it reads only what has changed. */
  readSettings(): void {
    const { owner, folder } = this.place;
    const paths = [join(folder, 'settings.json'), ...(owner === 'user' ? [] : [join(folder, 'settings.local.json')])];
    const stamps = paths.map(stampOf);
    const stamp = stamps.includes(undefined) ? undefined : stamps.join();
    if (stamp !== undefined && stamp === this.stamp) return;
    this.stamp = stamp;
    this.settings = paths.flatMap((path) => readJsonDocument(path) ?? []);
    this.fromSettings = this.settings.map(({ path, broken }) => ({
      path,
      kind: 'settings',
      offers: [],
      problems: broken ? [broken] : [],
      isUnusable: Boolean(broken),
    }));
  }

  /** Searches its folders: once in a session, and again when skills are reloaded. */
  async search(): Promise<void> {}
}
