import { messageOf } from '../../../base/errors.js';
import { abortable } from '../../../base/waiting.js';
import type { HookAnswer, HookCall } from '../../agent/hooks.js';
import { findPlugins, type FoundPlugin } from './folders.js';
import type { ObservedCommand } from '../../commands/command.js';
import type { Runtime, RuntimeParts } from './runtime.js';

/** Plugins and shell hooks. With neither, it looks for the folder once and loads nothing more. */
export class SessionPlugins {
  private found: FoundPlugin[] | undefined;
  private starting: Promise<Runtime> | undefined;
  private started: Runtime | undefined;
  private isClosed = false;

  constructor(private readonly parts: RuntimeParts) {}

  tools() {
    return this.started?.offers.tools ?? [];
  }

  commands() {
    return this.started?.offers.commands ?? [];
  }

  info() {
    return this.started?.plugins.some((plugin) => plugin.isInCommand) ? { plugin_busy: true } : {};
  }

  wake(): void {
    void this.ifUsed();
  }

  async loadCommands(): Promise<void> {
    await (await this.ifUsed())?.loaded();
  }

  async beforeTurn(signal: AbortSignal): Promise<void> {
    // Policy reports a project's broken settings.
    await this.parts.project.refresh().catch(() => {});
    if (this.ifUsed()) await abortable(this.loadCommands(), signal);
  }

  async beforeCommand(observed: ObservedCommand): Promise<void> {
    await (await this.ifUsed())?.observe(observed);
  }

  async hook(call: HookCall, signal: AbortSignal): Promise<HookAnswer> {
    return (await this.ifUsed())?.fire(call, signal) ?? {};
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await (await this.starting)?.close();
  }

  runtime(): Promise<Runtime> {
    return (this.starting ??= import('./runtime.js').then(({ Runtime }) => {
      this.started = new Runtime(this.parts);
      this.started.load((this.found ??= this.find()));
      return this.started;
    }));
  }

  async reload(): Promise<void> {
    const { started } = this;
    this.found = this.find();
    started?.load(this.found);
    started?.shellHooks.consent.forgetRefusals();
    await this.loadCommands();
  }

  private ifUsed(): Promise<Runtime> | undefined {
    if (this.isClosed) return undefined;
    if (this.starting) return this.starting;
    const { services, project } = this.parts;
    this.found ??= this.find();
    const isUsed =
      this.found.length > 0 ||
      services.config.settings.hooks ||
      project.settings.hooks ||
      project.claude.some(({ hooks }) => hooks.length > 0);
    return isUsed ? this.runtime() : undefined;
  }

  private find(): FoundPlugin[] {
    try {
      return findPlugins(this.parts.services.config);
    } catch (error) {
      this.parts.notify('warning', `No plugins were loaded: ${messageOf(error)}`);
      return [];
    }
  }
}
