import { existsSync } from 'node:fs';
import type { Config } from '../../../config/config.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Permissions } from '../../agent/approvals/permissions.js';
import type { Prompts } from '../../agent/prompts.js';
import type { Toolbox } from '../../agent/toolbox/toolbox.js';
import type { Notify } from '../../agent/feed.js';
import { StagedWrites } from '../../store/staged-writes.js';
import type { Ledger } from './library/ledger.js';
import type { Library } from './library/library.js';
import { sourcesOf } from './library/places.js';
import type { Skill } from './library/skill.js';

const NOTHING: Library = { skills: [], bundles: [], problems: [] };

interface SkillsParts {
  config: Config;
  log: SessionLog;
  permissions: Permissions;
  prompts: Prompts;
  toolbox: Toolbox;
  notify: Notify;
  refreshConfig(): Promise<void>;
}

/** The skills that a session can use. With none on disk, nothing that reads them is loaded. */
export class Skills {
  /** Variables that the user was asked for and did not give. */
  readonly declined = new Set<string>();
  /** Undefined before the first scan. */
  latest: Library | undefined;
  private scan: { key: string; done: Promise<Library> } | undefined;

  constructor(readonly parts: SkillsParts) {}

  get staged(): StagedWrites {
    return new StagedWrites(this.parts.config.home, (message) => this.parts.notify('warning', message));
  }

  async ledger(now?: () => number): Promise<Ledger> {
    const { Ledger } = await import('./library/ledger.js');
    return new Ledger(this.parts.config.home, (message) => this.parts.notify('warning', message), now);
  }

  /** As last scanned, unless trust or the settings have changed since. */
  async current(): Promise<Library> {
    const { project } = this.parts.permissions;
    // A broken file of settings is reported by whatever needs its rules.
    await project.refresh().catch(() => {});
    const { files, roots } = project.skills;
    const sources = { files, ...sourcesOf(this.parts.config, roots) };
    const key = JSON.stringify(sources);
    if (this.scan?.key !== key) {
      const hasAny = files.length > 0 || [...sources.roots, sources.bundles].some((folder) => existsSync(folder));
      const read = async () => (await import('./library/library.js')).scanLibrary(sources);
      this.scan = { key, done: hasAny ? read() : Promise.resolve(NOTHING) };
    }
    const { scan } = this;
    const library = await scan.done;
    if (scan === this.scan) this.latest = library;
    return library;
  }

  rescan(): Promise<Library> {
    this.scan = undefined;
    return this.current();
  }

  /** Those that the model can use with the tools that it has. */
  forModel({ skills }: Library): Skill[] {
    if (skills.length === 0) return [];
    const present = new Set(this.parts.toolbox.enabled.flatMap(({ name, toolset }) => [name, toolset]));
    const has = (name: string) => present.has(name);
    if (!has('skill_view')) return [];
    return skills.filter((skill) => skill.isForModel && skill.requires.every(has) && !skill.standsInFor.some(has));
  }
}
