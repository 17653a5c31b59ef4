import { providerAt } from '../../../config/providers/known-providers.js';
import { howToSaveKey } from '../../../config/providers/credentials.js';
import { type Route, routeForKey } from '../../../config/providers/resolve-route.js';
import { claudeRelease, contextWindowOf } from '../../models/catalog/catalog.js';
import type { Endpoint } from '../../models/endpoint.js';
import { ModelError, type ModelRequest, type Reply, type StreamOptions } from '../../models/model.js';
import { withRetries } from '../../models/transport/retry.js';
import { abortable, timeLimit } from '../../../base/waiting.js';
import type { Config } from '../../../config/config.js';
import { enterCloud, leaveCloud, withCloudFix } from './cloud-access.js';
import { located } from './local-servers.js';
import type { ModelKeys } from './keys.js';

const MOST_ENDPOINTS = 16;
// The longest that a first request waits to hear of the model's window.
const WINDOW_PATIENCE_MS = 2000;

const placeOf = ({ baseUrl, apiModel }: Route) => `${baseUrl} ${apiModel}`;

export function unusable({ problem }: Route): string {
  return `${problem}. Choose another with /model, or with --provider and -m.`;
}

/** Sends a request along one route, with the right key. */
export class ModelEndpoints {
  /** An endpoint remembers what it refused, so it is kept while its route and key hold. */
  private readonly endpoints = new Map<string, Promise<Endpoint>>();
  private readonly asked = new Map<string, Promise<void>>();
  private readonly listedWindows = new Map<string, number>();
  /** From refusals, which outrank even the settings. */
  private readonly provenWindows = new Map<string, number>();

  constructor(
    private readonly config: Config,
    private readonly keys: ModelKeys,
    /** A model's window has been learnt. */
    private readonly onChange: () => void,
  ) {}

  /** Loads what the route needs, if that has not been done. */
  endpoint(route: Route, apiKey: string | undefined): Promise<Endpoint> {
    const identity = JSON.stringify([route, apiKey]);
    if (this.endpoints.size > MOST_ENDPOINTS) this.endpoints.clear();
    const endpoint =
      this.endpoints.get(identity) ??
      import('../../models/endpoint.js').then(({ Endpoint }) => new Endpoint(route, apiKey));
    this.endpoints.set(identity, endpoint);
    return endpoint;
  }

  windowOf(route: Route): number {
    const place = placeOf(route);
    const [proven, listed] = [this.provenWindows.get(place), this.listedWindows.get(place)];
    if (route.contextWindow) return Math.min(route.contextWindow, proven ?? Infinity);
    return proven ?? listed ?? contextWindowOf(route.model);
  }

  /** Asks the endpoint, once. Claude's windows go by its name, and OpenAI lists none. Never rejects. */
  async learnWindow(route: Route, signal: AbortSignal): Promise<void> {
    const isKnown = route.contextWindow ?? claudeRelease(route.model) ?? providerAt(route.baseUrl)?.name === 'openai';
    if (isKnown || route.problem || this.keys.isMissing(route)) return;
    const place = placeOf(route);
    const ask = async () => {
      const key = await this.keys.find(route, signal);
      const { askForWindow } = await import('../../models/list-models.js');
      const window = await askForWindow(await located(route, signal), key?.key, timeLimit(WINDOW_PATIENCE_MS));
      if (!window) return;
      this.listedWindows.set(place, window);
      this.onChange();
    };
    // A key that cannot be had is reported by the request itself.
    const asking = this.asked.get(place) ?? ask().catch(() => {});
    this.asked.set(place, asking);
    await abortable(asking, signal).catch(() => {});
  }

  /** With `mayAsk`, a missing or refused key is asked for. */
  async stream(route: Route, request: ModelRequest, options: StreamOptions, mayAsk: boolean): Promise<Reply> {
    const { keys } = this;
    const { signal } = options;
    const { config } = this;
    const [variable] = route.key.variables;
    const where = `set ${variable}, or ${howToSaveKey(variable)}`;
    if (route.problem) throw new ModelError('rejected', unusable(route));
    if (mayAsk && keys.isMissing(route)) await keys.ask(route, signal);

    // A printed key, or a cloud's token, may simply have expired.
    const hasKey = keys.known(route) !== undefined;
    for (let mayRenew = route.key.command ? hasKey : route.cloud && !hasKey; ; mayRenew = false) {
      signal.throwIfAborted();
      if (keys.isMissing(route)) throw new ModelError('auth', `No API key: ${where}; --demo needs none.`);
      const credential = await keys.find(route, signal);
      const isCloudLogin = route.cloud !== undefined && !credential;
      try {
        const access = isCloudLogin
          ? await enterCloud(route, signal)
          : { route: routeForKey(await located(route, signal), credential?.key), key: credential?.key };
        const endpoint = await this.endpoint(access.route, access.key);
        const send = () => endpoint.stream({ ...request, contextWindow: this.windowOf(route) }, options);
        const reply = await withRetries(send, config.settings['agent.api_max_retries'], options);
        return { ...reply, usage: { ...reply.usage, provider: route.dialect } };
      } catch (cause) {
        if (!(cause instanceof ModelError)) throw cause;
        const { contextWindow, detail } = cause.details;
        if (contextWindow && cause.kind === 'too_long') this.provenWindows.set(placeOf(route), contextWindow);
        // A server that was down may come up with another window.
        if (cause.kind === 'transient') this.asked.delete(placeOf(route));
        if (cause.kind !== 'auth') throw cause;
        keys.expire(route);
        if (isCloudLogin) await leaveCloud(route);
        if (mayRenew) continue;
        if (isCloudLogin) throw withCloudFix(route, cause);
        const words = detail ? ` (${(await import('../../models/transport/failures.js')).quote(detail)})` : '';
        const refusal = credential && `The API key was refused${words}. It came from ${credential.source}`;
        if (mayAsk && !route.key.command && (await keys.ask(route, signal, refusal))) continue;
        const message = refusal
          ? `${refusal}; correct it there.`
          : `${route.title} wants an API key${words}: ${where}.`;
        throw new ModelError('auth', message, { cause });
      }
    }
  }
}
