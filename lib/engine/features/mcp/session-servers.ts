import { Countdown } from '../../../base/countdown.js';
import type { SessionInfo } from '../../../protocol/shapes.js';
import { lastEntry } from '../../agent/conversation.js';
import type { Services } from '../../agent/services.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';
import { reachesServer } from '../../agent/toolbox/toolsets.js';
import type { Project } from '../../project/project.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import type { Feed, Notify } from '../../agent/feed.js';
import type { Prompts } from '../../agent/prompts.js';
import type { AddedCommand } from '../../commands/command.js';
import type { Pool, Report } from './pool.js';

// Both count from when a server began to connect, so a silent one does not hold up turn after turn.
const ATTENDED_PATIENCE_MS = 1000;
const UNATTENDED_PATIENCE_MS = 15_000;

interface McpParts {
  services: Services;
  log: SessionLog;
  feed: Feed;
  project: Project;
  notify: Notify;
  publishState(): void;
}

/** A session's view of the MCP servers. The rest of this folder, and the SDK, load only once one is configured. */
export class SessionServers {
  private pool: Pool | undefined;
  private isClosed = false;
  /** What this session has been told of each server, so that a failure is one notice. */
  private readonly told = new Map<string, string>();
  private published = '';
  private readonly waiters = new Set<() => void>();

  constructor(private readonly parts: McpParts) {}

  get reports(): Report[] {
    return this.pool?.reports ?? [];
  }

  tools(): readonly OfferedTool[] {
    return this.pool?.tools ?? [];
  }

  commands(prompts: Prompts): readonly AddedCommand[] {
    return this.pool?.commands(prompts) ?? [];
  }

  info(): Partial<SessionInfo> {
    const mcp = this.reports.map(({ name, state, tools }) => ({ name, state, tools }));
    return mcp.length > 0 ? { mcp } : {};
  }

  wake(): void {
    this.sync().catch((error: unknown) => this.parts.services.debugLog('MCP did not start', error));
  }

  async beforeTurn(signal: AbortSignal): Promise<void> {
    await this.sync();
    for (const server of this.pool?.servers ?? []) server.retryIfHopeful();
    if (this.parts.feed.isAttended) return this.ready(signal, ATTENDED_PATIENCE_MS);
    await this.ready(signal);
    const late = this.reports
      .filter(({ state, tools }) => state === 'connecting' && tools === 0)
      .map(({ name }) => name);
    if (late.length > 0 && !signal.aborted) {
      this.parts.notify('warning', `Going on without MCP servers that are still connecting: ${late.join(', ')}.`);
    }
  }

  /** Resolves once every server has connected or failed, or has had `patienceMs` to do so, or on abort. */
  async ready(signal: AbortSignal, patienceMs = UNATTENDED_PATIENCE_MS): Promise<void> {
    await this.sync();
    while (this.pool && !signal.aborted && !this.isClosed) {
      const awaited = this.pool.servers.filter(({ state, catalog }) => state === 'connecting' && !catalog);
      const leftMs = Math.max(...awaited.map(({ since }) => since)) + patienceMs - performance.now();
      if (leftMs <= 0) return;
      await this.nextChange(signal, leftMs);
    }
  }

  /** Brings the servers into line with the settings, and restarts those that `restarts` names. */
  async sync(restarts?: (name: string) => boolean): Promise<void> {
    const { project, services } = this.parts;
    // Policy reports a project's broken settings.
    await project.refresh().catch(() => {});
    const entries = project.claude.some(({ servers }) => servers.length > 0)
      ? (await import('./project-servers.js')).allEntries(services.config, project)
      : services.config.settings.mcp_servers;
    const config = services.config.overrides.changesSettings ? services.config : services.config.saved;
    if (this.pool && this.pool.config !== config) {
      void this.pool.leave(this.onChange);
      this.pool = undefined;
    }
    if (!this.pool) {
      if (!this.isWanted(Object.keys(entries))) return;
      const { Pool } = await import('./pool.js');
      if (this.isClosed) return;
      this.pool ??= Pool.join(config, this.parts.log.header.cwd, this.onChange);
    }
    for (const name of this.told.keys()) if (restarts?.(name)) this.told.delete(name);
    this.pool.sync(restarts, entries);
    this.onChange();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const wake of this.waiters) wake();
    await this.pool?.leave(this.onChange);
  }

  private isWanted(servers: string[]): boolean {
    if (servers.length === 0) return false;
    const chosen = lastEntry(this.parts.log.entries, 'toolsets')?.names;
    return chosen?.some((name) => reachesServer(name, servers)) ?? true;
  }

  private nextChange(signal: AbortSignal, limitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const done = () => {
        timer.cancel();
        signal.removeEventListener('abort', done);
        this.waiters.delete(done);
        resolve();
      };
      const timer = new Countdown(limitMs, done);
      signal.addEventListener('abort', done);
      this.waiters.add(done);
    });
  }

  private readonly onChange = (): void => {
    for (const { name, state, problem, log } of this.reports) {
      if (!problem) this.told.delete(name);
      if (!problem || state === 'connecting' || this.told.get(name) === problem) continue;
      this.told.set(name, problem);
      const more = log && state === 'failed' ? ` Its log is ${log.path}` : '';
      this.parts.notify('warning', `MCP server ${name} is not available. ${problem}${more}`);
    }
    const status = JSON.stringify(this.info());
    if (status !== this.published) this.parts.publishState();
    this.published = status;
    for (const wake of this.waiters) wake();
  };
}
