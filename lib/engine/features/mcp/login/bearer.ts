// Uses and refreshes what `mcp login` saved. Where that is not enough it fails, and never starts a login itself.
import { isDeepStrictEqual } from 'node:util';
import {
  extractWWWAuthenticateParams,
  refreshAuthorization,
  selectResourceURL,
  type OAuthClientProvider,
} from '@modelcontextprotocol/sdk/client/auth.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { messageOf } from '../../../../base/errors.js';
import { rememberSecret } from '../../../../base/secrets/redact.js';
import { LoginNeeded, ScopeNeeded, Unreached } from '../failures.js';
import type { ServerContext } from '../entry.js';
import { tidy } from '../results.js';
import { discoverIssuer, isSameIssuer } from './issuer.js';
import { type Challenge, type Login, loginsFile, storedFor, unionOf } from './oauth.js';

type Refusal = ReturnType<typeof extractWWWAuthenticateParams>;

export function withLogin(context: ServerContext, fetch: FetchLike): FetchLike {
  const bearer = new Bearer(context, fetch);
  return (address, init) => bearer.send(address, init);
}

class Bearer {
  private readonly file;
  private readonly url: URL;
  private refreshing: Promise<void> | undefined;

  constructor(
    private readonly context: ServerContext,
    private readonly fetch: FetchLike,
  ) {
    this.file = loginsFile(context.config.home, (message) => context.log.note(message));
    this.url = new URL(context.entry.url ?? '');
  }

  async send(address: string | URL, init: RequestInit = {}, mayRefresh = true): Promise<Response> {
    const login = new URL(address).origin === this.url.origin ? this.current() : undefined;
    const headers = new Headers(init.headers);
    if (login) headers.set('authorization', `Bearer ${login.tokens.access_token}`);
    const response = await this.fetch(address, { ...init, headers });
    const refusal = extractWWWAuthenticateParams(response);
    const lacksScope = response.status === 403 && refusal.error === 'insufficient_scope';
    if (response.status !== 401 && !lacksScope) return response;
    await response.body?.cancel();
    if (lacksScope) throw await this.scopeNeeded(refusal, login);

    if (login && mayRefresh) {
      const isRenewed = () => this.current()?.tokens.access_token !== login.tokens.access_token;
      // A refresh token may be good for one use, so requests that are refused together share one.
      if (!isRenewed())
        await (this.refreshing ??= this.refresh(login, refusal).finally(() => (this.refreshing = undefined)));
      if (isRenewed()) return this.send(address, init, false);
    }
    if (this.sendsKey)
      throw new Unreached(`${this.url.host} refused the key (HTTP 401); check headers in config.yaml.`);
    await this.remember(refusal, () => ({ scope: refusal.scope }));
    throw new LoginNeeded(this.context.name);
  }

  private get sendsKey(): boolean {
    return Object.keys(this.context.entry.headers).some((header) => /authorization|key|token/i.test(header));
  }

  /** Read afresh each time, and never discarded here: another process may just have refreshed the tokens. */
  private current(): Login | undefined {
    const { login } = storedFor(this.file.read(), this.context.name, this.context.entry.url);
    for (const secret of [login?.tokens.access_token, login?.tokens.refresh_token]) if (secret) rememberSecret(secret);
    return login;
  }

  /** A refresh cannot widen a scope, so this takes a new login. */
  private async scopeNeeded(refusal: Refusal, login: Login | undefined): Promise<Error> {
    const what = refusal.scope ? `the scope "${tidy(refusal.scope, 200)}"` : 'a wider scope';
    if (!login && this.sendsKey)
      return new Unreached(`The key needs ${what} (HTTP 403); check headers in config.yaml.`);
    await this.remember(refusal, (before) => ({ more_scope: unionOf(before?.more_scope, refusal.scope) }));
    const wasAsked = refusal.scope && unionOf(login?.scope, refusal.scope) === login?.scope;
    const need = wasAsked
      ? `It needs ${what}, which the last login asked for in vain. Once your account has it`
      : `It needs you to allow ${what}`;
    return new ScopeNeeded(this.context.name, need);
  }

  private async remember({ resourceMetadataUrl }: Refusal, news: (before?: Challenge) => Partial<Challenge>) {
    const { name, entry, log } = this.context;
    const { challenge: before } = storedFor(this.file.read(), name, entry.url);
    const resource_metadata = resourceMetadataUrl?.href ?? before?.resource_metadata;
    const after = { ...before, url: entry.url ?? '', resource_metadata, ...news(before) };
    if (isDeepStrictEqual(JSON.parse(JSON.stringify(after)), before ?? { url: entry.url })) return;
    await this.file
      .update(({ challenges }) => (challenges[name] = after))
      .catch((error: unknown) => log.note(messageOf(error)));
  }

  /** Fails only where trying later may help. Where a login is needed, the tokens just stay as they were. */
  private async refresh({ client, tokens }: Login, { resourceMetadataUrl }: Refusal): Promise<void> {
    const { name, entry, log } = this.context;
    const { refresh_token: refreshToken, issuer: boundTo } = tokens;
    if (!refreshToken) return;
    const fetchFn: FetchLike = async (address, init) => {
      const response = await this.fetch(address, init);
      if (response.status < 500 && response.status !== 429) return response;
      await response.body?.cancel();
      throw new Unreached(
        `Its login service ${new URL(address).host} answered HTTP ${response.status}; try again later.`,
      );
    };
    try {
      const issuer = await discoverIssuer(entry, this.fetch, resourceMetadataUrl);
      const { authorizationServerUrl, authorizationServerMetadata: metadata, resourceMetadata } = issuer;
      if (typeof boundTo !== 'string' || !isSameIssuer(boundTo, authorizationServerUrl)) {
        return log.note('It names another login service now, which is not shown the old login.');
      }
      // This only checks the resource, which must then be sent letter for letter.
      await selectResourceURL(this.url, {} as OAuthClientProvider, resourceMetadata);
      const request = {
        metadata,
        clientInformation: client,
        refreshToken,
        resource: resourceMetadata?.resource,
        fetchFn,
      };
      const fresh = await refreshAuthorization(authorizationServerUrl, request);
      await this.file.update((stored) => {
        const { login } = storedFor(stored, name, entry.url);
        // Unless a new login has come meanwhile.
        if (login?.tokens.refresh_token === refreshToken)
          login.tokens = { scope: tokens.scope, ...fresh, issuer: boundTo };
      });
    } catch (error) {
      if (error instanceof Unreached) throw error;
      log.note(`Its login could not be refreshed. ${messageOf(error)}`);
    }
  }
}
