import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../../config/config.js';
import type { McpStatus } from '../../../protocol/shapes.js';
import { messageOf } from '../../../base/errors.js';
import { rememberSecretVariables } from '../../../base/secrets/redact.js';
import type { Prompts } from '../../agent/prompts.js';
import type { OfferedTool } from '../../agent/toolbox/tool.js';
import type { AddedCommand } from '../../commands/command.js';
import type { Catalog } from './catalog.js';
import { isEnabled, ProjectEntry, readEntry } from './entry.js';
import { prefixesFor } from './names.js';
import { commandsOf } from './prompt-commands.js';
import { Server } from './server.js';
import { ServerLog } from './server-log.js';
import { toolsOf } from './tools.js';

/** An enabled entry. Without `server`, it could not be read. */
interface Member {
  name: string;
  written: unknown;
  prefix: string;
  server?: Server;
  fault?: string;
  offered?: { catalog: Catalog; tools: OfferedTool[] };
}

export interface Report extends McpStatus {
  problem: string | undefined;
  log: ServerLog | undefined;
}

const pools = new Map<string, Pool>();

/** The servers of one workspace, shared by all its sessions in this engine, and stopped when the last one leaves. */
export class Pool {
  private members: Member[] = [];
  private readonly listeners = new Set<() => void>();
  private entries: Record<string, unknown> | undefined;

  constructor(
    readonly config: Config,
    private readonly workspace: string,
  ) {}

  /** A session with settings of its own shares no server. */
  static join(config: Config, workspace: string, onChange: () => void): Pool {
    const isShared = config === config.saved;
    const pool = (isShared && pools.get(workspace)) || new Pool(config, workspace);
    if (isShared) pools.set(workspace, pool);
    pool.listeners.add(onChange);
    return pool;
  }

  get servers(): Server[] {
    return this.members.flatMap(({ server }) => server ?? []);
  }

  get tools(): OfferedTool[] {
    return this.members.flatMap(offeredBy);
  }

  get reports(): Report[] {
    return this.members.map((member) => {
      const { name, server, fault } = member;
      const { state = 'failed', problem = fault } = server ?? {};
      return { name, state, tools: offeredBy(member).length, problem, log: server?.context.log };
    });
  }

  commands(prompts: Pick<Prompts, 'askForWork'>): AddedCommand[] {
    return this.members.flatMap(({ server, prefix }) => (server ? commandsOf(server, prefix, prompts) : []));
  }

  /** Starts and stops servers to match the settings. Those that `restarts` names start afresh even if unchanged. */
  sync(restarts?: (name: string) => boolean, entries = this.config.settings.mcp_servers): void {
    if (entries === this.entries && !restarts) return;
    this.entries = entries;
    const before = this.members;
    this.members = [...prefixesFor(Object.keys(entries))]
      .filter(([name]) => isEnabled(entries[name]))
      .map(([name, prefix]) => {
        const written = entries[name];
        const same = before.find(
          (old) => old.name === name && old.prefix === prefix && isDeepStrictEqual(old.written, written),
        );
        return same && !restarts?.(name) ? same : this.admit({ name, written, prefix });
      });
    const added = this.members.filter((member) => !before.includes(member));
    for (const old of before) if (!this.members.includes(old)) void old.server?.close();
    for (const { name, server } of added) server?.start(restarts?.(name) ?? false);
    this.announce();
  }

  async leave(onChange: () => void): Promise<void> {
    this.listeners.delete(onChange);
    if (this.listeners.size > 0) return;
    if (pools.get(this.workspace) === this) pools.delete(this.workspace);
    await this.close();
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.close()));
  }

  private admit(member: Member): Member {
    const { config, workspace } = this;
    const { name, written, prefix } = member;
    try {
      const entry = readEntry(name, written, workspace);
      rememberSecretVariables({ ...entry.env, ...entry.headers });
      const log = new ServerLog(join(config.home.own, 'logs', `mcp-${prefix.slice('mcp__'.length, -2)}.log`));
      const beforeStart = written instanceof ProjectEntry ? () => written.assertUnchanged() : undefined;
      return {
        ...member,
        server: new Server({ name, entry, config, workspace, log, beforeStart }, () => this.announce()),
      };
    } catch (error) {
      return { ...member, fault: messageOf(error) };
    }
  }

  private announce(): void {
    for (const listener of this.listeners) listener();
  }
}

function offeredBy(member: Member): OfferedTool[] {
  const { server, prefix } = member;
  const catalog = server?.catalog;
  if (!catalog) return [];
  if (member.offered?.catalog !== catalog) member.offered = { catalog, tools: toolsOf(server, catalog, prefix) };
  return member.offered.tools;
}
