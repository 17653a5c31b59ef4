import { type Credential, findApiKey } from '../../config/credentials.js';
import { saveEnvVariable } from '../../config/env-file.js';
import type { Route } from '../../config/routes.js';
import { messageOf } from '../../text/errors.js';
import { rememberSecret } from '../../text/redact.js';
import { KEY_SHAPE, runKeyCommand } from './key-command.js';
import type { SessionScope } from './scope.js';

const variableOf = ({ key }: Route) => key.variables[0] ?? '';

/** Finds each provider's key, and asks the user for one. */
export class ModelKeys {
  /** Typed in this run, by variable. Such a key outranks a refused one that saving cannot replace. */
  private readonly entered = new Map<string, Credential>();
  /** By command. Kept until it is refused. */
  private readonly printed = new Map<string, Credential>();
  private readonly asking = new Map<string, Promise<boolean>>();

  constructor(private readonly session: SessionScope) {}

  /** Runs nothing, so it lacks the key of a `key_cmd` that has not run yet. */
  known(route: Route): Credential | undefined {
    if (route.key.command) return this.printed.get(route.key.command);
    return this.entered.get(variableOf(route)) ?? findApiKey(this.config, route.key);
  }

  isMissing(route: Route): boolean {
    return !route.key.command && !route.key.isOptional && !this.known(route);
  }

  async find(route: Route, signal: AbortSignal): Promise<Credential | undefined> {
    const { command } = route.key;
    if (command && !this.printed.has(command))
      this.printed.set(command, await runKeyCommand(this.config, command, route.provider, signal));
    return this.known(route);
  }

  /** Makes the next `find` run the route's command again. */
  expire({ key }: Route): void {
    if (key.command) this.printed.delete(key.command);
  }

  /** True if a key was entered. A turn that starts while the question is open waits on that same one. */
  ask(route: Route, signal: AbortSignal, refusal?: string): Promise<boolean> {
    const variable = variableOf(route);
    const place = `${this.config.home.env} as ${variable}`;
    const question = refusal
      ? `${refusal}. Enter another; it is saved to ${place}.`
      : `Paste your ${route.title} API key. It is saved to ${place}, and only you can read it.`;
    const asking =
      this.asking.get(variable) ?? this.prompt(route, question, signal).finally(() => this.asking.delete(variable));
    this.asking.set(variable, asking);
    return new Promise((resolve) => {
      signal.addEventListener('abort', () => resolve(false), { once: true });
      void asking.then(resolve);
    });
  }

  private get config() {
    return this.session.services.config;
  }

  private async prompt(route: Route, question: string, signal: AbortSignal): Promise<boolean> {
    for (let complaint = ''; ; complaint = 'That is not a key: it is empty, or has spaces or accents. ') {
      const prompt = { kind: 'secret', topic: 'api_key', title: 'API key', question: complaint + question } as const;
      const settlement = await this.session.prompts.ask(prompt, signal);
      const key = settlement.outcome === 'answered' ? settlement.answer.text?.trim() : undefined;
      if (key === undefined) return false;
      if (!KEY_SHAPE.test(key)) continue;
      await this.adopt(route, key);
      return true;
    }
  }

  private async adopt(route: Route, key: string): Promise<void> {
    const variable = variableOf(route);
    rememberSecret(key);
    this.entered.set(variable, { key, source: 'what you entered' });
    try {
      await saveEnvVariable(this.config.home.env, variable, key);
      await this.session.refreshConfig();
    } catch (error) {
      return this.session.notify('warning', `The key holds for this session only: ${messageOf(error)}`);
    }
    const inForce = findApiKey(this.config, route.key);
    // From here on the file decides, so that a correction made there counts.
    if (inForce?.key === key) this.entered.delete(variable);
    else this.session.notify('warning', `Remove ${inForce?.source}, or it will outrank the new key at the next start.`);
  }
}
