import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { environmentForCommands } from '../../../config/providers/credentials.js';
import { messageOf } from '../../../base/errors.js';
import { abortable, TimedOut, withTimeLimit } from '../../../base/waiting.js';
import type { HookName } from './api.js';
import type { FoundPlugin } from './folders.js';
import { mentions } from './mentions.js';
import type { Services } from '../../agent/services.js';
import type { Prompts } from '../../agent/prompts.js';
import { HostProcess } from './host-process.js';
import { doubting, type Listener, readReply } from './listener.js';
import { type Registration, Registrations, type PluginRequest } from './messages.js';

// The bundle's chunks lie beside its entries.
const HOST_SCRIPT = fileURLToPath(new URL('plugin-host.js', import.meta.url));
// A short limit on callbacks must still leave Node the time to start.
const MIN_LOAD_SECONDS = 10;

export interface PluginParts {
  sessionId: string;
  cwd: string;
  services: Services;
  prompts: Prompts;
  publishState(): void;
  /** Sends a message as the user would. */
  submit(text: string): Promise<void>;
}

/**
 * One plugin in one session. A process for each pair is what gives the plugin the session's folder and environment
 * for real, and keeps an endless loop from reaching any other plugin or session.
 */
export class RunningPlugin {
  readonly name: string;
  /** Never rejects. */
  readonly loaded: Promise<void>;
  state: 'loading' | 'loaded' | 'failed' = 'loading';
  registrations: Registration[] = [];
  lastProblem: string | undefined;
  private readonly lifetime = new AbortController();
  private readonly hung = new Set<number>();
  /** Stands in for the guard that a plugin may have had, if it did not load. */
  private lostGuard: Listener | undefined;
  private runningCommands = 0;
  private host: HostProcess | undefined;
  private started: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly found: FoundPlugin,
    private readonly parts: PluginParts,
    private readonly warn: (text: string) => void,
  ) {
    this.name = found.name;
    this.loaded = this.start().then(
      (registrations) => {
        this.registrations = registrations;
        this.state = 'loaded';
      },
      async (error: unknown) => {
        const hear = async () => doubting(`The plugin ${this.name}`, 'it did not load');
        if (await mentions(found, 'pre_tool_call')) this.lostGuard = { key: found.path, hear };
        this.state = 'failed';
        this.report(`did not load: ${messageOf(error)}`, 'Correct it, then run /plugins reload.');
      },
    );
  }

  get isInCommand(): boolean {
    return this.runningCommands > 0;
  }

  /** Viewers are told, since with no turn running they would not know that there is something to interrupt. */
  async runCommand(handler: number, arg: string, signal: AbortSignal): Promise<unknown> {
    this.runningCommands++;
    this.parts.publishState();
    try {
      return await this.call(handler, arg, signal);
    } finally {
      this.runningCommands--;
      this.parts.publishState();
    }
  }

  /** A process that has died since the last call is replaced first. */
  async call(handler: number, input: unknown, signal: AbortSignal, seconds?: number): Promise<unknown> {
    const host = await abortable(this.readyHost(), signal);
    signal.throwIfAborted();
    const run = (limit: AbortSignal) => host.run({ type: 'call', handler, input }, limit);
    return seconds ? withTimeLimit(seconds * 1000, signal, run) : run(signal);
  }

  listeners(event: HookName): Listener[] {
    if (this.lostGuard && event === 'pre_tool_call') return [this.lostGuard];
    return this.registrations.flatMap(({ kind, name }, handler) =>
      kind === 'hook' && name === event && !this.hung.has(handler) ? [this.listener(handler, event)] : [],
    );
  }

  report(problem: string, advice = ''): void {
    if (this.lifetime.signal.aborted) return;
    this.lastProblem = problem;
    this.warn(`The plugin ${this.name} ${problem.replace(/\.$/, '')}. ${advice}`);
  }

  stop(): void {
    this.lifetime.abort(new Error('it was stopped'));
    this.host?.end();
  }

  private get callbackSeconds(): number {
    return this.parts.services.config.settings['plugins.hook_callback_timeout'];
  }

  private listener(handler: number, name: HookName): Listener {
    return {
      key: `${this.found.path} ${handler}`,
      hear: async (event, signal) => {
        if (this.hung.has(handler)) return {};
        try {
          return readReply(await this.call(handler, event, signal, this.callbackSeconds), `The plugin ${this.name}`);
        } catch (error) {
          signal.throwIfAborted();
          // A guard that was slow once must still see the next call.
          const isSkipped = error instanceof TimedOut && name !== 'pre_tool_call';
          if (isSkipped) this.hung.add(handler);
          const advice = isSkipped ? 'That callback is skipped for the rest of this session.' : '';
          this.report(`failed in ${name}: ${messageOf(error)}`, advice);
          return name === 'pre_tool_call' ? doubting(`The plugin ${this.name}`, messageOf(error)) : {};
        }
      },
    };
  }

  private async readyHost(): Promise<HostProcess> {
    await this.host?.recovered();
    this.lifetime.signal.throwIfAborted();
    if (!this.host?.isAlive) this.started = this.restart();
    const { host } = this;
    await this.started;
    if (!host) throw new Error('it could not start');
    return host;
  }

  private async restart(): Promise<void> {
    const names = (registrations: Registration[]) => registrations.map(({ kind, name }) => `${kind} ${name}`).join();
    if (names(await this.start()) === names(this.registrations)) return;
    this.host?.end();
    throw new Error('it has changed since it was loaded; run /plugins reload');
  }

  private async start(): Promise<Registration[]> {
    const { services, cwd, sessionId } = this.parts;
    const host = new HostProcess({
      script: HOST_SCRIPT,
      cwd,
      env: { ...environmentForCommands(services.config), PWD: cwd, HERMES_SESSION_ID: sessionId },
      grant: (request, signal) => this.grant(request, signal),
      log: (text) => services.debugLog(`Plugin ${this.name}: ${text}`),
      onLoss: (reason) => this.report(`ended: ${reason}`, 'It starts again when it is next needed.'),
    });
    this.host = host;
    try {
      const load = (signal: AbortSignal) => host.run({ type: 'load', path: this.found.path }, signal);
      const seconds = Math.max(MIN_LOAD_SECONDS, this.callbackSeconds);
      const parsed = Registrations.safeParse(await withTimeLimit(seconds * 1000, this.lifetime.signal, load));
      if (!parsed.success) throw new Error(`a registration is wrong: ${z.prettifyError(parsed.error)}`);
      return parsed.data;
    } catch (error) {
      host.end();
      throw error;
    }
  }

  private async grant(request: PluginRequest, signal: AbortSignal): Promise<string | undefined> {
    if (request.kind === 'send') {
      await this.parts.submit(request.text);
      return undefined;
    }
    const { question, choices } = request;
    const title = `The plugin ${this.name} asks`;
    const asked = await this.parts.prompts.ask(
      { kind: 'clarify', title, question, choices, choices_only: true },
      signal,
    );
    return asked.outcome === 'answered' ? choices.find((choice) => choice === asked.answer.text) : undefined;
  }
}
