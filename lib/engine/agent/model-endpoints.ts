import type { Route } from '../../config/routes.js';
import { connect } from '../models/connect.js';
import { type Model, ModelError, type ModelRequest, type Reply, type StreamOptions } from '../models/model.js';
import { withRetries } from '../models/retry.js';
import type { ModelKeys } from './model-keys.js';
import type { SessionScope } from './scope.js';

const MOST_ADAPTERS = 16;

export function unusable({ problem }: Route): string {
  return `${problem}. Choose another with /model, or with --provider and -m.`;
}

/** Sends a request along one route, with the right key. */
export class ModelEndpoints {
  /** An adapter remembers what its endpoint refused, so it is kept while its route and key hold. */
  private readonly adapters = new Map<string, Promise<Model>>();

  constructor(
    private readonly session: SessionScope,
    private readonly keys: ModelKeys,
  ) {}

  adapter(route: Route, apiKey: string | undefined): Promise<Model> {
    const identity = JSON.stringify([route, apiKey]);
    if (this.adapters.size > MOST_ADAPTERS) this.adapters.clear();
    const adapter = this.adapters.get(identity) ?? connect(route, apiKey);
    this.adapters.set(identity, adapter);
    return adapter;
  }

  /** With `mayAsk`, a missing or refused key is asked for. */
  async stream(route: Route, request: ModelRequest, options: StreamOptions, mayAsk: boolean): Promise<Reply> {
    const { keys } = this;
    const { signal } = options;
    const { config } = this.session.services;
    const where = `set ${route.key.variables[0]}, or put it in ${config.home.env}`;
    if (route.problem) throw new ModelError('rejected', unusable(route));
    if (mayAsk && keys.isMissing(route)) await keys.ask(route, signal);

    // A printed key may simply have expired.
    for (let mayRenew = route.key.command !== undefined && keys.known(route) !== undefined; ; mayRenew = false) {
      signal.throwIfAborted();
      if (keys.isMissing(route)) throw new ModelError('auth', `No API key: ${where}; --demo needs none.`);
      const credential = await keys.find(route, signal);
      try {
        const adapter = await this.adapter(route, credential?.key);
        return await withRetries(adapter, config.settings['agent.api_max_retries']).stream(request, options);
      } catch (cause) {
        if (!(cause instanceof ModelError) || cause.kind !== 'auth') throw cause;
        keys.expire(route);
        if (mayRenew) continue;
        const refusal = credential && `The API key was refused. It came from ${credential.source}`;
        if (mayAsk && !route.key.command && (await keys.ask(route, signal, refusal))) continue;
        const message = refusal ? `${refusal}; correct it there.` : `${route.title} wants an API key: ${where}.`;
        throw new ModelError('auth', message, { cause });
      }
    }
  }
}
