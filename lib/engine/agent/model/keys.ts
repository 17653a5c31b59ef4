import { type Credential, findApiKey } from '../../../config/providers/credentials.js';
import { saveEnvVariable, withoutReferences } from '../../../config/env-file.js';
import { providerAt, providerOfKey } from '../../../config/providers/known-providers.js';
import type { Route } from '../../../config/providers/resolve-route.js';
import { messageOf } from '../../../base/errors.js';
import { rememberSecret } from '../../../base/secrets/redact.js';
import type { Config } from '../../../config/config.js';
import type { Prompts } from '../prompts.js';
import type { Notify } from '../feed.js';
import { KEY_SHAPE, runKeyCommand } from './key-command.js';

const QUIET_TRIAL_MS = 1500;

const variableOf = ({ key }: Route) => key.variables[0] ?? '';

export interface KeyParts {
  config: Config;
  prompts: Prompts;
  notify: Notify;
  refreshConfig: () => Promise<void>;
}

/** Finds each provider's key, and asks the user for one. */
export class ModelKeys {
  /** Typed in this run, by variable. Such a key outranks a refused one that saving cannot replace. */
  private readonly entered = new Map<string, Credential>();
  /** By command. Kept until it is refused. */
  private readonly printed = new Map<string, Credential>();
  /** By subject, which for a key is its variable. */
  private readonly asking = new Map<string, Promise<boolean>>();

  constructor(private readonly parts: KeyParts) {}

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

  /** True if a key was entered and kept. */
  ask(route: Route, signal: AbortSignal, refusal?: string): Promise<boolean> {
    const variable = variableOf(route);
    const place = `${this.config.home.env} as ${variable}`;
    const question = refusal
      ? `${refusal}. Enter another; it is saved to ${place}.`
      : `Paste your ${route.title} API key. It is tried, then saved to ${place}, where only you can read it.`;
    return this.askOnce(variable, signal, () => this.prompt(route, question, signal));
  }

  isAsking(subject: string): boolean {
    return this.asking.has(subject);
  }

  /** A turn that starts while the question is open waits on that same one. */
  askOnce(subject: string, signal: AbortSignal, ask: () => Promise<boolean>): Promise<boolean> {
    const report = (error: unknown) => {
      if (!signal.aborted) this.parts.notify('warning', messageOf(error));
      return false;
    };
    const asking =
      this.asking.get(subject) ??
      ask()
        .catch(report)
        .finally(() => this.asking.delete(subject));
    this.asking.set(subject, asking);
    return new Promise((resolve) => {
      signal.addEventListener('abort', () => resolve(false), { once: true });
      void asking.then(resolve);
    });
  }

  /** Saves the key if the endpoint takes it. Otherwise it says why not. */
  async offer(route: Route, key: string, signal: AbortSignal): Promise<string | undefined> {
    if (!KEY_SHAPE.test(key)) return 'That is not a key: it is empty, or has spaces or accents.';
    if (route.cloud?.kind === 'vertex') return `${route.title} takes Google's credentials, and no key.`;
    const [owner, host] = [providerOfKey(key), providerAt(route.baseUrl)];
    if (owner && host && owner !== host) return `That is a key of ${owner.title}, so it is not sent to ${host.title}.`;
    const { prompts, notify } = this.parts;
    const { tryKey } = await import('./key-trial.js');
    const slow = setTimeout(() => notify('info', `Trying the key at ${route.title}…`), QUIET_TRIAL_MS);
    const verdict = await tryKey(route, key, signal).finally(() => clearTimeout(slow));
    if (verdict.outcome === 'refused') return `That key was refused, and is not saved. ${verdict.reason}`;
    if (verdict.outcome === 'unknown') {
      const question = `The key could not be tried. ${verdict.reason}\n\nSave it all the same?`;
      const settlement = await prompts.ask({ kind: 'confirm', title: 'Untried key', question }, signal);
      if (settlement.outcome !== 'answered' || settlement.answer.text !== 'yes') return 'That key is not saved.';
    }
    await this.adopt(route, key);
    return undefined;
  }

  private get config() {
    return this.parts.config;
  }

  private async prompt(route: Route, request: string, signal: AbortSignal): Promise<boolean> {
    for (let question = request; ;) {
      const prompt = { kind: 'secret', topic: 'api_key', title: 'API key', question } as const;
      const settlement = await this.parts.prompts.ask(prompt, signal);
      const key = settlement.outcome === 'answered' ? settlement.answer.text?.trim() : undefined;
      if (key === undefined) return false;
      const complaint = await this.offer(route, key, signal);
      if (!complaint) return true;
      question = `${complaint} ${request}`;
    }
  }

  private async adopt(route: Route, key: string): Promise<void> {
    const variable = variableOf(route);
    rememberSecret(key);
    this.entered.set(variable, { key, source: 'what you entered' });
    try {
      await saveEnvVariable(this.config.home.env, variable, withoutReferences(key));
      await this.parts.refreshConfig();
    } catch (error) {
      return this.parts.notify('warning', `The key holds for this session only: ${messageOf(error)}`);
    }
    const inForce = findApiKey(this.config, route.key);
    // From here on the file decides, so that a correction made there counts.
    if (inForce?.key === key) this.entered.delete(variable);
    else this.parts.notify('warning', `Remove ${inForce?.source}, or it will outrank the new key at the next start.`);
  }
}
