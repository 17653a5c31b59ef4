import { dirname, join, relative } from 'node:path';
import { reveal } from '../../../base/sanitize.js';
import { stampOf } from '../../../base/stamp.js';
import { instructionsIn } from '../../workspace/instruction-files.js';
import type { Brought } from '../found.js';
import { findSkillFiles } from '../skill-files.js';
import { type JsonDocument, readJsonDocument } from './json-file.js';
import { ClaudePermissions } from './permissions.js';
import type { ClaudePlace } from './places.js';

/** What one of Claude Code's folders holds. It is only ever read. */
export class ClaudeFolder {
  /** `settings.json`, then `settings.local.json`, as far as they exist. */
  settings: JsonDocument[] = [];
  permissions: ClaudePermissions[] = [];
  /** The user's. A project's are found with those of other agents. */
  skillFiles: string[] = [];
  private personal: Brought[] = [];
  private stamp: string | undefined;

  constructor(readonly place: ClaudePlace) {}

  /** Each kind of file adds its entries here. */
  get brought(): Brought[] {
    return [...this.permissions, ...this.personal];
  }

  /** Runs before every call is judged, so it reads only what has changed. */
  readSettings(): void {
    const paths = this.place.settingsPaths;
    const stamps = paths.map(stampOf);
    const stamp = stamps.includes(undefined) ? undefined : stamps.join();
    if (stamp !== undefined && stamp === this.stamp) return;
    this.stamp = stamp;
    this.settings = paths.flatMap((path) => readJsonDocument(path) ?? []);
    this.permissions = this.settings.map((file) => new ClaudePermissions(file, this.place));
  }

  /** Searches its folders: once in a session, and again when skills are reloaded. */
  async search(): Promise<void> {
    if (this.place.owner === 'user') await this.searchPersonal();
  }

  private async searchPersonal(): Promise<void> {
    const { folder } = this.place;
    const offering = (kind: Brought['kind'], path: string, offer: string): Brought => ({
      path,
      kind,
      offers: [reveal(offer)],
      problems: [],
    });
    this.skillFiles = await findSkillFiles(join(folder, 'skills'));
    this.personal = [
      ...instructionsIn(folder).map((path) => offering('instructions', path, `Follow ${relative(folder, path)}`)),
      ...this.skillFiles.map((path) => offering('skill', path, `Offer the skill ${relative(folder, dirname(path))}`)),
    ];
  }
}
