// When a session's language servers start and end, and how long an edit waits for them.
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { isWithin } from '../../../../base/paths.js';
import { abortable, waitAtMost, withTimeLimit } from '../../../../base/waiting.js';
import type { Config } from '../../../../config/config.js';
import type { Notify } from '../../../agent/feed.js';
import type { EditedFile } from '../../../agent/toolbox/tool.js';
import type { Project } from '../../../project/project.js';
import type { Checker, Finding } from './checker.js';
import { installedServers, offerOf, type ServerSpec } from './installed.js';

/** A server that takes this long over one edit is stuck. */
const LONGEST_CHECK_MS = 120_000;
const MOST_WAITING = 20;
const MOST_FAILURES = 2;

export interface ServerParts {
  config: Config;
  project: Project;
  notify: Notify;
}

export interface Report {
  id: string;
  /** Missing while the server is still at it. */
  found?: Finding[];
  isLate?: boolean;
}

interface Running {
  checker: Promise<Checker>;
  stop: AbortController;
  queue: Promise<unknown>;
  waiting: number;
  idle?: NodeJS.Timeout;
}

export class ServerPool {
  private readonly running = new Map<string, Running>();
  private readonly failures = new Map<string, number>();
  private readonly mentioned = new Set<string>();
  private late: Report[] = [];

  constructor(
    private readonly parts: ServerParts,
    private readonly lifetime: AbortSignal,
  ) {}

  async check(edited: EditedFile[], signal: AbortSignal): Promise<Report[]> {
    const { config, project } = this.parts;
    const installed = installedServers(config, project.root);
    const allowed = installed.filter((spec) => project.allows(offerOf(spec)));
    for (const [id, { stop }] of this.running) if (!allowed.some((spec) => spec.id === id)) stop.abort();

    const asked = installed.map(async (spec) => {
      const files = edited.filter(({ path }) => isWithin(project.root, path) && spec.languages[extname(path)]);
      if (files.length === 0 || (this.failures.get(spec.id) ?? 0) >= MOST_FAILURES) return [];
      if (allowed.includes(spec)) return this.ask(spec, files, signal);
      this.mention(spec);
      return [];
    });
    const reports = (await Promise.all(asked)).flat();
    return [...(await Promise.all(this.late.splice(0).map(withoutStale))), ...reports];
  }

  private mention({ id }: ServerSpec): void {
    if (this.mentioned.has(id) || this.parts.project.trust === 'refused') return;
    this.mentioned.add(id);
    this.parts.notify('info', `Your language server ${id} could check the edits here. /trust review allows it.`);
  }

  private async ask(spec: ServerSpec, files: EditedFile[], signal: AbortSignal): Promise<Report[]> {
    const { id } = spec;
    const { settings } = this.parts.config;
    const server = this.running.get(id) ?? this.start(spec);
    if (server.waiting >= MOST_WAITING) return [];
    // Once a server is behind, each further edit would wait in vain.
    const patience = server.waiting++ > 0 ? 0 : settings['lsp.wait_timeout'] * 1000;
    clearTimeout(server.idle);
    const report: Report = { id };
    let isAwaited = true;
    server.queue = server.queue.then(async () => {
      report.found = await this.find(id, server, files);
      if (!isAwaited) this.late.push({ ...report, isLate: true });
      if (--server.waiting === 0)
        server.idle = setTimeout(() => server.stop.abort(), settings['lsp.idle_timeout'] * 1000).unref();
    });
    await waitAtMost(patience, abortable(server.queue, signal));
    isAwaited = false;
    return [{ ...report }];
  }

  private async find(id: string, { checker, stop }: Running, files: EditedFile[]): Promise<Finding[]> {
    try {
      return await withTimeLimit(LONGEST_CHECK_MS, stop.signal, async (limit) =>
        abortable((await checker).newErrors(files), limit),
      );
    } catch {
      if (stop.signal.aborted || this.lifetime.aborted) return [];
      stop.abort();
      this.failures.set(id, (this.failures.get(id) ?? 0) + 1);
      this.parts.notify('warning', `The language server ${id} failed, so the edit went unchecked.`);
      return [];
    }
  }

  private start(spec: ServerSpec): Running {
    const stop = new AbortController();
    const lifetime = AbortSignal.any([stop.signal, this.lifetime]);
    const checker = import('./checker.js').then(({ Checker }) => new Checker(spec, this.parts.project.root, lifetime));
    const server = { checker, stop, queue: Promise.resolve(), waiting: 0 };
    stop.signal.addEventListener('abort', () => this.running.delete(spec.id));
    this.running.set(spec.id, server);
    return server;
  }
}

/** Keeps the errors whose lines are still there as they were. */
async function withoutStale(report: Report): Promise<Report> {
  const found: Finding[] = [];
  const texts = new Map<string, string[]>();
  for (const finding of report.found ?? []) {
    const { path, source, line } = finding;
    const lines =
      texts.get(path) ?? (await readFile(path, 'utf8').catch(() => '')).split('\n').map((each) => each.trim());
    texts.set(path, lines);
    const at = lines[line - 1] === source ? line - 1 : lines.indexOf(source);
    if (at >= 0) found.push({ ...finding, line: at + 1 });
  }
  return { ...report, found };
}
