import { messageOf } from '../../../base/errors.js';
import { abortable } from '../../../base/waiting.js';
import type { Extension, ObservedCommand } from '../../agent/session/extension.js';
import type { HookAnswer, Occurrence } from '../../agent/session/hook-event.js';
import type { Session } from '../../agent/session/session.js';
import { findPlugins, type FoundPlugin } from '../../project/plugin-folders.js';
import type { Runtime } from './runtime.js';

/** Plugins and shell hooks. With neither, it looks for the folder once and loads nothing more. */
export class Plugins implements Extension {
  private found: FoundPlugin[] | undefined;
  private starting: Promise<Runtime> | undefined;
  private started: Runtime | undefined;
  private isClosed = false;

  constructor(private readonly session: Session) {}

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
    await this.session.permissions.project.refresh().catch(() => {});
    if (this.ifUsed()) await abortable(this.loadCommands(), signal);
  }

  async beforeCommand(observed: ObservedCommand): Promise<void> {
    await (await this.ifUsed())?.observe(observed);
  }

  async hook(occurrence: Occurrence, signal: AbortSignal): Promise<HookAnswer> {
    return (await this.ifUsed())?.fire(occurrence, signal) ?? {};
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await (await this.starting)?.close();
  }

  runtime(): Promise<Runtime> {
    return (this.starting ??= import('./runtime.js').then(({ Runtime }) => {
      this.started = new Runtime(this.session);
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
    const { services, permissions } = this.session;
    this.found ??= this.find();
    const isUsed = this.found.length > 0 || services.config.settings.hooks || permissions.project.settings.hooks;
    return isUsed ? this.runtime() : undefined;
  }

  private find(): FoundPlugin[] {
    try {
      return findPlugins(this.session.services.config);
    } catch (error) {
      this.session.notify('warning', `No plugins were loaded: ${messageOf(error)}`);
      return [];
    }
  }
}
