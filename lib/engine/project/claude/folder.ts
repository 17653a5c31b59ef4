import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { reveal } from '../../../base/sanitize.js';
import { stampOf } from '../../../base/stamp.js';
import { instructionsIn } from '../../workspace/instruction-files.js';
import type { Brought } from '../found.js';
import { findSkillFiles } from '../skill-files.js';
import type { SubagentFile } from '../subagent-files.js';
import type { CommandFile } from './command-files.js';
import { type HookFile, readHooks } from './hooks.js';
import { type JsonDocument, readJsonDocument } from './json-file.js';
import { ClaudePermissions } from './permissions.js';
import type { ClaudePlace } from './places.js';
import { readServers, type ServerFile } from './servers.js';

/** What one of Claude Code's folders holds. It is only ever read. */
export class ClaudeFolder {
  /** `settings.json`, then `settings.local.json`, as far as they exist. */
  settings: JsonDocument[] = [];
  permissions: ClaudePermissions[] = [];
  /** The user's. A project's are found with those of other agents. */
  skillFiles: string[] = [];
  hooks: HookFile[] = [];
  servers: ServerFile[] = [];
  commands: CommandFile[] = [];
  subagents: SubagentFile[] = [];
  private personal: Brought[] = [];
  private stamp: string | undefined;

  constructor(public place: ClaudePlace) {}

  /** Each kind of file adds its entries here. */
  get brought(): Brought[] {
    return [...this.permissions, ...this.personal, ...this.hooks, ...this.servers, ...this.commands, ...this.subagents];
  }

  /** Runs before every call is judged, so it reads only what has changed. */
  readSettings(place: ClaudePlace): void {
    const { settingsPaths, restrictingPaths = [] } = (this.place = place);
    const stamps = [...settingsPaths, ...restrictingPaths].map(stampOf);
    const stamp = stamps.includes(undefined) ? undefined : stamps.join();
    if (stamp !== undefined && stamp === this.stamp) return;
    this.stamp = stamp;
    const read = (paths: string[]) => paths.flatMap((path) => readJsonDocument(path) ?? []);
    this.settings = read(settingsPaths);
    this.permissions = [...read(restrictingPaths), ...this.settings].map(
      (file) => new ClaudePermissions(file, this.place),
    );
  }

  /** Call after `readSettings`. What they offer depends on their scripts, so it is worked out anew each time. */
  readPrograms(root: string, areHooksOff: boolean): void {
    const { owner, base } = this.place;
    const settings = areHooksOff ? [] : this.settings;
    this.hooks = settings.flatMap((file) => readHooks(file, owner === 'user' ? root : base, root) ?? []);
    const declared = owner === 'project' && readJsonDocument(join(base, '.mcp.json'));
    this.servers = declared ? [readServers(declared, this.disabledServers, root)] : [];
  }

  /** `enabledMcpjsonServers` only spares Claude Code's question, and a project cannot answer ours for the user. */
  get disabledServers(): unknown[] {
    return this.settings.flatMap(({ value }) => value.disabledMcpjsonServers ?? []);
  }

  /** Searches its folders: once in a session, and again when skills are reloaded. */
  async search(): Promise<void> {
    const { owner, folder, fence } = this.place;
    if (owner === 'managed') return;
    const [commands, agents] = [join(folder, 'commands'), join(folder, 'agents')];
    this.commands = existsSync(commands)
      ? await (await import('./command-files.js')).readCommandFiles(commands, fence)
      : [];
    this.subagents = existsSync(agents)
      ? await (await import('../subagent-files.js')).readSubagentFiles(agents, fence)
      : [];
    if (owner === 'user') await this.searchPersonal();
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
