import { providerAt } from '../../../config/providers/known-providers.js';
import type { ModelSpec } from '../../../config/settings/model-kinds.js';
import { joinBodies } from '../../../config/providers/extra-body.js';
import { hasModelSettings, resolveRoute, type Route } from '../../../config/providers/resolve-route.js';
import type { Params } from '../../../protocol/methods.js';
import type { SessionInfo } from '../../../protocol/shapes.js';
import type { ReasoningLevel, ServiceTier } from '../../../protocol/conventions.js';
import { hasFastTier, levelFor } from '../../models/abilities.js';
import {
  type Model,
  ModelError,
  type ModelRequest,
  type Reply,
  type SearchReply,
  type StreamOptions,
} from '../../models/model.js';
import type { SessionLog } from '../../store/sessions/session-log.js';
import { ModelChoices, type Tuning } from './choices.js';
import { ModelEndpoints, unusable } from './endpoints.js';
import { type KeyParts, ModelKeys } from './keys.js';

const FIRST_RUN = 'first run';
const AUTO_FAST_MS = 60_000;
const FALLBACK_STATUSES = [403, 404];

interface Turn {
  startedAt: number;
  isFirst: boolean;
  /** As at the start: a provider may refuse a change in the middle of a run of calls. */
  tuning: Tuning;
  /** Stands in for the chosen model until the turn ends. */
  fallback?: Route;
}

interface AccessParts extends KeyParts {
  log: SessionLog;
  demoModel: Model | undefined;
  publishState: () => void;
}

/** The session's model: the one chosen, with its reasoning level and its fallbacks. */
export class ModelAccess implements Model {
  readonly choices: ModelChoices;
  readonly keys: ModelKeys;
  private readonly endpoints: ModelEndpoints;
  private turn: Turn | undefined;
  private resolved: { from: unknown[]; route: Route } | undefined;

  constructor(
    private readonly parts: AccessParts,
    /** Ends with the session. */
    private readonly lifetime: AbortSignal,
  ) {
    this.choices = new ModelChoices(parts.log);
    this.keys = new ModelKeys(parts);
    this.endpoints = new ModelEndpoints(parts.config, this.keys, parts.publishState);
  }

  /** Where the chosen model is served. */
  get route(): Route {
    const { config, choices } = this;
    const named = choices.once?.named ?? choices.named;
    const from = [config.settings, config.fileEnv, named];
    if (!this.resolved?.from.every((part, index) => part === from[index]))
      this.resolved = { from, route: resolveRoute(config, named) };
    return this.resolved.route;
  }

  get id(): string {
    return this.demo?.id ?? this.answering.model;
  }

  get provider(): string | undefined {
    return this.demo ? undefined : this.answering.dialect;
  }

  get contextWindow(): number {
    return this.demo?.contextWindow ?? this.endpoints.windowOf(this.answering);
  }

  get tier(): ServiceTier {
    return this.choices.tuning.tier ?? this.config.settings['agent.service_tier'];
  }

  /** Rounds of tool calls in one turn; 0 is unlimited. */
  get maxRounds(): number {
    return this.choices.maxRounds ?? this.config.settings['agent.max_turns'];
  }

  get info(): Pick<SessionInfo, 'provider' | 'reasoning' | 'fast' | 'show_reasoning' | 'reasoning_full'> {
    const route = this.answering;
    return {
      provider: this.demo ? undefined : route.provider,
      reasoning: levelFor(route, this.wantedLevel(route)),
      fast: this.tier !== 'normal' && hasFastTier(route),
      show_reasoning: this.config.settings['display.show_reasoning'],
      reasoning_full: this.config.settings['display.reasoning_full'],
    };
  }

  /** Nothing says which model to use and the usual one has no key, or the questions about that are still open. */
  get isFirstRun(): boolean {
    if (this.keys.isAsking(FIRST_RUN)) return true;
    const named = this.choices.once?.named ?? this.choices.named;
    if (named.model || named.provider || hasModelSettings(this.config)) return false;
    return this.parts.prompts.isAttended && this.keys.isMissing(this.route);
  }

  /** Asks for a provider, its key and a model. True if that came to an end. */
  askFirstRun(signal: AbortSignal): Promise<boolean> {
    const { keys, choices } = this;
    const { config, prompts, notify, publishState } = this.parts;
    return keys.askOnce(FIRST_RUN, signal, async () => {
      const { FirstRun } = await import('./first-run.js');
      return new FirstRun(
        { config, keys, choices, prompts, notify, publishState, route: () => this.route },
        signal,
      ).run();
    });
  }

  /** As asked for, which the model may not have. Undefined leaves it to the model. */
  wantedLevel({ model }: Route, { reasoning }: Tuning = this.choices.tuning): ReasoningLevel | undefined {
    const { 'agent.reasoning_overrides': overrides, 'agent.reasoning_effort': usual } = this.config.settings;
    return this.choices.once?.reasoning ?? reasoning ?? overrides[model] ?? usual;
  }

  /** Takes the options with which a viewer attached. */
  applyFlags({ model, provider, reasoning, max_turns }: Params<'session.create' | 'session.resume'>): void {
    const { choices } = this;
    const near = choices.named.provider;
    if (model) choices.choose(model, provider ?? (near && resolveRoute(this.config, { model }, near).provider));
    else if (provider) choices.named = { provider };
    if (!model && provider && !this.route.problem) choices.choose(this.route.model, provider);
    if (reasoning) choices.tune({ reasoning });
    choices.maxRounds = max_turns ?? choices.maxRounds;
  }

  /** Loads the adapter while the user types or, on a first run, asks for the key. */
  getReady(): void {
    if (this.demo) return;
    const { route, keys, parts } = this;
    if (route.problem) {
      if (parts.prompts.isAttended) parts.notify('warning', unusable(route));
    } else if (this.isFirstRun) void this.askFirstRun(this.lifetime);
    else if (keys.isMissing(route)) void keys.ask(route, this.lifetime);
    else void this.endpoints.endpoint(route, keys.known(route)?.key);
  }

  async learnWindow(signal: AbortSignal): Promise<void> {
    if (this.demo) return;
    // Until then it is not known which model that is.
    if (this.isFirstRun) await this.askFirstRun(signal);
    await this.endpoints.learnWindow(this.answering, signal);
  }

  /** Asks for a provider's key, by default the present one's, and saves it. True if one was entered. */
  askForKey(signal: AbortSignal, provider?: string): Promise<boolean> {
    const route = provider ? resolveRoute(this.config, { provider, model: this.route.model }) : this.route;
    if (route.problem) throw new ModelError('rejected', unusable(route));
    return this.keys.ask(route, signal);
  }

  beginTurn(isFirst: boolean): void {
    this.turn = { startedAt: Date.now(), isFirst, tuning: this.choices.tuning };
  }

  endTurn(): void {
    this.turn = undefined;
    this.choices.once = undefined;
  }

  /** The model for a side job: `auxiliary.TASK`, or `delegation` for that task; else the session's. */
  forTask(task: string): Model {
    const { settings } = this.config;
    const delegation = {
      model: settings['delegation.model'],
      provider: settings['delegation.provider'],
      base_url: settings['delegation.base_url'],
      api_key: settings['delegation.api_key'],
      api_mode: settings['delegation.api_mode'],
      extra_body: undefined,
    };
    const { extra_body = {}, ...spec } = (task === 'delegation' ? delegation : settings.auxiliary[task]) ?? {};
    const isNamed = spec.model ?? spec.base_url ?? !/^(auto|main)?$/.test(spec.provider ?? '');
    if (!isNamed && Object.keys(extra_body).length === 0) return this;
    const route = isNamed ? resolveRoute(this.config, spec, this.route.provider) : this.route;
    return this.at({ ...route, extraBody: joinBodies(route.extraBody, extra_body) });
  }

  /** Without a provider, it stays with the session's if that serves the model. It has no fallbacks. */
  named(spec: ModelSpec): Model {
    return this.at(resolveRoute(this.config, spec, this.route.provider));
  }

  private at(route: Route): Model {
    if (this.demo) return this.demo;
    const { endpoints } = this;
    return {
      id: route.model,
      provider: route.dialect,
      get contextWindow() {
        return endpoints.windowOf(route);
      },
      learnWindow: (signal) => endpoints.learnWindow(route, signal),
      stream: (request, options) =>
        this.endpoints.stream(route, { ...this.tuned(route, request), isFast: false }, options, true),
    };
  }

  async stream(request: ModelRequest, options: StreamOptions): Promise<Reply> {
    if (this.demo) return this.demo.stream(request, options);
    const { turn } = this;
    let route = this.answering;
    const waiting = this.fallbacksAfter(route);
    const mayAsk = route === this.route && waiting.length === 0 && !this.isFirstRun;
    for (;;) {
      try {
        return await this.endpoints.stream(route, this.tuned(route, request), options, mayAsk);
      } catch (error) {
        options.signal.throwIfAborted();
        const next = waiting.shift();
        if (!next || !(error instanceof ModelError) || !warrantsFallback(error, route === this.route)) throw error;
        const reason = `${route.model} failed: ${error.problem} Using ${next.model} (${next.provider}) for this turn.`;
        options.onEvent({ type: 'retry', reason });
        route = next;
        if (turn) turn.fallback = next;
        this.parts.publishState();
      }
    }
  }

  /** The provider's own web search. Only Anthropic's own endpoint is taken to have one, unless a setting says so. */
  get searchWeb(): ((query: string, signal: AbortSignal) => Promise<SearchReply>) | undefined {
    const { route } = this;
    const isOffered = this.config.settings['web.provider_search'] ?? providerAt(route.baseUrl)?.name === 'anthropic';
    if (!isOffered || route.api !== 'anthropic_messages' || route.problem || this.demo) return undefined;
    return async (query, signal) => {
      const { searchWeb } = await import('../../models/anthropic/web-search.js');
      return searchWeb(query, route, (await this.keys.find(route, signal))?.key, signal);
    };
  }

  /** Those that follow this route in the chain. */
  fallbacksAfter(route: Route): Route[] {
    const { fallback_providers: listed, fallback_model: legacy } = this.config.settings;
    const chain = (listed.length > 0 ? listed : legacy)
      .filter(({ model, provider }) => model ?? provider)
      .map((spec) => resolveRoute(this.config, spec))
      .filter((other) => !isSame(other, this.route));
    return chain.slice(chain.findLastIndex((other) => isSame(other, route)) + 1);
  }

  private get config() {
    return this.parts.config;
  }

  private get demo(): Model | undefined {
    return this.parts.demoModel;
  }

  private get answering(): Route {
    return this.turn?.fallback ?? this.route;
  }

  private tuned(route: Route, request: ModelRequest): ModelRequest {
    const { tier, turn } = this;
    const isEarly = turn !== undefined && Date.now() - turn.startedAt < AUTO_FAST_MS;
    const wantsSpeed = { normal: false, fast: true, ultrafast: true, auto: isEarly, cold: isEarly && turn.isFirst }[
      tier
    ];
    const reasoning = levelFor(route, request.reasoning ?? this.wantedLevel(route, turn?.tuning));
    return { ...request, reasoning, isFast: wantsSpeed && hasFastTier(route) };
  }
}

function isSame(one: Route, other: Route): boolean {
  return one.provider === other.provider && one.baseUrl === other.baseUrl && one.model === other.model;
}

/** The chosen model's refusal of the request itself is for the user to see. A fallback's only passes it on. */
function warrantsFallback({ kind, details }: ModelError, isChosen: boolean): boolean {
  if (kind === 'rejected') return !isChosen || FALLBACK_STATUSES.includes(details.status ?? 0);
  return kind !== 'too_long' && kind !== 'bad_call';
}
