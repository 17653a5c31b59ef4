import { API_KEY_VARIABLE, type Credential, findApiKey, findBaseUrl } from '../../config/credentials.js';
import { saveEnvVariable } from '../../config/env-file.js';
import { messageOf } from '../../text/errors.js';
import { rememberSecret } from '../../text/redact.js';
import { contextWindowOf } from '../models/catalog.js';
import {
  type Model,
  ModelError,
  type ModelRequest,
  type Reply,
  type SearchReply,
  type StreamOptions,
} from '../models/model.js';
import { withRetries } from '../models/retry.js';
import { lastEntry } from './conversation.js';
import type { SessionScope } from './scope.js';

const USABLE_PROVIDERS = ['auto', 'anthropic'];
const FIRST_PARTY = /^https:\/\/api\.anthropic\.com(\/|$)/i;
const KEY_SHAPE = /^[!-~]+$/;

/** The session's model, with the asking for a key that it takes to reach it. */
export class ModelAccess implements Model {
  /** Typed in this run. It outranks a refused key that saving cannot replace. */
  private entered: Credential | undefined;
  private keysEntered = 0;
  private asking: Promise<void> | undefined;
  private connected: { options: string; model: Model } | undefined;

  constructor(
    private readonly session: SessionScope,
    /** Ends with the session. */
    private readonly lifetime: AbortSignal,
  ) {}

  get id(): string {
    const { services, log } = this.session;
    return services.demoModel?.id ?? lastEntry(log.entries, 'model')?.model ?? this.config.settings['model.default'];
  }

  get contextWindow(): number {
    const known = this.session.services.demoModel?.contextWindow ?? this.config.settings['model.context_length'];
    return known ?? contextWindowOf(this.id);
  }

  /** Loads the adapter while the user types or, on a first run, asks for the key. */
  getReady(): void {
    if (this.session.services.demoModel || !this.isProviderUsable) return;
    if (this.credential) void this.connect(this.credential);
    else void this.askForKey(this.missingKeyQuestion, this.lifetime);
  }

  /** The model for a side job: `auxiliary.TASK`, or `delegation` for that task; else the session's. */
  forTask(task: string): Model {
    const { settings } = this.config;
    const model = task === 'delegation' ? settings['delegation.model'] : settings.auxiliary[task]?.model;
    return model ? this.named({ model }) : this;
  }

  named({ model: id }: { model: string; provider?: string }): Model {
    return { id, contextWindow: contextWindowOf(id), stream: (request, options) => this.stream(request, options, id) };
  }

  async stream(request: ModelRequest, options: StreamOptions, id = this.id): Promise<Reply> {
    const { demoModel } = this.session.services;
    if (demoModel) return demoModel.stream(request, options);
    const { home, settings } = this.config;
    if (!this.isProviderUsable) {
      const problem = `The provider "${settings['model.provider']}" is not supported`;
      throw new ModelError('rejected', `${problem}; set model.provider to anthropic in ${home.config}.`);
    }

    if (!this.credential) await this.askForKey(this.missingKeyQuestion, options.signal);
    for (;;) {
      options.signal.throwIfAborted();
      const { credential } = this;
      if (!credential) {
        throw new ModelError(
          'auth',
          `No API key: set ${API_KEY_VARIABLE}, or put it in ${home.env}; --demo needs none.`,
        );
      }
      try {
        return await (await this.connect(credential, id)).stream(request, options);
      } catch (cause) {
        if (!(cause instanceof ModelError) || cause.kind !== 'auth') throw cause;
        const refusal = `The API key was refused. It came from ${credential.source}`;
        const before = this.keysEntered;
        await this.askForKey(`${refusal}. Enter another; it is saved to ${home.env}.`, options.signal);
        if (this.keysEntered === before) throw new ModelError('auth', `${refusal}; correct it there.`, { cause });
      }
    }
  }

  /** The provider's own web search. Only Anthropic's own endpoint is taken to have one, unless a setting says so. */
  get searchWeb(): ((query: string, signal: AbortSignal) => Promise<SearchReply>) | undefined {
    const { settings } = this.config;
    const baseUrl = findBaseUrl(this.config);
    const isOffered = settings['web.provider_search'] ?? (!baseUrl || FIRST_PARTY.test(baseUrl));
    if (!isOffered || !this.isProviderUsable || this.session.services.demoModel) return undefined;
    return async (query, signal) => {
      const { searchWeb } = await import('../models/anthropic/web-search.js');
      const stallTimeoutMs = settings['agent.stall_timeout'] * 1000;
      const apiKey = this.credential?.key ?? '';
      return searchWeb(query, { id: this.id, apiKey, baseUrl, contextWindow: undefined, stallTimeoutMs }, signal);
    };
  }

  private get config() {
    return this.session.services.config;
  }

  private get credential(): Credential | undefined {
    return this.entered ?? findApiKey(this.config);
  }

  private get isProviderUsable(): boolean {
    return USABLE_PROVIDERS.includes(this.config.settings['model.provider']);
  }

  private get missingKeyQuestion(): string {
    return `Paste your Anthropic API key. It is saved to ${this.config.home.env}, which only you can read.`;
  }

  private async connect({ key }: Credential, id = this.id): Promise<Model> {
    const { settings } = this.config;
    const options = {
      id,
      apiKey: key,
      baseUrl: findBaseUrl(this.config),
      contextWindow: settings['model.context_length'],
      stallTimeoutMs: settings['agent.stall_timeout'] * 1000,
    };
    // An adapter remembers what its endpoint refused, so it is kept while the options hold.
    if (this.connected?.options !== JSON.stringify(options)) {
      const { anthropicModel } = await import('../models/anthropic.js');
      this.connected = { options: JSON.stringify(options), model: anthropicModel(options) };
    }
    return withRetries(this.connected.model, settings['agent.api_max_retries']);
  }

  /** A turn that starts while the first-run question is open waits on that same one. */
  private askForKey(question: string, signal: AbortSignal): Promise<void> {
    const asking = (this.asking ??= this.promptUntilWellFormed(question, signal).finally(() => {
      this.asking = undefined;
    }));
    return new Promise((resolve) => {
      signal.addEventListener('abort', () => resolve(), { once: true });
      void asking.then(resolve);
    });
  }

  private async promptUntilWellFormed(question: string, signal: AbortSignal): Promise<void> {
    for (let complaint = ''; ; complaint = 'That is not a key: it is empty, or has spaces or accents. ') {
      const prompt = { kind: 'secret', topic: 'api_key', title: 'API key', question: complaint + question } as const;
      const settlement = await this.session.prompts.ask(prompt, signal);
      const key = settlement.outcome === 'answered' ? settlement.answer.text?.trim() : undefined;
      if (key === undefined) return;
      if (KEY_SHAPE.test(key)) return this.adopt(key);
    }
  }

  private async adopt(key: string): Promise<void> {
    const { home } = this.config;
    rememberSecret(key);
    this.keysEntered++;
    this.entered = { key, source: 'what you entered' };
    try {
      await saveEnvVariable(home.env, API_KEY_VARIABLE, key);
      await this.session.refreshConfig();
    } catch (error) {
      return this.session.notify('warning', `The key holds for this session only: ${messageOf(error)}`);
    }
    const inForce = findApiKey(this.config);
    // From here on the file decides, so that a correction made there counts.
    if (inForce?.key === key) this.entered = undefined;
    else this.session.notify('warning', `Remove ${inForce?.source}, or it will outrank the new key at the next start.`);
  }
}
