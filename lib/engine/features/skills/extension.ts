import { existsSync } from 'node:fs';
import type { Directive } from '../../../protocol/shapes.js';
import { lastEntry } from '../../agent/context/conversation.js';
import type { AddedCommand, Extension } from '../../agent/session/extension.js';
import type { SessionScope } from '../../agent/session/scope.js';
import type { PromptSection } from '../../agent/context/system-prompt.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';
import { indexOfSkills } from './library/index-text.js';
import type { Library } from './library/library.js';
import { sourcesOf } from './library/places.js';
import type { Skill } from './library/skill.js';
import { skillTools } from './tools.js';

const NOTHING: Library = { skills: [], bundles: [], problems: [] };
const INDEX_HEADING =
  'Skills are instructions for kinds of task. When one fits, read it with skill_view before you begin.';

const loading = () => import('./load.js');

/** A session's skills. With none on disk, nothing that reads them is loaded. */
export class Skills implements Extension {
  /** Variables that the user was asked for and did not give. */
  readonly declined = new Set<string>();
  private library = NOTHING;
  private scan: { key: string; done: Promise<Library> } | undefined;
  private addedCommands: AddedCommand[] = [];
  /** The skills that the model has been told of, from the first turn on. */
  private told: Set<string> | undefined;
  private readonly preloadsTried = new Set<string>();
  private readonly offered = skillTools(this);

  constructor(readonly session: SessionScope) {}

  tools(): readonly OfferedTool[] {
    return this.library.skills.length > 0 ? this.offered.withSkills : this.offered.withNone;
  }

  commands(): readonly AddedCommand[] {
    return this.addedCommands;
  }

  async loadCommands(): Promise<void> {
    await this.current();
  }

  promptSections(): PromptSection[] {
    const index = async () => {
      const skills = this.forModel(await this.current());
      return skills.length > 0 ? `${INDEX_HEADING}\n${indexOfSkills(skills)}` : '';
    };
    const preloaded = this.preloadNames.map((name) => ({
      name: `Skill ${name}`,
      isFrozen: true,
      read: async () => (await loading()).preloadedText(this, name),
    }));
    return [{ name: 'Skills', isFrozen: true, read: index }, ...preloaded];
  }

  async beforeTurn(signal: AbortSignal): Promise<void> {
    const { log, permissions } = this.session;
    const skills = this.forModel(await this.current());
    const { told } = this;
    const fresh = told ? skills.filter(({ name }) => !told.has(name)) : [];
    // The index is frozen, so that the provider's cache keeps matching.
    if (fresh.length > 0) log.append({ type: 'note', text: `[New skills, for skill_view:\n${indexOfSkills(fresh)}]` });
    this.told = new Set(skills.map(({ name }) => name));

    if (!told) {
      const variables = log.entries.flatMap((entry) => (entry.type === 'skill_loaded' ? entry.variables : []));
      for (const name of variables) permissions.skillVariables.add(name);
    }
    for (const name of this.preloadNames.filter((each) => !this.preloadsTried.has(each))) {
      this.preloadsTried.add(name);
      await (await loading()).preload(this, name, signal);
    }
  }

  /** As last scanned, unless trust or the settings have changed since. */
  async current(): Promise<Library> {
    const { project } = this.session.permissions;
    // A broken file of settings is reported by whatever needs its rules.
    await project.refresh().catch(() => {});
    const files = project.skillFiles.length > 0 && project.trust === 'trusted' ? project.skillFiles : [];
    const sources = { files, ...sourcesOf(this.session.services.config) };
    const key = JSON.stringify(sources);
    if (this.scan?.key !== key) {
      const hasAny = files.length > 0 || [...sources.roots, sources.bundles].some((folder) => existsSync(folder));
      const read = async () => (await import('./library/library.js')).scanLibrary(sources);
      this.scan = { key, done: hasAny ? read() : Promise.resolve(NOTHING) };
    }
    const { scan } = this;
    const library = await scan.done;
    if (scan === this.scan && library !== this.library) this.adopt(library);
    return library;
  }

  rescan(): Promise<Library> {
    this.scan = undefined;
    return this.current();
  }

  /** Those that the model can use with the tools that it has. */
  forModel({ skills }: Library): Skill[] {
    if (skills.length === 0) return [];
    const present = new Set(this.session.tools.enabled.flatMap(({ name, toolset }) => [name, toolset]));
    const has = (name: string) => present.has(name);
    if (!has('skill_view')) return [];
    return skills.filter((skill) => skill.isForModel && skill.requires.every(has) && !skill.standsInFor.some(has));
  }

  private get preloadNames(): string[] {
    const { log, services, permissions } = this.session;
    const always = permissions.ignoresRules ? [] : services.config.settings['skills.auto_load'];
    return [...new Set([...always, ...(lastEntry(log.entries, 'skills')?.names ?? [])])];
  }

  private adopt(library: Library): void {
    this.library = library;
    const bundled = new Set(library.bundles.map(({ name }) => name));
    const skills = library.skills.filter(({ name, isForUser }) => isForUser && !bundled.has(name));
    this.addedCommands = [...library.bundles, ...skills].map(({ name, description }) => ({
      name,
      family: 'Skills',
      usage: '[instruction]',
      summary: description,
      isSkill: true,
      run: async (arg, signal): Promise<Directive> => (await loading()).invoke(this, name, arg, signal),
    }));
  }
}
